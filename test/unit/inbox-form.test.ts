import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { errorsOf, withErrors } from '../../client/inbox/web/edit/form-errors.js';
import { carryOver, fieldOf, partsOf } from '../../client/inbox/web/edit/form-model.js';
import { readForm } from '../../client/inbox/web/edit/form-reading.js';

const schema = z.toJSONSchema(
  z.object({
    amount: z.int(),
    method: z.enum(['card', 'credit']),
    memo: z.string().optional(),
    cap: z.number().nullable(),
    urgent: z.boolean(),
    items: z.array(z.object({ sku: z.string(), count: z.int() })),
    extra: z.record(z.string(), z.number()).optional(),
  }),
);
const draft = { amount: 120, method: 'card', memo: 'a\r\nb', cap: 5, urgent: false, items: [{ sku: 'A', count: 1 }] };

function typeInto(key, text) {
  const form = fieldOf(schema, draft);
  Object.assign(new Map(form.fields).get(key), { text, untouched: undefined });
  return readForm(form);
}

test('each kind of value gets its own control', () => {
  const kinds = fieldOf(schema, draft).fields.map(([, { kind }]) => kind);
  expect(kinds).toEqual(['number', 'choice', 'text', 'number', 'choice', 'list', 'json']);
});

test('a form that nobody touched gives back the draft, even one that breaks its schema', () => {
  const anything = fc.jsonValue({ maxDepth: 3 });
  const field = fc.oneof(anything, fc.constantFrom('card', null, 1, []));
  const fields = { amount: field, method: field, cap: field, urgent: field, items: field, memo: field, other: field };
  const drafts = fc.record(fields, { requiredKeys: ['amount', 'method', 'urgent', 'items'] });
  fc.assert(
    fc.property(drafts, fc.oneof(fc.constant(schema), anything), (value, anySchema) => {
      // An object in a list gains its missing required fields, for a person to fill in.
      fc.pre(!Array.isArray(value.items) || value.items.every((item) => item?.constructor !== Object));
      const read = readForm(fieldOf(anySchema, value));
      expect(JSON.parse(JSON.stringify(read))).toEqual({ draft: JSON.parse(JSON.stringify(value)), errors: [] });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([' 90 ', '90.0', '+90', '９０'])('the amount %j is 90', (text) => {
  expect(typeInto('amount', text)).toEqual({ draft: { ...draft, amount: 90 }, errors: [] });
});

test.each(['', '1,200', '1 200', 'ten', '0x10', '9007199254740993', '1e999'])('the amount %j is an error', (text) => {
  expect(typeInto('amount', text).errors).toEqual([{ path: 'amount', message: expect.any(String) }]);
});

test.each([
  ['cap', '0.12345678901234567891'],
  ['cap', '-.12345678901234567891'],
  ['extra', '{"to": 9007199254740993}'],
])('%s refuses %s, which would be rounded', (path, text) => {
  expect(typeInto(path, text).errors).toEqual([{ path, message: expect.stringContaining('kept') }]);
});

test.each(['.5', '5.', '-0.10', '5.e2', '007'])('the number %j is kept', (text) => {
  expect(typeInto('cap', text)).toEqual({ draft: { ...draft, cap: Number(text) }, errors: [] });
});

test('a blank leaves an optional field out and makes a nullable one null', () => {
  expect(typeInto('memo', ' ').draft).not.toHaveProperty('memo');
  expect(typeInto('cap', '').draft.cap).toBeNull();
});

test('a case with no draft starts from an empty form that names what is missing', () => {
  const { errors } = readForm(fieldOf(schema, undefined));
  expect(errors.map(({ path }) => path)).toEqual(['amount', 'method', 'urgent']);
});

const at = (field, ...path) => path.reduce((part, key) => new Map(partsOf(part)).get(key), field);

/** The form of `value`, after typing each text at its path. */
function typedForm(ofSchema, value, texts) {
  const form = fieldOf(ofSchema, value);
  for (const [path, text] of Object.entries(texts))
    Object.assign(at(form, ...path.split('.')), { text, untouched: undefined });
  return form;
}

test('an optional or nullable group can be taken out and put in', () => {
  const Place = z.object({ street: z.string() }).meta({ id: 'Place' });
  const nested = z.toJSONSchema(z.object({ a: Place.optional(), b: Place.nullable(), c: Place.nullish() }));
  const form = fieldOf(nested, { a: { street: 'High' }, b: { street: 'Low' } });
  expect(readForm(form).draft).toEqual({ a: { street: 'High' }, b: { street: 'Low' } });
  for (const [, field] of form.fields) field.included = !field.included;
  expect(readForm(form).draft).toEqual({ b: null, c: { street: '' } });
});

test('an error goes to the innermost field on its path, under the names that the form shows', () => {
  const form = fieldOf(schema, { ...draft, extra: { to: 1 }, 'items.0': 1 });
  const paths = ['', 'items', 'items.7.sku', 'extra.to', 'items.0', 'amounts'];
  const marked = withErrors(
    form,
    paths.map((path) => ({ path, message: 'No.' })),
  );
  expect(errorsOf(marked)).toEqual([
    'No. Amounts: No.',
    'Items: No. Item 8 › Sku: No.',
    'Extra: To: No.',
    'items.0: No.',
  ]);
  expect(errorsOf(withErrors(marked, []))).toEqual([]);
});

test("what was typed is laid over a newer draft, and keeps that draft's other changes", () => {
  const typed = typedForm(schema, draft, { amount: '90', 'items.0.count': '3' });
  const over = (newer) => readForm(carryOver(fieldOf(schema, draft), typed, fieldOf(schema, newer))).draft;
  expect(over({ ...draft, amount: 5, cap: 6 })).toEqual({
    ...draft,
    amount: 90,
    cap: 6,
    items: [{ sku: 'A', count: 3 }],
  });
  // The count was meant for A, wherever that has gone.
  expect(over({ ...draft, items: [{ sku: 'B', count: 1 }, ...draft.items] }).items).toEqual([{ sku: 'A', count: 3 }]);
});

const priced = z.toJSONSchema(
  z.object({ cents: z.int().meta({ money: { unit: 'minor', currencyField: 'currency' } }), currency: z.string() }),
);
const readPrice = (value, texts) => readForm(typedForm(priced, value, texts), priced);

test('money that is typed back as it is shown is the same amount', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: -1e13, max: 1e13 }),
      fc.constantFrom('USD', 'JPY', 'KWD', '???'),
      (cents, currency) => {
        const { text } = at(fieldOf(priced, { cents, currency }), 'cents');
        expect(readPrice({ cents, currency }, { cents: text })).toEqual({ draft: { cents, currency }, errors: [] });
      },
    ),
    { seed: 1 },
  );
});

test.each([
  ['USD', { cents: '70' }, 7000],
  ['USD', { cents: '1.1' }, 110],
  ['USD', { currency: 'KWD' }, 120_500],
  ['USD', { cents: '120', currency: 'JPY' }, 120],
  ['USD', { cents: '1.200' }, 'at most 2 decimals'],
  ['USD', { cents: '120,50' }, 'decimal point'],
  ['USD', { currency: 'JPY' }, 'no decimals'],
  ['USD', { currency: 'dollars' }, 'currency has changed'],
  ['dollars', { currency: 'USD' }, 'currency has changed'],
])('12050 in %s, with %j typed, gives %j', (currency, texts, expected) => {
  const read = readPrice({ cents: 12050, currency }, texts);
  if (typeof expected === 'number') expect(read).toMatchObject({ draft: { cents: expected }, errors: [] });
  else expect(read.errors).toEqual([{ path: 'cents', message: expect.stringContaining(expected) }]);
});
