/** Reads one cell as its field's type, so that `007` is text where the job takes text. */

import type { Json } from '../../../workflows/core/values/json.js';
import type { Money } from '../../../workflows/core/values/money.js';
import { parseJson } from '../input/parse-json.js';
import { readAmount } from './amounts.js';
import type { Column } from './columns.js';
import { isNumeric } from './fields.js';
import { decimalIn, exactNumber, type Read } from './numbers.js';

const LONGEST_NUMBER = 100;

const TRUTHS = new Map([
  ...['true', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', '0'].map((word) => [word, false] as const),
]);

/** What a spreadsheet saves in place of the value that was meant. */
const DAMAGE: [RegExp, string][] = [
  [/^(#(N\/A|(REF|VALUE|NUM|NULL|DIV\/0|SPILL|CALC|ERROR)!|NAME\?|#{2,})|Err:\d{3})$/, "is a spreadsheet's error"],
  [/^-?\d([.,]\d+)?E\+\d\d$/, 'was shortened by the spreadsheet. Format the column as text, and enter it again'],
  [/\uFFFD/, 'has lost a character. Enter it again, and save the file as UTF-8'],
];

/** Exports write `="007"` so that a spreadsheet keeps the zeros. */
const QUOTING_FORMULA = /^="([^"]*)"$/;

function readNumber(text: string, { field, usesPoints }: Column): Read {
  const decimal = decimalIn(text, usesPoints);
  if ('fault' in decimal) return decimal;
  // Even 120.00 is refused: where the field counts cents and does not say so, 120 would pay a hundredth.
  const fits = !decimal.fraction || field.types.includes('number');
  return fits ? exactNumber(decimal) : { fault: 'has decimals, and the job takes a whole number' };
}

function readChoice(text: string, choices: Json[]): Read {
  const alike = choices.filter((choice) => String(choice).toLowerCase() === text.toLowerCase());
  const value = alike.length === 1 ? alike[0] : alike.find((choice) => choice === text);
  return value === undefined ? { fault: `is not one of ${choices.join(', ')}` } : { value };
}

export function readCell(given: string, column: Column, money?: Money): Read {
  const text = given.replace(QUOTING_FORMULA, '$1');
  const { types, choices } = column.field;
  const damage = DAMAGE.find(([pattern]) => pattern.test(text));
  if (damage) return { fault: damage[1] };
  if (isNumeric(column.field) && text.length > LONGEST_NUMBER) return { fault: 'is too long for a number' };
  if (column.field.isMoney) return readAmount(text, column, money);
  if (isNumeric(column.field)) return readNumber(text, column);
  if (types.length === 0 || types.includes('string')) {
    return choices.length > 0 ? readChoice(text, choices) : { value: text };
  }
  if (types.includes('boolean')) {
    const value = TRUTHS.get(text.toLowerCase());
    return value === undefined ? { fault: 'is neither TRUE nor FALSE' } : { value };
  }
  const parsed = parseJson(text);
  return 'value' in parsed ? parsed : { fault: `is ${parsed.error}. A list or an object is written as JSON` };
}
