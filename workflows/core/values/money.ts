/** Amounts of money: which fields a JSON Schema marks as such, and how they read. */

import { isObject, type Json } from './json.js';

/** How to read one field's number. */
export interface Money {
  /** An ISO 4217 code, in capitals. */
  currency: string;
  /** How many decimals the currency has. */
  decimals: number;
  /** `minor`: the number counts cents, or the like. */
  unit: 'minor' | 'major';
}

/**
 * ISO 4217's currencies, by their decimals. `Intl` cannot stand in: it knows how prices are written, so it gives IQD
 * none, and its list differs between a worker and a browser, which would show the same amount a hundredfold apart.
 */
const DECIMALS = {
  0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
  2: `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF
    CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK
    HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR
    MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP
    SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XAD XCD XCG
    YER ZAR ZMW ZWG ZWL`,
  3: 'BHD IQD JOD KWD LYD OMR TND',
  4: 'CLF UYW',
};
export const CURRENCIES = new Map(
  Object.entries(DECIMALS).flatMap(([decimals, codes]) => codes.split(/\s+/).map((code) => [code, +decimals] as const)),
);

export type Path = readonly (string | number)[];

type Schema = Record<string, Json>;

export const partOf = (value: Json | undefined, key: string | number): Json | undefined =>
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
export function moneyAt(schema: Json | undefined, value: Json | undefined, path: Path): Money | undefined {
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
export function shifted(amount: number, places: number): `${number}` {
  const [digits, exponent] = amount.toExponential().split('e');
  return `${digits}e${Number(exponent) + places}` as `${number}`;
}

export const placesOf = ({ unit, decimals }: Money): number => (unit === 'minor' ? decimals : 0);

export function digitsOf(amount: number, money: Money, useGrouping: boolean): string {
  // No digit is rounded away: what people approve is what they saw.
  const options = { useGrouping, minimumFractionDigits: money.decimals, maximumFractionDigits: 20 };
  return new Intl.NumberFormat('en', options).format(shifted(amount, -placesOf(money)));
}

/** 123450 cents read as "1,234.50 USD". */
export const formatMoney = (amount: number, money: Money): string =>
  `${digitsOf(amount, money, true)} ${money.currency}`;

/** The part of `whole` at `path`, with each amount as it reads. For media that show JSON. */
export function withMoneyAsText(schema: Json | undefined, whole: Json, path: Path = [], format = formatMoney): Json {
  const value = path.reduce<Json | undefined>(partOf, whole) ?? null;
  const inside = (key: string | number): Json => withMoneyAsText(schema, whole, [...path, key], format);
  if (schema === undefined) return value;
  if (Array.isArray(value)) return value.map((_, index) => inside(index));
  if (isObject(value)) return Object.fromEntries(Object.keys(value).map((key) => [key, inside(key)]));
  if (typeof value !== 'number') return value;
  const money = moneyAt(schema, whole, path);
  return money ? format(value, money) : value;
}
