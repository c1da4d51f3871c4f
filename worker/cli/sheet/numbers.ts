/** Numbers as spreadsheets write them, in any country. Nothing is guessed. */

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
  return NUMBER.exec(tidy(text))?.[4] === ',' && !EITHER_WAY.test(tidy(text));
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
