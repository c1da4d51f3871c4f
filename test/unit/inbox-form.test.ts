import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { fieldOf, readForm } from '../../client/inbox/web/form-model.js';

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
