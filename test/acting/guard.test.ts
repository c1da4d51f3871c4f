import { guard, requestsOnly, source } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { runOn } from '../support/run-on.js';
import { AUTO, atRest, newShop, Refund, serve } from './shop.js';

/** Refunds of up to 20 need nobody. Order B has only 30 left, and order X cannot be read. */
async function guarded(options = {}) {
  const shop = newShop();
  shop.ledger.push({ order: 'B', amount: 90 });
  const told = [];
  const read = ({ order }) => (order === 'X' ? Promise.reject(new Error('Down.')) : shop.left(order));
  const refund = guard({
    name: shop.id,
    input: Refund,
    sources: { left: source({ name: 'left', input: Refund, output: z.number(), maxAttempts: 1, read }) },
    checks: { too_much: ({ left, draft }) => draft.amount > left && `Only ${left} is left.` },
    confirm: {
      ask: ({ draft }) => `Refund ${draft.amount}?`,
      approvers: ['lead'],
      policy: ({ draft }) => (draft.amount <= 20 ? 'auto' : {}),
    },
    notify: [requestsOnly(({ request }) => told.push(request.id))],
    action: { run: shop.pay },
    ...options,
  });
  const { client } = await serve(refund);
  const call = async (amount, order = 'A') => runOn(client, (await client.start(refund, { order, amount })).runId);
  return { call, told, shop, paid: () => shop.ledger.slice(1) };
}

test('a call acts in one activity, is refused, or fails, and nobody is disturbed', async () => {
  const { call, told, paid } = await guarded();
  const first = await call(20);
  await first.ended();
  const runs = [first, await call(31, 'B'), await call(1, 'X')];
  expect(await Promise.all(runs.map((run) => run.ended()))).toMatchObject([
    { status: 'completed', facts: { left: 120 }, rounds: [{ origin: 'call', passed: ['too_much'] }] },
    { status: 'refused', reason: 'Only 30 is left.', rounds: [{ problems: [{ code: 'too_much' }] }] },
    { status: 'failed', reason: expect.stringContaining('Down.') },
  ]);
  expect([paid(), told]).toEqual([[{ order: 'A', amount: 20 }], []]);
  const kinds = (await runs[0].handle.fetchHistory()).events.map(({ attributes }) => attributes);
  expect(kinds.filter((kind) => /^(activityTaskScheduled|startChild)/.test(kind))).toHaveLength(1);
});

test('an edit is checked against the facts of what it names, and an approval against those of its moment', async () => {
  const { call, paid, shop } = await guarded();
  const [edited, overtaken] = [await call(100), await call(110)];
  const request = await edited.asked();
  expect(request.allowed).not.toContain('send_back');
  const edit = (amount) => edited.answer(request, 'edit', 'lead', { draft: { order: 'B', amount } });
  expect(await edit(100)).toMatchObject({ reason: 'invalid_edit', message: expect.stringContaining('Only 30') });
  await edit(10);
  await edited.answer(await edited.asked(request), 'yes');
  expect(await edited.ended()).toMatchObject({ status: 'completed', input: { order: 'A' }, facts: { left: 30 } });

  await overtaken.asked();
  shop.ledger[0] = { order: 'A', amount: 50 };
  await overtaken.approve();
  expect([(await overtaken.ended()).status, paid()]).toEqual(['refused', [{ order: 'B', amount: 10 }]]);
});

test('a lock can be named after a fact, and past a limit on automatic calls people are asked', async () => {
  const limits = { free: { max: 1, per: '1 day', only: 'auto' } };
  const { call, shop } = await guarded({ lock: ({ left }) => `${shop.id}:${left}`, limits });
  expect(await atRest(await call(1))).toMatchObject({ status: 'completed', claim: { locks: [`${shop.id}:120`] } });
  expect((await atRest(await call(2))).status).toBe('waiting');
});

test('a guard that another SDK starts acts on parsed arguments', async () => {
  const shop = newShop();
  const input = Refund.extend({ order: z.string().trim().toUpperCase() });
  const refund = guard({ name: shop.id, input, confirm: { ask: () => 'Refund?', ...AUTO }, action: { run: shop.pay } });
  const { client } = await serve(refund);
  const args = [{ job: shop.id, key: 'k', input: { order: ' a ', amount: 1 } }];
  await client.temporal.workflow.start('countersignJob', {
    workflowId: `${shop.id}/k`,
    taskQueue: `countersign/${shop.id}`,
    args,
  });
  const { status, requests } = await atRest(runOn(client, `${shop.id}/k`));
  expect([status, requests[0]?.question, shop.ledger]).toEqual(['completed', undefined, [{ order: 'A', amount: 1 }]]);
});
