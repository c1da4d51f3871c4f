import { ActionRefused } from 'countersign';
import { expect, test } from 'vitest';
import { reopen } from '../../client/runs/reopen.js';
import { ClientContext } from '../../client/temporal/context.js';
import { gate, openRequest, paid } from '../support/refunds.js';
import { served } from '../support/served.js';

/** Pays, and then loses the reply for the first `failures` calls. */
const paysThenFails = (world, failures) => (call) => {
  if (world.ledger.push({ ...call.draft, idempotencyKey: call.idempotencyKey }) <= failures) throw new Error('Reset.');
};

test('an idempotent action is retried with the same key', async () => {
  const { start, world } = await served((world) => ({ action: { run: paysThenFails(world, 1) } }));
  const run = await start();
  await run.approve();
  const { status, action } = await run.result();
  expect(status).toBe('completed');
  expect(world.ledger.map(({ idempotencyKey }) => idempotencyKey)).toEqual(Array(2).fill(action.idempotencyKey));
});

test('any other action is not retried, a lookup cannot call it not done, and a person settles it', async () => {
  const { start, world } = await served((world) => ({
    action: { idempotent: false, run: paysThenFails(world, 1), lookup: () => false },
  }));
  const run = await start();
  await run.approve();
  const request = openRequest(await run.until(({ status }) => status === 'action_unknown'));
  expect(request).toMatchObject({ kind: 'outcome', reason: 'Reset.' });
  await expect(start({}, { restart: true })).rejects.toMatchObject({ code: 'restart_refused' });
  await run.answer(request, 'not done');
  expect(await run.result()).toMatchObject({
    status: 'action_failed',
    action: { outcome: 'not_done', settledBy: 'lead' },
  });
  expect(world.ledger).toHaveLength(1);

  const again = await start({}, { restart: true });
  await again.approve();
  await again.result();
  expect(world.ledger).toEqual([world.ledger[0], world.ledger[0]]);
});

test('a lookup that finds the action settles it as done', async () => {
  const { start, world } = await served((world) => ({
    action: { idempotent: false, run: paysThenFails(world, 1), lookup: () => world.ledger.length > 0 },
  }));
  const run = await start();
  await run.approve();
  expect(await run.result()).toMatchObject({ status: 'completed', action: { settledBy: 'lookup' } });
  expect(paid(world)).toEqual([100]);
});

test('a refusal is a certain failure at the first attempt, and says nothing after an ambiguous one', async () => {
  const calls = new Map();
  const run = ({ draft: { amount } }) => {
    calls.set(amount, (calls.get(amount) ?? 0) + 1);
    throw calls.get(amount) === amount ? new ActionRefused('Card closed.') : new Error('Reset.');
  };
  const { start } = await served({ action: { run } });
  const [atOnce, later] = [await start({ orderId: 'a', amount: 1 }), await start({ orderId: 'b', amount: 2 })];
  await atOnce.approve();
  expect(await atOnce.result()).toMatchObject({ status: 'action_failed' });
  // Second, since its unknown outcome keeps the job's lock.
  await later.approve();
  await later.until(({ status }) => status === 'action_unknown');
  expect([calls.get(1), calls.get(2)]).toEqual([1, 2]);
});

test('a started action is never cancelled, by the client or by Temporal', async () => {
  const [started, paying] = [gate(), gate()];
  const { start, client } = await served({
    action: {
      async run({ signal }) {
        started.open();
        await paying.opened;
        return { aborted: signal.aborted };
      },
    },
  });
  const run = await start();
  await run.approve();
  await started.opened;
  await run.handle.cancel();
  expect(await client.cancel(run.runId)).toMatchObject({ status: 'too_late' });
  paying.open();
  expect(await run.result()).toMatchObject({ status: 'completed', action: { result: { aborted: false } } });
});

