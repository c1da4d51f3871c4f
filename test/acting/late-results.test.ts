import { ActionRefused } from 'countersign';
import { expect, test } from 'vitest';
import { gate, openRequest } from '../support/refunds.js';
import { AUTO, newShop, serve, ticketJob } from './shop.js';

/** The first payment outlives its time-out, and ends when the test says so. */
async function outlived(options = {}, end = (shop, call) => shop.pay(call) ?? { receipt: 'R-1' }) {
  const shop = newShop(1000);
  const landing = gate();
  let calls = 0;
  const run = (call) => (++calls === 1 ? landing.opened.then(() => end(shop, call)) : shop.pay(call));
  const served = await serve(ticketJob(shop, { confirm: AUTO, action: { run, timeout: 50 }, ...options }));
  const first = await served.ticket(100, { ticket: 'T' });
  if (options.confirm) await first.approve();
  const request = openRequest(await first.until(({ status }) => status === 'action_unknown'));
  return { ...served, shop, first, request, land: landing.open };
}

const reopened = async (run) => {
  await expect.poll(async () => (await run.get()).status, { timeout: 30_000 }).toBe('action_unknown');
  return run.asked();
};

test('a late result settles an open outcome, and frees the lock', async () => {
  const { first, land, ticket } = await outlived();
  const behind = await ticket(1);
  land();
  const { status, action } = await first.ended();
  expect([status, action]).toMatchObject(['completed', { settledBy: 'late result', result: { receipt: 'R-1' } }]);
  expect((await behind.ended()).status).toBe('completed');
});

test('a late refusal settles it as not done', async () => {
  const { first, land } = await outlived({}, () => Promise.reject(new ActionRefused('Closed.')));
  land();
  expect(await first.ended()).toMatchObject({ status: 'action_failed', reason: expect.stringContaining('Closed.') });
});

test('after a contrary settlement a person is told, the amount counts again, and the key cannot restart', async () => {
  const told = [];
  const limits = { daily: { amount: ({ draft }) => draft.amount, max: 150, per: '1 day' } };
  const { first, request, land, ticket, shop, client } = await outlived({
    limits,
    notify: [(notice) => told.push(notice)],
  });
  await first.answer(request, 'not_done');
  await first.ended();
  land();
  const again = await reopened(first);
  expect(again.reason).toBe('lead settled the action as not done, and then it reported success.');
  await expect.poll(() => told.map(({ request }) => request?.id), { timeout: 30_000 }).toContain(again.id);
  await expect
    .poll(async () => (await client.pending({ job: shop.id })).items, { timeout: 30_000 })
    .toMatchObject([{ id: again.id }]);
  await expect(ticket(100, { ticket: 'T', restart: true })).rejects.toMatchObject({ code: 'restart_refused' });

  await first.answer(again, 'done');
  expect(await first.ended()).toMatchObject({ status: 'completed', action: { late: { outcome: 'done' } } });
  expect((await (await ticket(100)).asked()).question).toContain('100 is spent');
  expect(shop.ledger).toHaveLength(1);
});

test('a restart that was under way when the late result came does not act', async () => {
  const { first, request, land, ticket, shop } = await outlived({ confirm: {}, balance: { lapses: false } });
  await first.answer(request, 'not_done');
  await first.ended();
  const second = await ticket(100, { ticket: 'T', restart: true });
  const asked = await second.asked();
  land();
  await reopened(first);
  await second.answer(asked, 'yes');
  expect((await second.asked(asked)).question).toContain(`The action of ${first.runId}`);
  expect(shop.ledger).toHaveLength(1);
});
