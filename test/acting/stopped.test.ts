/** A run with several actions that waits for a person while the world goes on. */

import { ActionRefused, source, task } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { gate } from '../support/refunds.js';
import { AUTO, atRest, newShop, serve, Ticket, ticketJob } from './shop.js';

const refuse = () => Promise.reject(new ActionRefused('Down.'));
const paid = (shop) => shop.ledger.reduce((sum, { amount }) => sum + amount, 0);
/** Refuses its first call, and then does its work. */
const refusingOnce = (work = () => {}) => {
  let calls = 0;
  return (call) => (++calls === 1 ? refuse() : work(call));
};

test('skipping a first action that did nothing does not pay on facts that fail the checks', async () => {
  const shop = newShop();
  const actions = { hold: { run: refusingOnce() }, pay: { run: shop.pay } };
  const run = await (await serve(ticketJob(shop, { actions }))).ticket(120);
  const asked = await run.asked();
  await run.answer(asked, 'yes');
  const stopped = await run.asked(asked);
  shop.ledger.push({ order: 'A', amount: 120 });
  await run.answer(stopped, 'skip', 'lead', { note: 'No hold is needed.' });
  const { status, facts } = await atRest(run, stopped);
  expect({ status, facts, paid: paid(shop) }).toMatchObject({ paid: 120 });
});

test('a run whose lock was released takes it again before its first action', async () => {
  const shop = newShop();
  const [begun, letGo] = [gate(), gate()];
  let calls = 0;
  async function pay(call) {
    if (++calls === 1) return refuse();
    if (calls === 2) await letGo.opened.then(begun.open());
    shop.pay(call);
  }
  const { ticket } = await serve(
    ticketJob(shop, { confirm: AUTO, actions: { pay: { run: pay }, mail: { run() {} } } }),
  );
  const first = await ticket(120);
  const stopped = await first.asked();
  await first.answer(stopped, 'release');
  const second = await ticket(120);
  await begun.opened;
  await first.answer(stopped, 'retry');
  await first.until(({ endedAt, status }) => endedAt || status === 'waiting_for_lock');
  letGo.open();
  await atRest(second);
  expect(paid(shop)).toBe(120);
});

test('actions that stop for longer than the period of a limit still count against it', async () => {
  const shop = newShop(1000);
  const [begun, letGo] = [gate(), gate()];
  const pay = refusingOnce(shop.pay);
  const book = ({ draft }) => draft.order === 'B' && letGo.opened.then(begun.open());
  const { ticket, client } = await serve(
    ticketJob(shop, {
      confirm: AUTO,
      lock: ({ draft }) => `${shop.id}:${draft.order}`,
      limits: { cap: { amount: ({ draft }) => draft.amount, max: 100, per: '2 seconds' } },
      actions: { book: { run: book, timeout: 1000 }, pay: { run: pay, timeout: 1000 } },
    }),
  );
  const counted = async () => (await client.limits()).totals.find(({ limit }) => limit.includes(shop.id))?.total ?? 0;
  const first = await ticket(100);
  const stopped = await first.asked();
  await expect.poll(counted, { timeout: 60_000, interval: 500 }).toBe(0);
  // An action that has not ended holds its room however slow the machine is.
  await ticket(100, { order: 'B' });
  await begun.opened;
  await first.answer(stopped, 'retry');
  expect([(await first.asked(stopped)).reason, paid(shop)]).toEqual([
    expect.stringContaining('would pass the limit'),
    0,
  ]);
  letGo.open();
});

