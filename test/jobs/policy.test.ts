import { expect, test } from 'vitest';
import { paid } from '../support/refunds.js';
import { served } from '../support/served.js';

const bySize = ({ draft }) => (draft.amount <= 20 ? 'auto' : draft.amount <= 500 ? {} : { approvers: ['cfo'] });

test('a policy can do without a person, or name others, by the draft', async () => {
  const { start, world } = await served({ confirm: { approvers: ['lead'], policy: bySize } });
  const small = await start({ orderId: 'small', amount: 20 });
  expect(await small.result()).toMatchObject({ status: 'completed', requests: [], action: { approvedBy: [] } });
  const large = await start({ orderId: 'large', amount: 900 });
  expect(await large.approve()).toMatchObject({ reason: 'not_an_approver' });
  expect(paid(world)).toEqual([20]);
});

test('an edit has the policy evaluated again, and never skips the person', async () => {
  const { start, world } = await served({ confirm: { approvers: ['lead'], policy: bySize } });
  const run = await start();
  const first = await run.asked();
  await run.answer(first, 'edit', 'lead', { draft: { amount: 900 } });
  const second = await run.asked(first);
  expect(second.approvers).toEqual(['cfo']);
  await run.answer(second, 'edit', 'cfo', { draft: { amount: 5 } });
  expect(await run.asked(second)).toMatchObject({ kind: 'confirmation', approvers: ['lead'], question: 'Refund 5?' });
  expect(paid(world)).toEqual([]);
});

test('a policy that returns nothing sensible, or throws, never lets the action run', async () => {
  const results = [undefined, null, 0, '', false, true, 'AUTO', { approvers: [] }, { approvers: undefined }, 'throw'];
  const policy = ({ draft }) => {
    if (results[draft.amount - 1] === 'throw') throw new Error('No directory.');
    return results[draft.amount - 1];
  };
  const { start, world } = await served({ confirm: { approvers: ['lead'], policy } });
  for (const index of results.keys()) {
    const run = await start({ orderId: `O-${index}`, amount: index + 1 });
    expect(await run.asked()).toMatchObject({
      kind: 'case',
      question: expect.stringContaining('confirm.policy failed'),
    });
    expect(await run.approve()).toMatchObject({ status: 'refused', reason: 'not_allowed' });
  }
  expect(paid(world)).toEqual([]);
});

test('an approval lapses when the order ships, and a person is told why', async () => {
  const { start, world } = await served();
  const run = await start();
  const request = await run.asked();
  world.order = { ...world.order, shipped: true };
  await run.answer(request, 'yes');
  const { kind, reason } = await run.asked(request);
  expect([kind, reason]).toEqual(['case', expect.stringContaining('read_order.shipped is now true')]);
  await expect.poll(() => world.notices.at(-1).request.reason, { timeout: 30_000 }).toBe(reason);
  expect(paid(world)).toEqual([]);
});

test('changed facts that still pass are asked about again, a bounded number of times', async () => {
  const { start, world } = await served();
  const run = await start();
  let request = await run.asked();
  const kinds = [];
  for (let lapse = 0; lapse < 4; lapse++) {
    world.order = { ...world.order, paid: world.order.paid - 1 };
    await run.answer(request, 'yes');
    request = await run.asked(request);
    kinds.push(request.kind);
  }
  expect(kinds).toEqual(['confirmation', 'confirmation', 'confirmation', 'case']);
  expect(paid(world)).toEqual([]);
});

test('overrides cannot keep a run whose approvals lapse going for ever', async () => {
  const { start, world } = await served({ cases: { overridable: ['too_much'] } });
  const run = await start({ amount: 5000 });
  let request = await run.asked();
  for (let lapse = 0; lapse < 4; lapse++) {
    await run.answer(request, 'override', 'lead', { note: 'Goodwill' });
    const confirmation = await run.asked(request);
    world.order = { ...world.order, paid: world.order.paid - 1 };
    await run.answer(confirmation, 'yes');
    request = await run.asked(confirmation);
  }
  expect(request.allowed).not.toContain('override');
});
