import { ActionRefused, guard, requestsOnly } from 'countersign';
import { expect, test, vi } from 'vitest';
import { AUTO, newShop, Refund, serve } from '../acting/shop.js';
import { runOn } from '../support/run-on.js';

/** Up to 20 needs nobody, 13 is declined by the bank, and more than 100 is refused. */
async function guarded(notify) {
  const { id } = newShop();
  const refund = guard({
    name: id,
    input: Refund,
    checks: { too_much: ({ draft }) => draft.amount > 100 && 'Too much.' },
    lock: () => id,
    confirm: { ...AUTO, ask: () => 'Refund?', policy: ({ draft }) => (draft.amount <= 20 ? 'auto' : {}) },
    notify,
    action: { run: ({ draft }) => (draft.amount === 13 ? Promise.reject(new ActionRefused('Declined.')) : 'paid') },
  });
  const { client } = await serve(refund);
  const call = async (amount) => runOn(client, (await client.start(refund, { order: 'A', amount })).runId);
  return { call, client, id };
}

test('every ending is told once, with its status and the outcome of its action', async () => {
  const heard = [];
  const { call, client, id } = await guarded([(notice) => notice.event === 'ended' && heard.push(notice)]);
  const runs = await Promise.all([1, 13, 101, 50].map((amount) => call(amount)));
  await runs[3].asked();
  await client.cancel(runs[3].runId);
  // Cancelled before any worker has seen it.
  const early = await client.temporal.workflow.signalWithStart('countersignJob', {
    ...{ workflowId: `${id}/early`, taskQueue: `countersign/${id}`, memo: { 'countersign.start': {} } },
    ...{ args: [{ job: id, key: 'early', input: { order: 'A', amount: 50 } }], signal: 'countersign.cancel' },
  });
  const records = await Promise.all([...runs, runOn(client, early.workflowId)].map((run) => run.ended()));
  await expect.poll(() => new Set(heard.map((notice) => notice.id)).size, { timeout: 30_000 }).toBe(5);
  expect(records.map(({ runId }) => heard.find((notice) => notice.runId === runId))).toMatchObject([
    { status: 'completed', draft: { amount: 1 }, action: { outcome: 'done', result: 'paid', approvedBy: [] } },
    { status: 'action_failed', action: { outcome: 'not_done', error: expect.stringContaining('Declined.') } },
    { status: 'refused', problems: [{ code: 'too_much' }] },
    { status: 'cancelled' },
    { status: 'cancelled', key: 'early' },
  ]);
  expect(heard.filter(({ action }) => action)).toHaveLength(2);
});

test('a receiver that hangs holds up neither the result nor the lock, and is told later', async () => {
  let answer;
  const answered = new Promise((resolve) => {
    answer = resolve;
  });
  const { call } = await guarded([() => answered]);
  const runs = [await call(1), await call(2)];
  for (const run of runs) expect(await run.ended()).toMatchObject({ notices: [{ status: 'sending' }] });
  answer();
  await expect
    .poll(async () => (await runs[0].get()).notices, { timeout: 30_000 })
    .toMatchObject([{ event: 'ended', status: 'sent' }]);
});

test('a function that expects a request is tried once, and one that wants only requests costs nothing', async () => {
  const [expecting, wrapped] = [vi.fn(({ request }) => request.question), vi.fn()];
  const run = await (await guarded([expecting, requestsOnly(wrapped)])).call(1);
  expect((await run.ended()).status).toBe('completed');
  await expect
    .poll(async () => (await run.get()).notices, { timeout: 30_000 })
    .toMatchObject([{ status: 'failed', error: expect.stringContaining('requestsOnly()') }]);
  expect([expecting.mock.calls.length, wrapped.mock.calls.length]).toEqual([1, 0]);
});
