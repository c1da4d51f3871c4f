/** What an approval must still meet just before the action. */

import { source, task } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { eventsOf } from '../../workflows/core/record/events.js';
import { AUTO, atRest, newShop, Refund, serve, statusesOf, Ticket, ticketJob } from './shop.js';

/** A customer who is flagged while the first draft is written, and a task that rests on that. */
function flaggedWhileDrafting(draftNeeds) {
  let fraud = false;
  const customer = source({ name: 'customer', input: Ticket, output: z.boolean(), read: () => fraud });
  const rate = (_ticket, { customer }) => (customer ? 'high' : 'low');
  const risk = task({ name: 'risk', input: Ticket, needs: { customer }, output: z.string(), agents: { rate } });
  const write = (ticket, { customer }) => {
    fraud = true;
    return { ...ticket, flagged: customer };
  };
  const output = Refund.extend({ flagged: z.boolean().optional() });
  const draft = { output, needs: draftNeeds === 'risk' ? { risk } : { customer }, agents: { write } };
  return { draft, steps: draftNeeds === 'risk' ? { customer, risk } : { customer } };
}

test.each([
  ['risk', ({ risk }) => risk === 'low'],
  ['customer', ({ draft }) => !draft.flagged],
])('a policy never reads an output that rests on a changed fact (the draft needs %s)', async (needs, isSafe) => {
  const shop = newShop();
  const confirm = { approvers: ['lead'], policy: (facts) => (isSafe(facts) ? 'auto' : {}) };
  const { ticket } = await serve(ticketJob(shop, { ...flaggedWhileDrafting(needs), confirm }));
  const record = await atRest(await ticket(10));
  expect([record.status, record.facts.customer, isSafe({ ...record.facts, draft: record.draft })]).toEqual([
    'waiting',
    true,
    false,
  ]);
  expect(shop.ledger).toEqual([]);
});

test('five payments under a running total that does not lapse take five approvals, and it is still checked', async () => {
  const shop = newShop(450);
  const { ticket } = await serve(ticketJob(shop, { balance: { lapses: false } }));
  const runs = await Promise.all([1, 2, 3, 4, 5].map(() => ticket(100)));
  const requests = await Promise.all(runs.map((run) => run.asked()));
  await Promise.all(runs.map((run, index) => run.answer(requests[index], 'yes')));
  expect(await statusesOf(runs)).toEqual([...Array(4).fill('completed'), 'needs_human']);
  const records = await Promise.all(runs.map((run) => run.get()));
  expect(records.map(({ facts }) => facts.left).sort((a, b) => a - b)).toEqual([50, 150, 250, 350, 450]);
  expect(records.flatMap(({ requests }) => requests).filter(({ kind }) => kind === 'confirmation')).toHaveLength(5);
});

test.each([
  [90, 'completed'],
  [10, 'waiting'],
])(
  'a task on a source that does not lapse runs again, and voids the approval only if it changes (%d)',
  async (now, status) => {
    const shop = newShop();
    let stock = 100;
    const count = source({ name: 'stock', input: Ticket, output: z.int(), lapses: false, read: () => stock });
    const low = task({
      name: 'low',
      input: Ticket,
      needs: { count },
      output: z.boolean(),
      agents: { say: (_t, { count }) => count < 50 },
    });
    const { ticket } = await serve(ticketJob(shop, { steps: { count, low } }));
    const run = await ticket(10);
    const request = await run.asked();
    stock = now;
    await run.answer(request, 'yes');
    const record = await atRest(run, request);
    expect(record).toMatchObject({ status, facts: { stock: now, low: now < 50 } });
    expect(eventsOf(record).some(({ type }) => type === 'lapse')).toBe(status === 'waiting');
    expect(record.requests[0].shown.facts).toMatchObject({ stock: 100, low: false });
  },
);

test('automatic runs that queue for one balance all go through while it lasts', async () => {
  const shop = newShop(1000);
  const { ticket } = await serve(ticketJob(shop, { confirm: AUTO }));
  const statuses = await statusesOf(await Promise.all(Array.from({ length: 12 }, () => ticket(100))));
  expect([statuses.filter((status) => status === 'completed').length, shop.left('A')]).toEqual([10, 0]);
});

test.each([
  ['two votes', { quorum: 2 }, 'waiting'],
  ['another group', { approvers: ['group:finance'] }, 'waiting'],
  ['someone other than the requester', { requesterMayApprove: false }, 'waiting'],
  ['another of the voter’s groups', { approvers: ['group:staff'] }, 'completed'],
])('a vote meets a policy that now wants %s', async (_name, today, status) => {
  const shop = newShop();
  const confirm = { approvers: ['group:leads'], requesterMayApprove: true };
  const { ticket, deploy } = await serve(ticketJob(shop, { confirm }));
  const run = await ticket(10, { requester: 'ann' });
  const request = await run.asked();
  await deploy(ticketJob(shop, { confirm: { ...confirm, ...today } }));
  await run.answer(request, 'yes', 'ann', { groups: ['leads', 'Staff'] });
  expect([(await atRest(run, request)).status, shop.ledger.length]).toEqual([status, status === 'completed' ? 1 : 0]);
  if (status === 'completed') return;
  const again = await run.asked(request);
  for (const by of ['bo', 'cy']) await run.answer(again, 'yes', by, { groups: ['leads', 'finance'] });
  expect([(await run.ended()).status, shop.ledger.length]).toEqual(['completed', 1]);
});

