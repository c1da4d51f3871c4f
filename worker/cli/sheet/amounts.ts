/** Money in a cell. `120` may count euros or cents, so the file has to show which. */

import type { Money } from '../../../workflows/core/values/money.js';
import { type Column, namesCents } from './columns.js';
import { fieldName } from './fields.js';
import { decimalIn, exactNumber, type Read } from './numbers.js';

/** Takes off the sign or the code that a currency format adds. Another currency's stays, and is no number. */
function withoutCurrency(text: string, { currency }: Money): string {
  const format = new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay: 'narrowSymbol' });
  const sign = format.formatToParts().find(({ type }) => type === 'currency')?.value;
  const [, minus, before, digits, after] = /^([-−]?)([^-−\d.,\s]*)\s*(.*\d)\s*(\D*)$/.exec(text) ?? [];
  return [currency, sign].includes(`${before}${after}`) ? `${minus}${digits}` : text;
}

export function readAmount(text: string, column: Column, money: Money | undefined): Read {
  if (!money) return { fault: 'is money, and its row has no known currency' };
  const { currency, decimals } = money;
  if (column.currency && column.currency !== currency) {
    return { fault: `is in a column of ${column.currency}, and its currency is ${currency}` };
  }
  const bare = withoutCurrency(text, money);
  const decimal = decimalIn(bare, column.usesPoints && decimals >= 3);
  if ('fault' in decimal) return decimal;

  const isPrice = bare !== text || (decimal.fraction !== '' && column.showsCents);
  const unit = column.unit ?? (isPrice || money.unit === 'major' || decimals === 0 ? 'major' : undefined);
  if (!unit) {
    const name = fieldName(column.field);
    const whole = namesCents(column.field) ? 'major units' : currency;
    return { fault: `could count ${currency} or cents. Name the column "${name} (${whole})" or "${name} (cents)"` };
  }
  if (unit === 'minor' && (decimal.fraction || bare !== text)) return { fault: 'is not a whole number of cents' };
  if (money.unit === 'minor' && /[1-9]/.test(decimal.fraction.slice(decimals))) {
    return { fault: `has more decimals than ${currency} has` };
  }
  return exactNumber(decimal, unit === money.unit ? 0 : unit === 'major' ? decimals : -decimals);
}
