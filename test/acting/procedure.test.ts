import { ActionRefused, source } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { gate } from '../support/refunds.js';
import { AUTO, newShop, serve, Ticket, ticketJob } from './shop.js';

const refused = () => Promise.reject(new ActionRefused('Locked.'));

/** Four actions, of which `mail` cannot be undone. `faults` holds what the next calls of each do in place of their work. */
async function procedure(faults = {}, options = {}) {
  const shop = newShop();
  const [effects, calls] = [[], []];
  const doing = (name) => async (call) => {
    calls.push({ name, ...call });
    await faults[name]?.shift()?.(() => effects.push(name));
    effects.push(name);
    return name.toUpperCase();
  };
  const action = (name) => [
    name,
    { run: doing(name), undo: name === 'mail' ? undefined : doing(`-${name}`), timeout: options.timeout },
  ];
  const actions = Object.fromEntries(['sso', 'repo', 'laptop', 'mail'].map(action));
  const limits = { daily: { max: 10, per: '1 day' } };
  const { ticket, client } = await serve(ticketJob(shop, { confirm: AUTO, actions, limits, steps: options.steps }));
  const start = (more) => ticket(1, { ticket: 'T', ...more });
  const run = await start();
  let request;
  const asked = async () => (request = await run.asked(request));
  const answer = async (decision) =>
    expect(await run.answer(request, decision, 'lead', { note: 'Why.' })).toMatchObject({ status: 'counted' });
  const counted = async () => (await client.limits()).totals.find(({ limit }) => limit.includes(shop.id))?.total ?? 0;
  return { run, start, ticket, shop, effects, calls, asked, answer, counted };
}

const statuses = ({ actions }) => actions.map(({ status }) => status).join(' ');

test("a refused action stops the rest and keeps the lock, shows today's facts, and is retried without the earlier ones", async () => {
  const { run, ticket, effects, calls, asked, answer, shop } = await procedure({
    laptop: [() => refused(shop.ledger.push({ order: 'A', amount: 120 }))],
  });
  expect(await asked()).toMatchObject({
    kind: 'stopped',
    details: { left: 0 },
    reason: expect.stringContaining('Locked.'),
  });
  expect(statuses(await run.get())).toBe('done done not_done pending');
  const behind = await ticket(1, { order: 'B' });
  await behind.until(({ status }) => status === 'waiting_for_lock');
  await answer('retry');
  expect((await run.ended()).status).toBe('completed');
  await behind.ended();
  expect(effects).toEqual(Array(2).fill(['sso', 'repo', 'laptop', 'mail']).flat());
  expect(calls[4].results).toEqual({ sso: 'SSO', repo: 'REPO', laptop: 'LAPTOP' });
  expect(new Set(calls.slice(0, 5).map(({ idempotencyKey }) => idempotencyKey)).size).toBe(4);
});

test('an unknown action is settled first, an undo goes backwards and can itself be unknown, and the key can then restart', async () => {
  const lost = () => Promise.reject(new Error('Reset.'));
  const { run, start, effects, calls, asked, answer, counted } = await procedure({
    laptop: [lost],
    '-sso': [(work) => lost(work())],
  });
  expect(await asked()).toMatchObject({ kind: 'outcome', question: expect.stringContaining('"laptop"') });
  await answer('not_done');
  await asked();
  await answer('undo');
  expect((await asked()).question).toContain('The undo of "sso"');
  expect(await counted()).toBe(1);
  await answer('done');
  const record = await run.ended();
  expect([record.status, statuses(record), effects, await counted()]).toEqual([
    'undone',
    'undone undone not_done pending',
    ['sso', 'repo', '-repo', '-sso'],
    0,
  ]);

  expect((await (await start({ restart: true })).ended()).status).toBe('completed');
  const [before, after] = calls.filter(({ name }) => name === 'sso');
  expect(after.idempotencyKey).not.toBe(before.idempotencyKey);
});

test('a skipped action needs a reason, and what stands counts in full and blocks a restart', async () => {
  const { run, start, asked, answer, counted } = await procedure({ repo: [refused] });
  expect(await run.answer(await asked(), 'skip')).toMatchObject({ reason: 'reason_required' });
  await answer('skip');
  const record = await run.ended();
  expect([record.status, record.reason, await counted()]).toEqual([
    'partly_done',
    'Done: sso, laptop, mail. Not done: repo.',
    1,
  ]);
  await expect(start({ restart: true })).rejects.toThrow('some of its actions stand');
});

test('a late success of an action that was settled as not done withdraws the question, and is never repeated', async () => {
  const landing = gate();
  const { run, effects, asked, answer } = await procedure({ repo: [() => landing.opened] }, { timeout: 2000 });
  await asked();
  await answer('not_done');
  await asked();
  landing.open();
  expect((await asked()).reason).toContain('has since reported: done');
  await answer('retry');
  expect([(await run.ended()).status, effects]).toEqual(['completed', ['sso', 'repo', 'laptop', 'mail']]);
});

test('a run that is terminated between its actions waits for a person, and ends with what stands', async () => {
  const { run, start, asked, answer } = await procedure({ repo: [refused] });
  await asked();
  await run.handle.terminate();
  await expect(start({ restart: true })).rejects.toMatchObject({ code: 'restart_refused' });
  expect((await asked()).kind).toBe('outcome');
  await answer('not_done');
  expect(await run.ended()).toMatchObject({ status: 'partly_done', reason: expect.stringContaining('Done: sso.') });
});

test('a slow action reads as under way', async () => {
  const landing = gate();
  const { run } = await procedure({ repo: [() => landing.opened] });
  await run.until((record) => record.actions && statuses(record) === 'done started pending pending');
  landing.open();
  expect(statuses(await run.ended())).toBe('done done done done');
});

test('with nothing done, no undo is offered, and stopping there is a failed action', async () => {
  const { run, asked, answer, counted } = await procedure({ sso: [refused] });
  const { action, allowed } = await asked();
  expect([action, allowed]).toEqual([{ name: 'sso' }, ['retry', 'skip', 'reject', 'release', 'comment']]);
  await answer('reject');
  expect([(await run.ended()).status, await counted()]).toEqual(['action_failed', 0]);
});

test('large facts do not pile up in the record, however often the actions stop', async () => {
  const padding = source({ name: 'padding', input: Ticket, output: z.string(), read: () => 'x'.repeat(200_000) });
  const { run, asked, answer } = await procedure({ repo: [refused, refused, refused] }, { steps: { padding } });
  for (let stops = 0; stops < 3; stops++) {
    expect((await asked()).details.padding).toHaveLength(200_000);
    await answer('retry');
  }
  expect((await run.ended()).requests.map(({ detailsOmitted }) => detailsOmitted)).toEqual([true, true, undefined]);
});
