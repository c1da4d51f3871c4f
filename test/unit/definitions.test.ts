import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { newWorld, refundJob } from '../support/refunds.js';

const define = (options) => refundJob('refund', newWorld(), options);

test.each([
  ...[0, -1, 1.5, '2', Number.NaN, null, 21].map((maxRounds) => [
    { review: { maxRounds } },
    'review.maxRounds must be',
  ]),
  [{ review: { checks: {} } }, 'number of review.checks'],
  [{ name: 'a job' }, 'name must be'],
  [{ confirm: { aprovers: ['lead'] } }, 'no option "aprovers"'],
  [{ confirm: { approvers: [] } }, 'confirm.approvers must be'],
  [{ confirm: { approvers: ['lead', ' Lead'], quorum: 2 } }, 'confirm.quorum must be a whole number from 1 to 1'],
  [{ confirm: { timeout: '30' } }, 'confirm.timeout must be a duration'],
  [{ confirm: { maxAttempts: 51 } }, 'confirm.maxAttempts'],
  [{ confirm: { policy: () => 'auto' } }, 'must also name confirm.approvers'],
  [{ action: { idempotent: 'yes' } }, 'action.idempotent must be true or false'],
  [{ cases: { overridable: ['unknown'] } }, 'cases.overridable'],
  [{ draft: { agents: {} } }, 'number of agents'],
  [{ draft: { quick: true, timeout: '1 minute' } }, 'quick task must be at most 5 seconds'],
  [{ draft: { output: {} } }, 'output must be a zod 4 schema'],
  [{ steps: {} }, 'number of steps'],
  [{ lock: true }, 'lock must be a function or false'],
  [{ limits: { daily: { max: 0, per: '1 day' } } }, 'limits.daily.max must be a number above 0'],
  [{ limits: { daily: { max: 1, per: '1' } } }, 'limits.daily.per must be a duration'],
  [{ limits: { daily: { max: 1, per: '1 day', sum: 1 } } }, 'limits.daily has no option "sum"'],
  [{ confirm: { stages: [{ approvers: ['ann', 'bo'], quorum: 3 }] } }, 'confirm.stages.0.quorum must be'],
  [{ confirm: { stages: [{ approvers: ['ann'] }, { approvers: ['ann', 'bo'], quorum: 2 }] } }, 'can never be met'],
  [{ confirm: { stages: [{}] } }, 'confirm.stages.0.approvers must be'],
  [{ actions: { pay: { run() {} } } }, 'either action or actions'],
])('%j is refused', (options, message) => {
  expect(() => define(options)).toThrow(
    expect.objectContaining({ code: 'invalid_definition', message: expect.stringContaining(message) }),
  );
});

const withField = (field) => z.object({ orderId: z.string(), field });
const endless = () => z.object({ next: z.lazy(endless).optional() });

test.each([
  [z.date(), 'z.date() at field, which JSON cannot hold. Use z.iso.datetime().'],
  [z.instanceof(Date), 'z.date() at field'],
  [z.array(z.object({ id: z.bigint() })), 'z.bigint() at field.id'],
  [z.literal(1n), 'z.bigint() at field'],
  [z.lazy(() => z.map(z.string(), z.int())).optional(), 'z.map() at field'],
  [z.record(z.string(), z.set(z.int())), 'z.set() at field'],
])('a schema of what JSON cannot hold is refused wherever it stands (%#)', (field, message) => {
  const schema = withField(field);
  expect(() => define({ input: schema })).toThrow(`input has ${message}`);
  expect(() => define({ order: { input: schema } })).toThrow(`input has ${message}`);
  expect(() => define({ draft: { output: schema } })).toThrow(`output has ${message}`);
});

test.each([z.coerce.date(), z.union([z.string(), z.date()]), z.string().pipe(z.coerce.bigint())])(
  "a step's input may turn JSON into anything, but nothing that is stored may (%#)",
  (field) => {
    expect(define({ order: { input: withField(field) } }).name).toBe('refund');
    expect(() => define({ input: withField(field) })).toThrow('JSON cannot hold');
    expect(() => define({ draft: { output: withField(field) } })).toThrow('JSON cannot hold');
  },
);

test('an output of nothing is refused', () => {
  expect(() => define({ order: { output: z.void() } })).toThrow('Use z.null().');
});

test.each([
  z.number().transform((dollars) => dollars * 100),
  z.number().overwrite((dollars) => dollars * 100),
  z.string().transform(Number).optional(),
  z.array(z.stringbool()),
])('an input schema that would convert a value twice is refused when it is defined (%#)', (field) => {
  expect(() => define({ input: withField(field) })).toThrow(/converts the value at field.* Convert values in a step/);
});

test('a conversion that only real input shows is refused before a run starts', async () => {
  const input = withField(z.object({ dollars: z.number() }).transform(({ dollars }) => ({ cents: dollars * 100 })));
  await expect(define({ input }).prepare({ orderId: 'O-1', field: { dollars: 1 } })).rejects.toThrow('Convert values');
});

test.each([
  [z.string().transform((text) => text.trim()), ' a ', 'a'],
  [z.coerce.number(), '5', 5],
  [z.union([z.number(), z.string().transform(Number)]), '5', 5],
  [z.preprocess((text) => Number(text), z.number()), '5', 5],
  [z.string().superRefine(async () => {}), 'a', 'a'],
  [z.json(), { a: [1] }, { a: [1] }],
  [z.union([z.string(), z.undefined()]), 'a', 'a'],
  [endless(), { next: {} }, { next: {} }],
])('an input schema may tidy, wait and recur (%#)', async (field, given, parsed) => {
  const { input } = await define({ input: withField(field) }).prepare({ orderId: 'O-1', field: given });
  expect(input.field).toEqual(parsed);
});

test('a field that the input schema would drop is refused, unless the schema keeps it', async () => {
  const given = { orderId: 'O-1', amount: 1, dryRun: true };
  await expect(define({}).prepare(given)).rejects.toThrow('It takes no field "dryRun".');
  expect((await define({ input: z.looseObject({ orderId: z.string() }) }).prepare(given)).input).toEqual(given);
});

test('types flow from the schemas', async () => {
  const errors = await promisify(execFile)('npx', ['tsc', '-p', 'test/types']).catch((failed) => failed);
  expect([errors.stdout, errors.code]).toEqual(['', undefined]);
});
