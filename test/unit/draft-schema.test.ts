import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { misfitOf, takeEdit } from '../../activities/definitions/draft-schema.js';
import { faultOfSchema } from '../../activities/definitions/schema-faults.js';

const toCents = (dollars) => dollars * 100;
const dollars = z.number().max(50);
const cents = dollars.transform(toCents);
const codec = z.codec(dollars, z.int(), { decode: toCents, encode: (value) => value / 100 });
const Tree = z.object({
  cents,
  get parts() {
    return z.array(Tree).optional();
  },
});
const Chain = z.lazy(() => z.object({ cents, next: Chain.nullable() }));
const kinds = (kind) =>
  z.discriminatedUnion('kind', [z.object({ kind, cents }), z.object({ kind: z.literal('none') })]);

describe.each([
  ['a transform', cents, 5],
  ['an async transform', dollars.transform(async (value) => value * 100), 5],
  ['an overwrite', dollars.overwrite(toCents), 5],
  ['a codec', codec, 5],
  ['a pipe', cents.pipe(z.int().min(100)), 5],
  ['a preprocess', z.preprocess(toCents, z.number()), 5],
  ['a coercion', z.string().pipe(z.coerce.number()), '5'],
  ['a string of a boolean', z.stringbool(), 'yes'],
  ['zod mini', mini.pipe(mini.number(), mini.transform(toCents)), 5],
  ['a prefault', cents.prefault(5), undefined],
  ['an optional field that is absent', cents.optional(), undefined],
  [
    'a transform that fills in',
    z
      .number()
      .optional()
      .transform((value) => value ?? 0),
    undefined,
  ],
  ['a transform that leaves out', z.string().transform((text) => text || undefined), ''],
  ['a default outside its own rules', z.email().default(''), undefined],
  ['a default that is never the same', z.number().default(Math.random), undefined],
  ['a fallback outside its own rules', z.number().min(1).catch(0), 'many'],
  [
    'a pattern that tidying breaks',
    z
      .string()
      .regex(/^[A-Z]+$/)
      .toLowerCase(),
    'EUR',
  ],
  ['a whole object', z.object({ dollars }).transform((given) => ({ cents: given.dollars * 100 })), { dollars: 5 }],
  ['lists', z.tuple([z.array(cents)], cents).readonly(), [[1, 2], 3]],
  [
    'a record',
    z.record(
      z.string().transform((key) => `${key}!`),
      cents,
    ),
    { a: 1 },
  ],
  ['an intersection', z.object({ cents }).and(z.object({ other: cents })), { cents: 1, other: 2 }],
  ['a union', kinds(z.literal('paid')), { kind: 'paid', cents: 5 }],
  ['a converted discriminator', kinds(z.literal('paid').transform(() => 'PAID')), { kind: 'paid', cents: 5 }],
  ['a default discriminator', kinds(z.literal('paid').default('paid')), { kind: 'paid', cents: 5 }],
  ['a recursive object', Tree, { cents: 1, parts: [{ cents: 2, parts: [{ cents: 3 }] }] }],
  ['a lazy schema', Chain, { cents: 1, next: { cents: 2, next: null } }],
])('a draft with %s', (_name, field, given) => {
  const schema = z.object({ field, memo: z.string() });
  const stored = async () => JSON.parse(JSON.stringify(await schema.parseAsync({ field: given, memo: 'old' })));

  test('fits the schema that made it', async () => {
    expect(await misfitOf(schema, await stored())).toEqual([]);
  });

  test('stays as it was shown when another field is edited', async () => {
    const shown = await stored();
    expect(await takeEdit(schema, shown, { ...shown, memo: 'new' })).toEqual({ value: { ...shown, memo: 'new' } });
  });
});

test.each([
  [cents, 500, 700, 700],
  [dollars.overwrite(toCents), 500, 700, 700],
  [codec, 500, 700, 700],
  [z.string().trim().toLowerCase(), 'a', ' B ', 'b'],
  [cents, 500, '700', /Expected a number/],
  [cents, 500, undefined, /Expected a number/],
  [cents.refine((value) => value < 600), 500, 700, /Invalid/],
  [cents.pipe(z.int()), 500, 700.5, /expected int/],
  [codec, 500, 7000, /Before its conversion: Too big/],
  [z.string().email().toLowerCase(), 'a@example.com', 'nobody', /Invalid email/],
  [z.string().trim().min(1), 'a', '  ', /Too small/],
  [z.string().max(13).pipe(z.email()), 'a@example.com', 'ab@example.com', /Too big/],
  [z.number().refine(async (value) => value < 600), 500, 700, /Invalid/],
])('an edited field is taken as typed, and held to what can be checked (%#)', async (field, shown, typed, right) => {
  expect(await takeEdit(z.object({ field }), { field: shown }, { field: typed })).toEqual(
    right instanceof RegExp
      ? { fields: [{ path: 'field', message: expect.stringMatching(right) }] }
      : { value: { field: right } },
  );
});

const Draft = z.object({ amount: z.number(), memo: z.string() });

test.each([
  [Draft.extend({ amount: dollars }), 'amount', /Too big/],
  [Draft.extend({ amount: z.number().refine((amount) => amount <= 50) }), 'amount', /Invalid/],
  [Draft.refine(async ({ amount }) => amount <= 50, { path: ['amount'] }), 'amount', /Invalid/],
  [Draft.extend({ amount: cents.refine((amount) => amount <= 50) }), 'amount', /Invalid/],
  [Draft.extend({ memo: z.string().max(2).trim() }), 'memo', /Too big/],
  [Draft.extend({ fee: z.number().default(1) }), 'fee', /would now add/],
  [Draft.extend({ fee: cents.prefault(1) }), 'fee', /would now add/],
  [Draft.extend({ fee: cents }), 'fee', /missing/],
  [Draft.extend({ amount: dollars.catch(0) }), 'amount', /would now change/],
  [Draft.omit({ memo: true }), 'memo', /no longer has/],
])('a draft that no longer fits is named by its field (%#)', async (schema, path, message) => {
  expect(await misfitOf(schema, { amount: 100, memo: 'Broken' })).toEqual([
    { path, message: expect.stringMatching(message) },
  ]);
});

test.each([
  [
    z.union([z.object({ to: z.string() }), z.object({ to: z.int().transform(String), fee: z.int() })]),
    { to: 1, fee: 2 },
  ],
  [z.union([z.object({ to: z.string() }), z.string().transform((to) => ({ to, fee: 2 }))]), '1'],
  [z.xor([z.string().transform((to) => ({ to, fee: 2 })), z.int().transform(() => ({ to: '', fee: 0 }))]), '1'],
])('what one option of a union converted is not taken for another option (%#)', async (schema, given) => {
  const draft = schema.parse(given);
  expect(await misfitOf(schema, draft)).toEqual([]);
  expect(await takeEdit(schema, draft, { to: '7', fee: 2 })).toEqual({ value: { to: '7', fee: 2 } });
});

test('an instance of a class is refused with the schema', () => {
  expect(faultOfSchema(z.object({ link: z.instanceof(URL) }), 'output')).toContain('z.instanceof(URL) at link');
});

test("an edit cannot change a field's type by way of a union's transform", async () => {
  const schema = z.object({ amount: z.union([z.number(), z.string().transform(Number)]) });
  expect(await takeEdit(schema, { amount: 5 }, { amount: 7 })).toEqual({ value: { amount: 7 } });
  for (const amount of ['7', 'seven', null, {}]) {
    expect(await takeEdit(schema, { amount: 5 }, { amount })).toMatchObject({ fields: [{ path: 'amount' }] });
  }
});
