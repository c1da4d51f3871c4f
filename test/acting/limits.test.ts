import { ActionRefused } from 'countersign';
import { expect, test } from 'vitest';
import { keeperOfTotal } from '../../workflows/core/protocol/keeper.js';
import { AUTO, atRest, newShop, serve, statusesOf, ticketJob } from './shop.js';

const daily = (more = {}) => ({ daily: { amount: ({ draft }) => draft.amount, max: 1000, per: '1 day', ...more } });
const capped = (shop, limits, more = {}) => ticketJob(shop, { confirm: AUTO, lock: false, limits, ...more });
const totalsOf = async (client, shop) => (await client.limits()).totals.filter(({ limit }) => limit.includes(shop.id));

test('five payments of 400 on two workers never pass a cap of 1,000, and the case says when there is room', async () => {
  const shop = newShop(1e6);
  const [{ ticket, client }] = await Promise.all([1, 2].map(() => serve(capped(shop, daily()))));
  const runs = await Promise.all([1, 2, 3, 4, 5].map(() => ticket(400)));
  expect(await statusesOf(runs)).toEqual(['completed', 'completed', 'needs_human', 'needs_human', 'needs_human']);
  expect(shop.ledger).toHaveLength(2);
  expect(await totalsOf(client, shop)).toMatchObject([{ limit: `${shop.id}/daily`, total: 800, max: 1000 }]);

  const round = (await atRest(await ticket(201))).rounds.at(-1);
  const [{ code, message }] = round.problems;
  const hoursToRoom = (Date.parse(/room from (\S+),/.exec(message)[1]) - Date.now()) / 3_600_000;
  expect([code, round.stopped, Math.round(hoursToRoom)]).toEqual(['over_limit', true, 24]);
  expect((await (await ticket(1001)).asked()).question).toContain('never be room');
  expect((await atRest(await ticket(200))).status).toBe('completed');
});

test('each value of by has a total, however it is typed, and without amount a limit counts runs', async () => {
  const shop = newShop();
  const { ticket } = await serve(capped(shop, { often: { max: 1, per: '1 hour', by: ({ draft }) => draft.order } }));
  const statuses = [];
  for (const order of ['Straße', ' STRASSE ', 'other'])
    statuses.push((await atRest(await ticket(5, { order }))).status);
  expect(statuses).toEqual(['completed', 'needs_human', 'completed']);
});

test('an unknown outcome counts as spent, and what certainly did not happen does not', async () => {
  const shop = newShop(1e6);
  const run = ({ draft }) =>
    Promise.reject(draft.order === 'refused' ? new ActionRefused('Closed.') : new Error('Reset.'));
  const { ticket, client } = await serve(capped(shop, daily(), { action: { run } }));
  expect((await atRest(await ticket(900, { order: 'refused' }))).status).toBe('action_failed');
  const unknown = await ticket(900);
  const request = await unknown.asked();
  expect(request).toMatchObject({ kind: 'outcome', allowed: ['done', 'not_done', 'comment'] });
  expect((await atRest(await ticket(200))).status).toBe('needs_human');
  await unknown.answer(request, 'not_done');
  await unknown.ended();
  expect(await totalsOf(client, shop)).toEqual([]);
});

test('past a limit on automatic runs, people are asked, and what they approve is not counted', async () => {
  const shop = newShop(1e6);
  const { ticket, client } = await serve(capped(shop, daily({ max: 50, only: 'auto' })));
  expect(await statusesOf([await ticket(20), await ticket(20)])).toEqual(['completed', 'completed']);
  const third = await ticket(20);
  expect(await third.asked()).toMatchObject({ kind: 'confirmation', reason: expect.stringContaining('40 is spent') });
  await third.approve();
  await third.ended();
  expect([shop.ledger.length, (await totalsOf(client, shop))[0].total]).toEqual([3, 40]);
});

test('jobs share a limit by name, and two definitions of it are refused in one worker and across workers', async () => {
  const shop = newShop(1e6);
  const define = (suffix, max) => capped(shop, daily({ name: shop.id, max }), { name: shop.id + suffix });
  const [one, two] = [define('a', 1000), define('b', 1000)];
  const { ticket, deploy } = await serve([one, two]);
  await (await ticket(600)).ended();
  expect((await (await ticket(600, { job: two })).asked()).question).toContain('600 is spent');
  await expect(serve([one, define('b', 5000)])).rejects.toThrow('differently');

  await deploy([define('a', 2000), define('b', 2000)]);
  expect((await atRest(await ticket(600))).status).toBe('completed');
  const stranger = await serve(define('c', 5000));
  expect((await atRest(await stranger.ticket(1))).rounds.at(-1).problems).toMatchObject([{ code: 'limit_conflict' }]);
  expect(shop.ledger).toHaveLength(2);
});

test('a keeper that is terminated forgets nothing', async () => {
  const shop = newShop(1e6);
  const { ticket, client } = await serve(capped(shop, daily()));
  await (await ticket(600)).ended();
  await client.temporal.workflow.getHandle(keeperOfTotal(`${shop.id}/daily`)).terminate();
  expect((await (await ticket(600)).asked()).question).toContain('600 is spent');
});

test.each([-1, Number.NaN, '5', undefined])('an amount of %s makes a case, and nothing acts', async (amount) => {
  const shop = newShop();
  const { ticket } = await serve(capped(shop, daily({ amount: () => amount })));
  expect((await (await ticket(1)).asked()).question).toContain('Its amount must be a number of 0 or more');
  expect(shop.ledger).toEqual([]);
});
