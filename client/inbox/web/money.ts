/** Amounts of money: which fields a JSON Schema marks as such, and how they read. */

import { isObject, type Json } from '../../../workflows/core/values/json.js';

/** How to read one field's number. */
export interface Money {
  /** An ISO 4217 code, in capitals. */
  currency: string;
  /** How many decimals the currency has. */
  decimals: number;
  /** `minor`: the number counts cents, or the like. */
  unit: 'minor' | 'major';
}

/** ISO 4217's exceptions to two decimals. `Intl` knows how prices are written, which differs: it gives IQD none. */
const DECIMALS = {
  0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
  3: 'BHD IQD JOD KWD LYD OMR TND',
  4: 'CLF UYW',
};
const CURRENCIES = new Map([
  ...Intl.supportedValuesOf('currency').map((code) => [code, 2] as const),
  ...Object.entries(DECIMALS).flatMap(([decimals, codes]) =>
    codes.split(' ').map((code) => [code, +decimals] as const),
  ),
]);

type Schema = Record<string, Json>;

const partOf = (value: Json | undefined, key: string | number): Json | undefined =>
  typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as Schema)[key] : undefined;

/** Whether a union's member may be the one that describes `value`, going by its constant fields. */
const fits = ({ properties }: Schema, value: Json | undefined): boolean =>
  Object.entries(isObject(properties) ? properties : {}).every(([key, field]) => {
    const options = isObject(field) && ('const' in field ? [field.const] : field.enum);
    const given = partOf(value, key);
    return !Array.isArray(options) || given === undefined || options.includes(given);
  });

/** A schema, with all that it refers to or is a union of. */
function formsOf(root: Json | undefined, schema: Json | undefined, value: Json | undefined): Schema[] {
  const forms = new Set([schema].filter(isObject));
  for (const { $ref, anyOf, oneOf, allOf } of forms) {
    const steps = typeof $ref === 'string' ? $ref.split('/').slice(1) : undefined;
    const members = [anyOf, oneOf].flat().filter((member) => isObject(member) && fits(member, value));
    for (const form of [steps?.reduce(partOf, root), allOf, members].flat()) if (isObject(form)) forms.add(form);
  }
  return [...forms];
}

const fieldOf = (form: Schema, key: string | number): Json | undefined =>
  partOf(form.properties ?? form.prefixItems, key) ?? form.items ?? form.additionalProperties;

/**
 * How to read the field at `path` in `value`, if `schema` says that it is money. A `currencyField` is looked for beside
 * the field, and then in the objects around it. Where the currency is unknown, the field stays a plain number.
 */
export function moneyAt(
  schema: Json | undefined,
  value: Json | undefined,
  path: readonly (string | number)[],
): Money | undefined {
  let forms = formsOf(schema, schema, value);
  const outwards = [value];
  for (const key of path) {
    outwards.unshift(partOf(outwards[0], key));
    forms = forms.flatMap((form) => formsOf(schema, fieldOf(form, key), outwards[0]));
  }
  const { unit, currency: fixed, currencyField } = forms.map(({ money }) => money).find(isObject) ?? {};
  const named = outwards.map((part) => partOf(part, String(currencyField))).find((code) => code !== undefined);
  const currency = String(fixed ?? named).toUpperCase();
  const decimals = CURRENCIES.get(currency);
  return decimals !== undefined && (unit === 'minor' || unit === 'major') ? { currency, decimals, unit } : undefined;
}

/** Moves the decimal point in the number's text, since multiplying would make 1.1 into 110.00000000000001. */
function shifted(amount: number, places: number): `${number}` {
  const [digits, exponent] = amount.toExponential().split('e');
  return `${digits}e${Number(exponent) + places}` as `${number}`;
}

const placesOf = ({ unit, decimals }: Money): number => (unit === 'minor' ? decimals : 0);

function digitsOf(amount: number, money: Money, useGrouping: boolean): string {
  // No digit is rounded away: what people approve is what they saw.
  const options = { useGrouping, minimumFractionDigits: money.decimals, maximumFractionDigits: 20 };
  return new Intl.NumberFormat('en', options).format(shifted(amount, -placesOf(money)));
}

/** 123450 cents read as "1,234.50 USD". */
export const formatMoney = (amount: number, money: Money): string =>
  `${digitsOf(amount, money, true)} ${money.currency}`;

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
