/** The three building blocks in a workflow of one's own, on the time-skipping server: days pass in milliseconds. */

import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { Worker } from '@temporalio/worker';
import { task } from 'countersign';
import { startTimeSkipping } from 'countersign/testing';
import { attach, installRuntime } from 'countersign/worker';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { newWorld, REQUEST, refundJob } from '../support/refunds.js';

const DAY = 86_400_000;
const taskQueue = 'own';
const failing = (message) => () => Promise.reject(new Error(message));
const withAgents = (name, agents) => task({ name, input: z.string(), output: z.string(), backoff: '1 hour', agents });
const definitions = [
  refundJob('refund', newWorld()),
  withAgents('shout', { down: failing('Down.'), loud: (text) => text.toUpperCase() }),
  withAgents('hopeless', { down: failing('Down.') }),
];
let clock;
let stop;

beforeAll(async () => {
  installRuntime({ level: 'error' });
  clock = await startTimeSkipping();
  const { activities, close } = await attach({ definitions, client: clock.client, taskQueue });
  const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));
  const worker = await Worker.create({ connection: clock.nativeConnection, taskQueue, workflowsPath, activities });
  const running = worker.run();
  stop = () => Promise.all([worker.shutdown(), running]).then(close);
});

afterAll(async () => {
  await stop();
  await clock.teardown();
});

const start = (type, ...args) => clock.client.workflow.start(type, { workflowId: randomUUID(), taskQueue, args });
const execute = async (type, ...args) => (await start(type, ...args)).result();
const openOf = async (handle) => (await handle.query('countersign.open'))[0];
const answer = async (handle, answer, by = 'lead') =>
  handle.signal('countersign.answer', { requestId: (await openOf(handle)).id, answer, by });
const story = ({ attempts }) => attempts.map(({ retriesLeft, reason }) => `${retriesLeft} ${reason}`);

test('four silences of a day each exceed the retries, and are no rejection', async () => {
  const result = await execute('confirming');
  expect(result).toMatchObject({ status: 'exceeded_max_retries', by: [] });
  expect(story(result)).toEqual(['3 silence', '2 silence', '1 silence', '0 silence']);
  const { attempts } = result;
  expect((Date.parse(attempts[3].expiresAt) - Date.parse(attempts[0].askedAt)) / DAY).toBeCloseTo(4, 2);
});

test('silence and unrecognised text each spend one attempt, and the last still counts', async () => {
  const handle = await start('confirming');
  await answer(handle, 'abc');
  await openOf(handle);
  await clock.sleep(1.5 * DAY);
  await answer(handle, '');
  await answer(handle, ' YES');
  const result = await handle.result();
  expect([result.status, result.by]).toEqual(['approved', ['lead']]);
  expect(story(result)).toEqual(['3 unrecognised', '2 silence', '1 unrecognised', '0 answered']);
});

test('a deadline ends the request as a time-out', async () => {
  const result = await execute('confirming', { deadline: '36 hours' });
  expect([result.status, story(result)]).toEqual(['timeout', ['3 silence', '2 deadline']]);
});

test("a passer-by's signal restarts no timer", async () => {
  const handle = await start('confirming', { approvers: ['lead'], maxAttempts: 2 });
  await openOf(handle);
  await clock.sleep(0.75 * DAY);
  await answer(handle, 'abc', 'passer-by');
  await clock.sleep(0.5 * DAY);
  expect(story(await openOf(handle))).toEqual(['1 silence', '0 undefined']);
  await answer(handle, 'n');
  expect((await handle.result()).status).toBe('rejected');
});

test('backup approvers count from their attempt on', async () => {
  const handle = await start('confirming', { approvers: ['lead'], backup: { approvers: ['deputy'], fromAttempt: 3 } });
  await answer(handle, 'y', 'deputy');
  await clock.sleep(2.5 * DAY);
  await answer(handle, 'y', 'deputy');
  const { status, answers } = await handle.result();
  expect([status, ...answers.map(({ verdict }) => verdict.reason)]).toEqual(['approved', 'not_an_approver', undefined]);
});

test('two confirmations side by side are decided apart', async () => {
  const handle = await start('confirmingTwo');
  await answer(handle, 'n');
  await answer(handle, 'y');
  expect((await handle.result()).map(({ status }) => status)).toEqual(['rejected', 'approved']);
});

test('nine large requests in turn leave a record that fits, and says what it left out', async () => {
  const handle = await start('confirmingInTurn', 9, 250_000);
  for (let answered = 0; answered < 9; answered++) await answer(handle, 'y');
  await handle.result();
  const { requests } = await handle.query('countersign.record');
  expect(requests.map(({ details, detailsOmitted }) => details?.length ?? detailsOmitted)).toEqual([
    ...Array(2).fill(true),
    ...Array(7).fill(250_000),
  ]);
});

test.each([
  ['confirmingAtOnce', [9, 250_000], 'over the limit of 1572864'],
  ['confirmingAtOnce', [900, 1], 'at most 100 requests open at once'],
  ['confirming', [{ maxAttempts: 0 }], 'confirm.maxAttempts must be'],
  ['reviewing', ['refund', REQUEST, { maxRounds: 1.5 }], 'maxRounds must be'],
  ['running', ['shout', 7], 'refused its input'],
  ['running', ['hopeless', 'x'], 'Every agent of "hopeless" failed. down: Down.'],
])('%s %j fails the workflow with the cause', async (type, args, message) => {
  await expect(execute(type, ...args)).rejects.toMatchObject({ cause: { message: expect.stringContaining(message) } });
});

test('a review ends with its last draft, its evidence and every round', async () => {
  expect(await execute('reviewing', 'refund', { ...REQUEST, amount: 5000 }, { maxRounds: 3 })).toMatchObject({
    status: 'needs_human',
    draft: { amount: 5000 },
    evidence: ['order:O-1'],
    rounds: Array(3).fill({ problems: [{ code: 'too_much' }] }),
  });
});

test('a task is retried with backoff, and then goes to its fallback', async () => {
  const { output, agent, attempts } = await execute('running', 'shout', 'hi');
  expect([output, agent]).toEqual(['HI', 'loud']);
  expect(attempts.slice(0, 2)).toMatchObject(Array(2).fill({ agent: 'down', result: 'error', error: 'Down.' }));
});
