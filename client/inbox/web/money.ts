/** Money on the pages: as it is read, typed and added up. */

import { digitsOf, formatMoney, type Money, placesOf, shifted } from '../../../workflows/core/values/money.js';

export { formatMoney, type Money, moneyAt } from '../../../workflows/core/values/money.js';

/** 123450 cents are typed as "1234.50". */
export const typedMoney = (amount: number, money: Money): string => digitsOf(amount, money, false);

/** What a field holds for a typed 1234.5: 123450 cents. Too many decimals give a fraction, and are not rounded. */
export const storedMoney = (typed: number, money: Money): number => Number(shifted(typed, placesOf(money)));

/** One formatted total for each currency. */
export function totalsOf(amounts: { amount: number; money: Money }[]): string[] {
  const totals = new Map<string, { sum: number; money: Money }>();
  for (const { amount, money } of amounts) {
    const sum = (totals.get(money.currency)?.sum ?? 0) + Number(shifted(amount, money.decimals - placesOf(money)));
    totals.set(money.currency, { sum, money: { ...money, unit: 'minor' } });
  }
  return [...totals.values()].map(({ sum, money }) => formatMoney(sum, money));
}
