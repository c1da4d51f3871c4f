import { expect, test, vi } from 'vitest';
import { codec } from '../../examples/encryption/codec.js';
import { KEEPERS, keeperOfLock } from '../../workflows/core/protocol/keeper.js';
import { gate, openRequest } from '../support/refunds.js';
import { placeApart } from '../support/server.js';
import { AUTO, atRest, newShop, serve, statusesOf, ticketJob } from './shop.js';

vi.hoisted(() => vi.stubEnv('PAYLOAD_KEY', Buffer.alloc(32, 7).toString('base64')));

const byOrder =
  (shop) =>
  ({ draft }) =>
    `${shop.id}:${draft.order}`;
const isWaiting = ({ status }) => status === 'waiting_for_lock';
const locksOf = async (client, shop) => (await client.limits()).locks.filter(({ lock }) => lock.includes(shop.id));

/** An action that is held, once it has begun, until the test lets it pay. */
function heldPayment(shop) {
  const [begun, letGo] = [gate(), gate()];
  const run = async (call) => {
    begun.open();
    await letGo.opened;
    shop.pay(call);
  };
  return { run, begun: begun.opened, finish: letGo.open };
}

const losesReplyOf = (shop, amount) => (call) => {
  shop.pay(call);
  if (call.draft.amount === amount) throw new Error('Reset.');
};

test('by default, two tickets for one order that are approved together refund it once', async () => {
  const shop = newShop();
  const payment = heldPayment(shop);
  const { ticket } = await serve(ticketJob(shop, { action: { run: payment.run } }));
  const [first, second] = [await ticket(120), await ticket(120)];
  const asked = await second.asked();
  await first.approve();
  await payment.begun;
  await second.answer(asked, 'yes');
  expect((await second.until(isWaiting)).waitingFor).toEqual({ lock: `job/${shop.id}`, runId: first.runId });
  payment.finish();
  expect(await second.asked(asked)).toMatchObject({ kind: 'case', reason: expect.stringContaining('left is now 0') });
  expect(shop.ledger).toHaveLength(1);
});

test('a named lock is shared by jobs however it is typed, and leaves other orders free', async () => {
  const shop = newShop();
  const payment = heldPayment(shop);
  const slow = ticketJob(shop, { confirm: AUTO, lock: () => `${shop.id}:Café`, action: { run: payment.run } });
  const lock = ({ draft }) => ` ${shop.id.toUpperCase()}:${draft.order}\n`;
  const other = ticketJob(shop, { name: `${shop.id}_other`, confirm: AUTO, lock });
  const { ticket, client } = await serve([slow, other]);
  const holder = await ticket(1);
  await payment.begun;
  const behind = await ticket(2, { job: other, order: 'CAFE\u0301' });
  await behind.until(isWaiting);
  await (await ticket(3, { job: other, order: 'B' })).ended();
  await expect
    .poll(() => locksOf(client, shop))
    .toMatchObject([{ lock: `${shop.id}:café`, runId: holder.runId, waiting: 1 }]);
  payment.finish();
  await behind.ended();
  expect(shop.ledger.map(({ amount }) => amount)).toEqual([3, 1, 2]);
});

test('with lock: false, runs act side by side', async () => {
  const shop = newShop();
  const both = gate();
  let acting = 0;
  const run = () => (++acting === 2 ? both.open() : both.opened);
  const { ticket } = await serve(ticketJob(shop, { confirm: AUTO, lock: false, action: { run } }));
  expect(await statusesOf([await ticket(1), await ticket(1)])).toEqual(['completed', 'completed']);
});

test('runs that name several locks in opposite orders all finish, and never share one', async () => {
  const shop = newShop();
  const held = new Set();
  const run = async ({ draft }) => {
    const names = [...draft.order];
    shop.ledger.push({ clash: names.some((name) => held.has(name)) });
    for (const name of names) held.add(name);
    await new Promise(setImmediate);
    for (const name of names) held.delete(name);
  };
  const lock = ({ draft }) => [...draft.order].map((name) => `${name}${shop.id}`);
  const { ticket } = await serve(ticketJob(shop, { confirm: AUTO, lock, action: { run } }));
  const runs = await Promise.all(
    ['ab', 'ba', 'bc', 'cb', 'ca', 'ac', 'cba', 'abc'].map((order) => ticket(1, { order })),
  );
  expect(await statusesOf(runs)).toEqual(Array(8).fill('completed'));
  expect(shop.ledger).toEqual(Array(8).fill({ clash: false }));
});