test('a run terminated in its last reads has not acted, waits in no list, and can be restarted', async () => {
  const [reading, released] = [gate(), gate()];
  const { start, client, name, world } = await served((world) => ({
    order: {
      async read() {
        if (++world.reads !== 2) return world.order;
        reading.open();
        return released.opened.then(() => world.order);
      },
    },
  }));
  const run = await start();
  await run.approve();
  await reading.opened;
  await run.handle.terminate();
  released.open();
  await expect
    .poll(async () => (await client.runs({ job: name, finished: true })).items, { timeout: 30_000 })
    .toHaveLength(1);
  const { status, action } = await run.get();
  expect([status, action, (await client.pending({ job: name })).items]).toEqual(['terminated', undefined, []]);

  const again = await start({}, { restart: true });
  await again.approve();
  expect([(await again.result()).status, paid(world)]).toEqual(['completed', [100]]);
});

test('a reopened run answers the queries that come with its very first task', async () => {
  const [started, paying] = [gate(), gate()];
  const { start, client, stopWorker, startWorker } = await served({
    action: {
      run() {
        started.open();
        return paying.opened.then(() => Promise.reject(new Error('Reset.')));
      },
    },
  });
  const run = await start();
  await run.approve();
  await started.opened;
  await run.handle.terminate();
  const record = await run.get();
  paying.open();
  await stopWorker();

  await reopen(new ClientContext(client.temporal), await run.handle.describe(), record);
  const replies = [run.handle.query('countersign.record'), run.handle.query('countersign.verdict', 'not yet sent')];
  expect(await Promise.all([...replies, startWorker()])).toMatchObject([{ status: 'action_unknown' }, null, undefined]);
});

test('a run terminated in mid-action reads as unknown, waits in the list, and can be settled', async () => {
  const [started, paying] = [gate(), gate()];
  const { start, client, name, world, stopWorker, startWorker } = await served((world) => ({
    confirm: { approvers: ['lead'] },
    action: {
      run({ draft }) {
        started.open(world.ledger.push(draft));
        return paying.opened.then(() => Promise.reject(new Error('Reset.')));
      },
    },
  }));
  const run = await start();
  await run.approve();
  await started.opened;
  await run.handle.terminate('By mistake');
  paying.open();
  await stopWorker();

  expect(await run.get()).toMatchObject({
    status: 'action_unknown',
    draft: { amount: 100 },
    action: { approvedBy: ['lead'] },
  });
  await expect(start({}, { restart: true })).rejects.toMatchObject({ code: 'restart_refused' });
  const pending = async () => (await client.pending({ job: name, person: { name: 'lead' } })).items;
  await expect.poll(pending, { timeout: 30_000 }).toMatchObject([{ kind: 'outcome', approvers: ['lead'] }]);
  const [{ id: requestId }] = await pending();

  await expect(run.answer({ id: requestId }, 'done')).rejects.toThrow('needs a worker');
  await startWorker();
  expect(await client.answer({ requestId, answer: 'done', by: 'outsider' })).toMatchObject({
    reason: 'not_an_approver',
  });
  expect(await run.answer({ id: requestId }, 'done')).toMatchObject({ status: 'counted' });
  const record = await run.result();
  expect(record).toMatchObject({ status: 'completed', rounds: [{ round: 1 }], action: { settledBy: 'lead' } });
  await expect.poll(pending, { timeout: 30_000 }).toEqual([]);
  expect((await client.runs({ job: name })).items).toHaveLength(1);
  expect(paid(world)).toEqual([100]);
});

test("an outcome is for the approvers of cases, the requester too if named, and never the confirmation's backup", async () => {
  const { start } = await served((world) => ({
    confirm: { approvers: ['lead'], backup: { approvers: ['deputy'], fromAttempt: 1 } },
    cases: { approvers: ['ops'] },
    action: { idempotent: false, run: paysThenFails(world, 1) },
  }));
  const run = await start({}, { requester: 'ops' });
  const confirmation = await run.asked();
  await run.answer(confirmation, 'yes', 'deputy');
  const outcome = await run.asked(confirmation);
  expect(await run.answer(outcome, 'not_done', 'deputy')).toMatchObject({ reason: 'not_an_approver' });
  expect(await run.answer(outcome, 'done', 'ops')).toMatchObject({ status: 'counted' });
  expect((await (await start({ orderId: 'O-2', amount: 5000 })).asked()).approvers).toEqual(['ops']);
});
