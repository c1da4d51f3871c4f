import { expect, test } from 'vitest';
import { AUTO, newShop, serve, ticketJob } from '../acting/shop.js';
import { placeApart } from '../support/server.js';
import { countersign } from './command.js';

test('limits and show name the holder of a lock and those behind it, and the command that they offer frees it', async () => {
  const shop = newShop();
  const run = (call) => (call.draft.amount === 5 ? Promise.reject(new Error('Reset.')) : shop.pay(call));
  const limits = { daily: { amount: ({ draft }) => draft.amount, max: 100, per: '1 day' } };
  // The command asks every keeper of its namespace, and other tests stop and kill the workers that serve them.
  const place = await placeApart();
  const { ticket, client } = await serve(ticketJob(shop, { confirm: AUTO, limits, action: { run } }), place);
  const env = { TEMPORAL_ADDRESS: place.address, TEMPORAL_NAMESPACE: place.namespace };
  const command = async (...args) => (await countersign(args, { env })).stdout;
  const holder = await ticket(5);
  const { id } = await holder.asked();
  const behind = await ticket(2);
  await behind.until(({ waitingFor }) => waitingFor);
  await expect.poll(async () => (await client.pending({ job: shop.id })).items).toHaveLength(1);

  const [text, json, ofHolder, ofBehind] = await Promise.all([
    command('limits'),
    command('limits', '--json'),
    command('show', holder.runId),
    command('show', behind.runId),
  ]);
  expect(text).toContain(`${shop.id}/daily: 5 of 100 per day`);
  expect(text).toMatch(new RegExp(`job/${shop.id}: held by ${holder.runId} for .*, with 1 run waiting`));
  expect(JSON.parse(json).locks).toContainEqual(expect.objectContaining({ runId: holder.runId, waiting: 1 }));
  expect(ofHolder.replace(/\s+/g, ' ')).toContain('1 run waits behind it.');
  expect(ofBehind).toContain(`${holder.runId}, which holds the lock job/${shop.id}`);
  for (const output of [text, ofHolder]) expect(output).toContain(`countersign answer ${id} release`);

  await command('answer', id, 'release', '--as', 'lead');
  expect((await behind.ended()).status).toBe('completed');
});
