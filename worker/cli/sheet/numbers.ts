/** Numbers as spreadsheets write them, in any country. Nothing is guessed. */

import { inexactNumbersIn } from '../../../workflows/core/values/exact-json.js';
import type { Json } from '../../../workflows/core/values/json.js';

/** `fault` follows the cell's text. */
export type Read = { value: Json } | { fault: string };

/** In JSON's notation, and exactly as precise as it was written. */
export interface Decimal {
  whole: string;
  fraction: string;
}

/** Groups of three digits, or of two as in India, with one kind of mark between them. */
const NUMBER = /^([+-]?)(\d*|[1-9]\d{0,2}(?=([,.' ]))(?:(?:\3\d{3})*|(?:\3\d{2})*\3\d{3}))(?:([,.])(\d+))?$/;
const EITHER_WAY = /^[+-]?[1-9]\d{0,2}([,.])\d{3}$/;

const tidy = (text: string): string => text.replace('−', '-').replace(/\s/g, ' ').replaceAll('’', "'");

export function hasDecimalComma(text: string): boolean {
  const digits = /\d(.*\d)?/.exec(tidy(text))?.[0] ?? '';
  return NUMBER.exec(digits)?.[4] === ',' && !EITHER_WAY.test(digits);
}

/** `1,234` is a thousand in London and not in Paris. So is `1.234`, unless the file is known to use decimal points. */
export function decimalIn(given: string, usesPoints: boolean): Decimal | { fault: string } {
  const text = tidy(given);
  const [, unclear] = EITHER_WAY.exec(text) ?? [];
  if (unclear === ',' || (unclear && !usesPoints)) {
    const [thousands, decimals] = [text.replace(unclear, ''), `${text.replace(unclear, '.')}0`];
    return { fault: `could have a thousands separator or decimals. Write ${thousands} or ${decimals}` };
  }
  const [, sign, digits = '', grouping, mark, fraction = ''] = NUMBER.exec(text) ?? [];
  const isGrouped = /\D/.test(digits);
  if (digits + fraction === '' || (isGrouped && grouping === mark)) {
    return { fault: 'is not a plain number. Write only its digits, such as 1200 or 1200.50' };
  }
  const whole = digits.replace(/\D/g, '').replace(/^0+/, '') || '0';
  return { whole: `${sign === '-' ? '-' : ''}${whole}`, fraction };
}

/** The point is moved in the text, since multiplying would make 1.1 into 110.00000000000001. */
export function exactNumber({ whole, fraction }: Decimal, placesRight = 0): Read {
  const digits = `${whole}.${fraction || 0}e${placesRight}`;
  const [inexact] = inexactNumbersIn(digits);
  const fits = !inexact && Math.abs(Number(digits)) <= Number.MAX_SAFE_INTEGER;
  return fits ? { value: Number(digits) || 0 } : { fault: 'has more digits than a number can keep' };
}