test.each(['done', 'not_done', 'release'])(
  'an unknown outcome keeps its lock until it is answered with %s',
  async (answer) => {
    const shop = newShop();
    const { ticket } = await serve(ticketJob(shop, { confirm: AUTO, action: { run: losesReplyOf(shop, 1) } }));
    const unknown = await ticket(1);
    const request = await unknown.asked();
    const behind = [await ticket(2), await ticket(3)];
    await Promise.all(behind.map((run) => run.until(isWaiting)));
    expect(openRequest(await unknown.get()).waitingRuns).toBe(2);
    expect(await unknown.answer(request, answer, 'stranger')).toMatchObject({ reason: 'not_an_approver' });
    expect(shop.ledger).toHaveLength(1);

    expect(await unknown.answer(request, answer)).toMatchObject({ status: 'counted' });
    expect(await statusesOf(behind)).toEqual(['completed', 'completed']);
    if (answer !== 'release') return;
    expect(await unknown.get()).toMatchObject({ status: 'action_unknown', claim: { releasedBy: 'lead' } });
    expect(await unknown.answer(request, 'release')).toMatchObject({ reason: 'not_allowed' });
    await unknown.answer(request, 'done');
    expect((await unknown.ended()).status).toBe('completed');
  },
);

test('a holder that is terminated in mid-action keeps its lock until a person releases it', async () => {
  const shop = newShop();
  const [begun, over] = [gate(), gate()];
  const run = (call) =>
    call.draft.amount === 1
      ? over.opened.then(() => Promise.reject(new Error('Reset.')), begun.open())
      : shop.pay(call);
  const { ticket, client } = await serve(ticketJob(shop, { confirm: AUTO, action: { run } }));
  const holder = await ticket(1);
  await begun.opened;
  await holder.handle.terminate();
  const behind = await ticket(2);
  await behind.until(isWaiting);
  over.open();

  const keeper = client.temporal.workflow.getHandle(keeperOfLock(`job/${shop.id}`));
  const confirmations = async () =>
    (await keeper.query(KEEPERS.books)).claimants.find(([runId]) => runId === holder.runId)[1].confirmedMs;
  const before = await confirmations();
  await expect.poll(confirmations, { timeout: 60_000 }).toBeGreaterThan(before);
  expect(shop.ledger).toEqual([]);
  await holder.answer(await holder.asked(), 'release');
  expect((await behind.ended()).status).toBe('completed');
});

test('runs that are terminated in their reads or in the queue, or cancelled there, block nobody and never act', async () => {
  const shop = newShop();
  const [reading, released] = [gate(), gate()];
  let reads = 0;
  const read = ({ amount }) => (amount === 1 && ++reads === 2 ? released.opened.then(() => 120, reading.open()) : 120);
  const { ticket, client } = await serve(ticketJob(shop, { confirm: AUTO, balance: { read } }));
  const holder = await ticket(1);
  await reading.opened;
  const queue = [];
  for (const amount of [2, 3, 4]) {
    queue.push(await ticket(amount));
    await queue.at(-1).until(isWaiting);
  }
  await queue[0].handle.terminate();
  expect(await client.cancel(queue[1].runId)).toMatchObject({ status: 'cancelled' });
  await holder.handle.terminate();
  await queue[2].ended();
  released.open();
  expect(await holder.get()).toMatchObject({ status: 'terminated', action: undefined });
  await expect.poll(() => locksOf(client, shop)).toEqual([]);
  expect(shop.ledger).toEqual([{ order: 'A', amount: 4 }]);
});

test('a run that waits for a lock past the deadline of cases becomes one, and leaves the queue', async () => {
  const shop = newShop();
  const options = {
    confirm: { ...AUTO, maxAttempts: 1 },
    cases: { deadline: '3 seconds' },
    action: { run: losesReplyOf(shop, 1) },
  };
  const { ticket, client } = await serve(ticketJob(shop, options));
  const unknown = await ticket(1);
  await unknown.asked();
  const { requests } = await (await ticket(2)).until(({ requests }) => requests.length > 0);
  expect(requests[0]).toMatchObject({
    kind: 'case',
    question: expect.stringContaining(`${unknown.runId} still holds`),
  });
  expect(await locksOf(client, shop)).toMatchObject([{ waiting: 0 }]);
});

test.each([[undefined], [''], [[]], [['x'.repeat(201)]]])(
  'a lock function that gives %j makes a case, and nothing acts',
  async (named) => {
    const shop = newShop();
    const { ticket } = await serve(ticketJob(shop, { confirm: AUTO, lock: () => named }));
    expect((await (await ticket(1)).asked()).question).toMatch(/^The job's lock failed/);
    expect(shop.ledger).toEqual([]);
  },
);

test("with a codec, a keeper never sees a lock's name, and people still do", async () => {
  const shop = newShop();
  const options = { confirm: AUTO, lock: byOrder(shop), action: { run: losesReplyOf(shop, 1) } };
  const { ticket, client } = await serve(ticketJob(shop, options), { ...(await placeApart()), codec });
  await atRest(await ticket(1, { order: 'private' }));
  expect(await locksOf(client, shop)).toMatchObject([{ lock: `${shop.id}:private` }]);
  const books = await client.temporal.workflow.getHandle(keeperOfLock(shop.id)).query(KEEPERS.books);
  expect(JSON.stringify(books)).toContain(`${shop.id}/T-1`);
  expect(JSON.stringify(books)).not.toContain('private');
});
