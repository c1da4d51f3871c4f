import { guard } from 'countersign';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { storedMoney, totalsOf, typedMoney } from '../../client/inbox/web/values/money.js';
import { summarise } from '../../workflows/core/record/listing.js';
import { formatMoney, moneyAt } from '../../workflows/core/values/money.js';

const cents = z.int().meta({ money: { unit: 'minor', currencyField: 'currency' } });
const dollars = z.number().meta({ money: { unit: 'major', currency: 'USD' } });

function read(schema, value, ...path) {
  const money = moneyAt(z.toJSONSchema(schema), value, path);
  const amount = path.reduce((part, key) => part[key], value);
  return money && formatMoney(amount, money);
}

test.each([
  [12050, 'USD', '120.50 USD'],
  [12050, 'eur', '120.50 EUR'],
  [12050, 'JPY', '12,050 JPY'],
  [12050, 'KWD', '12.050 KWD'],
  [12050, 'IQD', '12.050 IQD'],
  [12050, 'HUF', '120.50 HUF'],
  [12050, 'ZWG', '120.50 ZWG'],
  [12050, 'VED', '120.50 VED'],
  [12050, 'XDR', undefined],
  [-5, 'USD', '-0.05 USD'],
  [0.5, 'USD', '0.005 USD'],
  [Number.MAX_SAFE_INTEGER, 'USD', '90,071,992,547,409.91 USD'],
  [12050, 'points', undefined],
  [12050, undefined, undefined],
])('%d in the minor unit of %s reads as %s', (amount, currency, text) => {
  expect(read(z.object({ amount: cents, currency: z.string() }), { amount, currency }, 'amount')).toBe(text);
});

test('a field in whole units keeps its point, and an unmarked one is no money', () => {
  const schema = z.object({ price: dollars, quantity: z.int() });
  expect(read(schema, { price: 5000, quantity: 2 }, 'price')).toBe('5,000.00 USD');
  expect(read(schema, { price: 5000, quantity: 2 }, 'quantity')).toBeUndefined();
});

test('the nearest currency counts, and a nearer one that is unknown is not passed over', () => {
  const schema = z.object({ lines: z.array(z.object({ amount: cents })) });
  const value = {
    currency: 'EUR',
    lines: [{ amount: 1 }, { amount: 1, currency: 'JPY' }, { amount: 1, currency: '?' }],
  };
  expect([0, 1, 2].map((index) => read(schema, value, 'lines', index, 'amount'))).toEqual([
    '0.01 EUR',
    '1 JPY',
    undefined,
  ]);
});

test('money is found in optional fields, records, tuples, recursive schemas and the right member of a union', () => {
  expect(read(z.object({ fee: dollars.nullish() }), { fee: 1 }, 'fee')).toBe('1.00 USD');
  expect(read(z.record(z.string(), dollars), { fee: 1 }, 'fee')).toBe('1.00 USD');
  expect(read(z.tuple([z.int(), dollars]), [1, 2], 1)).toBe('2.00 USD');
  const tree = z.object({ price: dollars, parts: z.lazy(() => z.array(tree)) });
  expect(read(tree, { price: 1, parts: [{ price: 2, parts: [] }] }, 'parts', 0, 'price')).toBe('2.00 USD');
  const refund = z.discriminatedUnion('as', [
    z.object({ as: z.literal('cash'), amount: dollars }),
    z.object({ as: z.literal('points'), amount: z.int() }),
  ]);
  expect(read(refund, { as: 'cash', amount: 1 }, 'amount')).toBe('1.00 USD');
  expect(read(refund, { as: 'points', amount: 1 }, 'amount')).toBeUndefined();
});

test('an amount that is typed as it was shown is the same amount', () => {
  const amounts = fc.integer({ min: -1e14, max: 1e14 });
  fc.assert(
    fc.property(amounts, fc.constantFrom(0, 2, 3), (amount, decimals) => {
      const money = { currency: 'XTS', decimals, unit: 'minor' };
      expect(storedMoney(Number(typedMoney(amount, money)), money)).toBe(amount);
    }),
    { seed: 1 },
  );
});

test('totals are exact, and currencies are never added to each other', () => {
  const usd = { currency: 'USD', decimals: 2, unit: 'major' };
  const amounts = [
    { amount: 0.1, money: usd },
    { amount: 500, money: { currency: 'JPY', decimals: 0, unit: 'minor' } },
    { amount: 0.2, money: usd },
    { amount: 5, money: { ...usd, unit: 'minor' } },
  ];
  expect(totalsOf(amounts)).toEqual(['0.35 USD', '500 JPY']);
  expect(totalsOf([0.001, 0.002].map((amount) => ({ amount, money: usd })))).toEqual(['0.003 USD']);
});

const guarding = (input) => guard({ name: 'pay', input, confirm: { ask: () => 'Pay?' }, action: { run() {} } });

test('a job keeps the schemas that hold money, also where a rule follows the mark', () => {
  const { draft } = guarding(z.object({ fee: dollars.positive().optional() })).spec.moneySchemas;
  expect(moneyAt(draft, { fee: 1 }, ['fee'])).toEqual({ currency: 'USD', decimals: 2, unit: 'major' });
  expect(guarding(z.object({ cents: z.int() })).spec.moneySchemas).toBeUndefined();
});

test.each([
  [{ currency: 'USD' }, 'Give a unit'],
  [true, 'Give a unit'],
  [{ unit: 'minor', currency: 'USD', currencyField: 'code' }, 'either a currency or a currencyField'],
  [{ unit: 'minor', currency: '$' }, 'ISO 4217'],
  [{ unit: 'minor', currencyField: 'curency' }, 'no field named "curency"'],
])('a job whose field has money: %j is refused', (money, message) => {
  expect(() => guarding(z.object({ amount: z.int().meta({ money }), currency: z.string() }))).toThrow(message);
});

test('a case is listed with its amounts as they read, also before it has a draft', () => {
  const schema = z.toJSONSchema(z.object({ amount: cents, currency: z.string() }));
  const request = {
    kind: 'case',
    question: '?',
    attempts: [{ expiresAt: '2027-01-01', retriesLeft: 0 }],
    timeoutMs: 1,
    notices: [],
  };
  const about = (record) => summarise(request, { requests: [], ...record }).about;
  const value = { amount: 12050, currency: 'EUR' };
  const text = 'amount: "120.50 EUR", currency: "EUR"';
  expect(about({ draft: value, moneySchemas: { draft: schema } })).toBe(text);
  expect(about({ input: value, moneySchemas: { input: schema } })).toBe(text);
});