test('a restart of several actions that has done nothing yet heeds a late result of the earlier run', async () => {
  const shop = newShop(1000);
  const landing = gate();
  const calls = [(call) => landing.opened.then(() => shop.pay(call)), refuse];
  const actions = { pay: { run: (call) => (calls.shift() ?? shop.pay)(call), timeout: 500 }, mail: { run() {} } };
  const { ticket } = await serve(ticketJob(shop, { confirm: AUTO, actions }));
  const first = await ticket(100, { ticket: 'T' });
  const unknown = await first.asked();
  await first.answer(unknown, 'not_done');
  await first.answer(await first.asked(unknown), 'reject');
  await first.ended();
  const second = await ticket(100, { ticket: 'T', restart: true });
  const stopped = await second.asked();
  landing.open();
  await expect.poll(async () => (await first.get()).status, { timeout: 60_000, interval: 500 }).toBe('action_unknown');
  await second.answer(stopped, 'retry');
  await atRest(second, stopped);
  expect(paid(shop)).toBe(100);
});

test("a stop does not show old facts as today's", async () => {
  const shop = newShop();
  const left = source({ name: 'left', input: Ticket, output: z.number(), read: () => shop.left('A') });
  const agents = { rule: (_ticket, { left }) => (left > 0 ? 'low' : 'high') };
  const risk = task({ name: 'risk', input: Ticket, needs: { left }, output: z.string(), agents });
  const actions = { pay: { run: shop.pay }, mail: { run: refuse } };
  const run = await (await serve(ticketJob(shop, { confirm: AUTO, steps: { left, risk }, actions }))).ticket(120);
  const { kind, details, question } = await run.asked();
  expect([kind, question]).toEqual(['stopped', expect.any(String)]);
  expect(details).toEqual({ left: 0 });
});

test('after a deploy that lowers a shared limit, a retry does not bring the old definition back', async () => {
  const shop = newShop(1000);
  const pay = refusingOnce(shop.pay);
  const jobs = (max) => {
    const limits = { cap: { name: shop.id, amount: ({ draft }) => draft.amount, max, per: '1 day' } };
    const actions = { pay: { run: pay }, mail: { run() {} } };
    return [
      ticketJob(shop, { confirm: AUTO, limits, actions }),
      ticketJob(shop, { name: `${shop.id}_other`, confirm: AUTO, limits }),
    ];
  };
  const { ticket, deploy } = await serve(jobs(1000));
  const run = await ticket(100);
  const stopped = await run.asked();
  await deploy(jobs(500));
  await (await ticket(1, { job: { name: `${shop.id}_other` } })).ended();
  await run.answer(stopped, 'retry');
  const retried = await atRest(run, stopped);
  const other = await atRest(await ticket(1, { job: { name: `${shop.id}_other` } }));
  expect(
    [retried, other].map(({ status, endedAt, requests }) =>
      endedAt ? status : (requests.at(-1).reason ?? '') + requests.at(-1).question,
    ),
  ).toEqual(['completed', 'completed']);
});

test('after a deploy that adds a limit, a retry that has done nothing is held to it', async () => {
  const shop = newShop(1000);
  const options = { confirm: AUTO, actions: { pay: { run: refusingOnce(shop.pay) }, mail: { run() {} } } };
  const { ticket, deploy } = await serve(ticketJob(shop, options));
  const run = await ticket(100);
  const stopped = await run.asked();
  await deploy(
    ticketJob(shop, { ...options, limits: { cap: { amount: ({ draft }) => draft.amount, max: 50, per: '1 day' } } }),
  );
  await run.answer(stopped, 'retry');
  await atRest(run, stopped);
  expect(paid(shop)).toBe(0);
});

test('after a deploy that takes away an undo, the approval does not hold', async () => {
  const shop = newShop();
  const actions = (undo) => ({ pay: { run: shop.pay, undo }, mail: { run() {} } });
  const { ticket, deploy } = await serve(ticketJob(shop, { actions: actions(() => {}) }));
  const run = await ticket(10);
  const asked = await run.asked();
  await deploy(ticketJob(shop, { actions: actions(undefined) }));
  await run.answer(asked, 'yes');
  expect([(await run.asked(asked)).question, paid(shop)]).toEqual([
    expect.stringContaining('no longer the approved'),
    0,
  ]);
});
