import { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { expect, onTestFinished, test } from 'vitest';
import { stockWorkflows } from '../../worker/serving/bundle.js';
import { KEEPER_IDS } from '../../workflows/core/protocol/keeper.js';
import { WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { untilEvent } from '../support/history.js';
import { paid } from '../support/refunds.js';
import { served } from '../support/served.js';
import { placeApart } from '../support/server.js';

test('an answer sent while no worker runs is queued, and the action later runs once', async () => {
  const { start, world, stopWorker, startWorker } = await served();
  const run = await start();
  const request = await run.asked();
  await stopWorker();
  expect(await run.answer(request, 'yes')).toMatchObject({ status: 'queued' });
  expect(paid(world)).toEqual([]);
  await startWorker();
  const record = await run.result();
  expect(paid(world)).toEqual([100]);

  await stopWorker();
  expect(await run.get()).toEqual(record);
  expect(await run.answer(request, 'no', 'other')).toMatchObject({ status: 'already_decided', by: ['lead'] });
});

test('an approval that waited behind a refused change does not pay the draft as it was', async () => {
  const { start, world, stopWorker, startWorker } = await served({ confirm: { quorum: 2 } });
  const run = await start();
  const request = await run.asked();
  await stopWorker();
  const signal = (by, answer, more) =>
    run.handle.signal('countersign.answer', { requestId: request.id, answer, by, ...more });
  await signal('lead', 'edit', { draft: { amount: -5 } });
  await Promise.all([signal('lead', 'yes'), run.answer(request, 'yes', 'Lead')]);
  await signal('clerk', 'send_back', { rounds: 20 });
  await signal('clerk', 'yes');
  await signal('other', 'yes');
  const whileQueued = new Date().toISOString();
  await startWorker();
  await run.until(({ answers }) => answers.length === 6);
  // One that was still on its way when the edit was refused.
  await signal('lead', 'yes', { sentAt: whileQueued });
  const { answers } = await run.until(({ answers }) => answers.length === 7);
  expect(answers.map(({ verdict }) => verdict.reason ?? verdict.status)).toEqual([
    ...['invalid_edit', 'change_refused', 'change_refused'],
    ...['not_allowed', 'change_refused', 'counted', 'change_refused'],
  ]);
  expect(answers[1].verdict.message).toMatch(/before their edit was refused.*Amount/);
  expect(paid(world)).toEqual([]);

  expect(await run.answer(request, 'yes', 'lead')).toMatchObject({ status: 'counted' });
  await run.result();
  expect(paid(world)).toEqual([100]);
});

test('with the workers down, an answer sent before the deadline counts, and one sent after it does not', async () => {
  const { start, world, stopWorker, startWorker } = await served({ confirm: { deadline: '20 seconds' } });
  const [early, late] = [await start({ orderId: 'early', amount: 1 }), await start({ orderId: 'late', amount: 2 })];
  const requests = await Promise.all([early.asked(), late.asked()]);
  await stopWorker();
  await early.answer(requests[0], 'yes');
  // Both deadlines pass before any worker sees either answer.
  await Promise.all([untilEvent(early.handle, 'timerFired'), untilEvent(late.handle, 'timerFired')]);
  await late.answer(requests[1], 'yes');
  await startWorker();
  expect(await early.result()).toMatchObject({ status: 'completed' });
  expect(await late.result()).toMatchObject({ status: 'timeout', answers: [{ verdict: { reason: 'expired' } }] });
  expect(paid(world)).toEqual([1]);
});

test.each([
  [true, 'needs_human', []],
  [false, 'completed', [100]],
])('an action that an outage has held up meets the facts after it (shipped: %s)', async (shipped, status, payments) => {
  const { start, world, stopWorker, startWorker } = await served();
  const run = await start();
  const request = await run.asked();
  await stopWorker();
  await run.handle.signal('countersign.answer', { requestId: request.id, answer: 'yes', by: 'lead' });
  Object.assign(world, { order: { ...world.order, shipped }, reads: 0 });
  await startWorker();
  const record = await run.until(({ status }) => status === 'needs_human' || status === 'completed');
  expect([record.status, paid(world), record.action === undefined]).toEqual([status, payments, shipped]);
  expect(world.reads).toBeGreaterThan(0);
});

/** A namespace whose keepers run on a queue that nobody serves, until `reach` is called. */
async function keepersOutOfReach() {
  const { address, namespace } = await placeApart();
  const connection = await NativeConnection.connect({ address });
  onTestFinished(() => connection.close());
  const taskQueue = 'out-of-reach';
  const { workflow } = new Client({ connection, namespace });
  await Promise.all(KEEPER_IDS.map((workflowId) => workflow.start(WORKFLOWS.keeper, { workflowId, taskQueue })));
  const reach = async (during) =>
    (await Worker.create({ ...stockWorkflows(), connection, namespace, taskQueue })).runUntil(during);
  return { place: { address, namespace }, reach };
}

test('nothing acts while the keepers cannot be reached, under a lock or a limit, and then each acts once', async () => {
  const { place, reach } = await keepersOutOfReach();
  const locked = await served({ notify: [] }, place);
  const limited = await served({ notify: [], lock: false, limits: { daily: { max: 5, per: '1 day' } } }, place);
  const runs = await Promise.all([locked.start(), limited.start()]);
  await Promise.all(runs.map((run) => run.approve()));
  // The only activity of these runs is the attempt to act, which ends once it has given the keepers up.
  await Promise.all(runs.map((run) => untilEvent(run.handle, 'activityTaskCompleted')));
  for (const run of runs) expect(await run.get()).toMatchObject({ status: 'acting' });
  expect([paid(locked.world), paid(limited.world)]).toEqual([[], []]);

  const records = await reach(() => Promise.all(runs.map((run) => run.ended())));
  expect(records.map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect([paid(locked.world), paid(limited.world)]).toEqual([[100], [100]]);
});