test('a refinement that is deployed while a draft waits makes a case that names the field', async () => {
  const shop = newShop();
  const { ticket, deploy } = await serve(ticketJob(shop));
  const run = await ticket(100);
  const request = await run.asked();
  await deploy(
    ticketJob(shop, { draft: { output: Refund.refine(({ amount }) => amount <= 50, { path: ['amount'] }) } }),
  );
  await run.answer(request, 'yes');
  expect(await run.asked(request)).toMatchObject({
    kind: 'case',
    question: expect.stringContaining('amount: Invalid'),
  });
  expect(shop.ledger).toEqual([]);
});

test.each([
  ['the facts no longer pass', (shop) => void shop.ledger.push({ order: 'A', amount: 120 }), {}, 'too_much'],
  ['a field was renamed', () => {}, { draft: { output: z.object({ order: z.string(), cents: z.number() }) } }, 'cents'],
])('an idempotent action is not repeated if %s, and a person is asked', async (_name, change, deployed, why) => {
  const shop = newShop();
  let calls = 0;
  let deploying;
  const run = () => {
    calls++;
    change(shop);
    deploying = deploy(ticketJob(shop, { ...options, ...deployed }));
    throw new Error('Down.');
  };
  const options = { confirm: AUTO, action: { idempotent: true, run } };
  const { ticket, deploy } = await serve(ticketJob(shop, options));
  const started = await ticket(100);
  await expect.poll(() => calls, { timeout: 30_000 }).toBe(1);
  await deploying;
  expect(await started.asked()).toMatchObject({ kind: 'outcome', reason: expect.stringContaining(why) });
  expect(calls).toBe(1);
});

test('a repeat that its own payment has made fail its checks is settled by the lookup', async () => {
  const shop = newShop();
  const run = (call) => Promise.reject(new Error('Reset.', shop.pay(call)));
  const action = { idempotent: true, run, lookup: () => shop.ledger.length > 0 };
  const { ticket } = await serve(ticketJob(shop, { confirm: AUTO, action }));
  expect(await (await ticket(100)).ended()).toMatchObject({ status: 'completed', action: { settledBy: 'lookup' } });
  expect(shop.ledger).toHaveLength(1);
});

test('approved payments under a running total that a task reads do not become cases', async () => {
  const shop = newShop(1000);
  const left = source({ name: 'left', input: Ticket, output: z.number(), read: () => shop.left('A'), lapses: false });
  const risk = task({
    name: 'risk',
    input: Ticket,
    needs: { left },
    output: z.string(),
    agents: { rule: () => 'low' },
  });
  const { ticket } = await serve(ticketJob(shop, { steps: { left, risk } }));
  const runs = await Promise.all(Array.from({ length: 6 }, () => ticket(10)));
  const asked = await Promise.all(runs.map((run) => run.asked()));
  await Promise.all(runs.map((run, index) => run.answer(asked[index], 'yes')));
  const records = await Promise.all(runs.map((run, index) => atRest(run, asked[index])));
  expect(records.map(({ status, requests }) => (status === 'completed' ? status : requests.at(-1).question))).toEqual(
    Array(6).fill('completed'),
  );
});

test('an override does not cover a failure that has grown since', async () => {
  const shop = newShop(100);
  const options = { balance: { lapses: false }, cases: { overridable: ['too_much'] } };
  const run = await (await serve(ticketJob(shop, options))).ticket(101);
  const failed = await run.asked();
  await run.answer(failed, 'override', 'lead', { note: 'One over is fine.' });
  const asked = await run.asked(failed);
  shop.ledger.push({ order: 'A', amount: 100 });
  await run.answer(asked, 'yes');
  await atRest(run, asked);
  expect(shop.ledger).toHaveLength(1);
});

test('after a deploy, an unknown outcome goes to those whom the job names today', async () => {
  const shop = newShop();
  const action = { run: () => Promise.reject(new Error('Reset.')) };
  const { ticket, deploy } = await serve(ticketJob(shop, { confirm: { approvers: ['gone'] }, action }));
  const run = await ticket(10);
  const old = await run.asked();
  await deploy(ticketJob(shop, { confirm: { approvers: ['boss'] }, action }));
  await run.answer(old, 'yes', 'gone');
  const again = await run.asked(old);
  expect(await run.answer(again, 'yes', 'boss')).toMatchObject({ status: 'counted' });
  const unknown = await run.asked(again);
  const verdicts = [await run.answer(unknown, 'release', 'boss'), await run.answer(unknown, 'not_done', 'gone')];
  expect(verdicts.map(({ status }) => status)).toEqual(['counted', 'refused']);
});
