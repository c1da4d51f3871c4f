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
])('%j is refused', (options, message) => {
  expect(() => define(options)).toThrow(
    expect.objectContaining({ code: 'invalid_definition', message: expect.stringContaining(message) }),
  );
});

test('an input schema that would convert a value twice is refused', async () => {
  const input = z.object({ orderId: z.string(), amount: z.number().transform((dollars) => dollars * 100) });
  await expect(define({ input }).prepare({ orderId: 'O-1', amount: 1 })).rejects.toThrow('Convert values in a step');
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
