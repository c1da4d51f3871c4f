/** A worker runs ahead through quick steps. Wherever it stops, the run must be what it would have been without that. */

import { setTimeout as sleep } from 'node:timers/promises';
import { source, task } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Draft, gate, Input, paid } from '../support/refunds.js';
import { served } from '../support/served.js';

const Order = z.object({ paid: z.int(), shipped: z.boolean() });
const capped = ({ amount }, { order, problems }) => ({ amount: problems.length > 0 ? order.paid : amount });

/** The refund with a chain of `links` between its order and its draft. `calls` counts each step's calls. */
async function chained({ quick, links = [], write = capped, ...options }) {
  const calls = {};
  const counted = (name, work) => ({
    name,
    input: Input,
    quick: quick.includes(name),
    backoff: 1,
    run(input, context) {
      calls[name] = (calls[name] ?? 0) + 1;
      return work(input, context, calls[name]);
    },
  });
  const sourceOf = ({ run, ...rest }, more) => source({ ...rest, read: run, ...more });
  const serving = await served((world) => {
    const order = sourceOf(
      counted('order', () => world.order),
      { output: Order },
    );
    const steps = { order };
    for (const [index, read] of links.entries()) {
      const needs = { earlier: Object.values(steps).at(-1) };
      steps[`link${index}`] = sourceOf(counted(`link${index}`, read), { output: z.string(), needs });
    }
    const { run, ...rest } = counted('draft', write);
    const draft = task({ ...rest, output: Draft, needs: steps, agents: { writer: run } });
    return { steps: { ...steps, draft }, ...options };
  });
  return { ...serving, calls };
}

const outline = ({ rounds }) =>
  rounds.map(({ tasks, problems }) => [
    ...tasks.map(({ task, attempts }) => `${task}: ${attempts.map(({ result }) => result).join(' ')}`),
    ...problems.map(({ code }) => code),
  ]);

test.each([[[]], [['order']], [['link0']], [['draft']], [['order', 'draft']], [['order', 'link0', 'draft']]])(
  'a retry and a second round make the same calls and the same record, with these steps quick: %j',
  async (quick) => {
    const write = (input, context, call) => (call === 2 ? Promise.reject(new Error('Busy.')) : capped(input, context));
    const { start, calls, world } = await chained({ quick, links: [() => 'rule'], write });
    const run = await start({ amount: 5000 });
    await run.approve();
    expect(outline(await run.result())).toEqual([
      ['order: success', 'link0: success', 'draft: success', 'too_much'],
      ['draft: error success'],
    ]);
    expect([calls, paid(world)]).toEqual([{ order: 2, link0: 2, draft: 3 }, [1000]]);
  },
);

test('an agent that changes what it was given changes no fact', async () => {
  const write = ({ amount }, { order }) => {
    order.paid = amount;
    return { amount };
  };
  const { start } = await chained({ quick: ['order', 'draft'], write });
  const run = await start({ amount: 5000 });
  expect((await run.asked()).kind).toBe('case');
  const { facts, rounds } = await run.get();
  expect([facts.order.paid, rounds.at(-1).problems]).toMatchObject([1000, [{ code: 'too_much' }]]);
});

test('an approval lapses when a quick source has changed', async () => {
  const { start, world } = await chained({ quick: ['order', 'draft'] });
  const run = await start();
  const request = await run.asked();
  world.order = { paid: 50, shipped: false };
  await run.answer(request, 'yes');
  expect(await run.asked(request)).toMatchObject({ kind: 'case', reason: expect.stringContaining('paid is now 50') });
  expect(paid(world)).toEqual([]);
});

test('steps that outlast the time for running ahead each run once', async () => {
  const links = Array(3).fill(() => sleep(600, 'slow'));
  const { start, calls } = await chained({ quick: ['order', 'link0', 'link1', 'link2', 'draft'], links });
  expect((await (await start()).asked()).kind).toBe('confirmation');
  expect(calls).toEqual({ order: 1, link0: 1, link1: 1, link2: 1, draft: 1 });
});

test('outputs that pass the limit together make a case that names it', async () => {
  const links = Array(10).fill(() => 'x'.repeat(250_000));
  const { start, calls } = await chained({
    quick: ['order', ...links.map((_, index) => `link${index}`), 'draft'],
    links,
  });
  expect((await (await start()).asked()).question).toMatch(/"link4".*over the limit of 1048576/);
  expect(calls).toEqual({ order: 1, link0: 1, link1: 1, link2: 1, link3: 1, link4: 1 });
});

test('steps that ran beside one that failed later are all in the record', async () => {
  const calls = [];
  const drafted = gate();
  const step = (name, read, needs) =>
    source({
      name,
      input: Input,
      output: z.int(),
      quick: true,
      maxAttempts: 1,
      needs,
      read: () => read(calls.push(name)),
    });
  const doomed = step('doomed', () => drafted.opened.then(() => Promise.reject(new Error('Down.'))));
  const first = step('first', () => 1);
  const second = step('second', () => 2, { first });
  const write = ({ amount }) => {
    drafted.open(calls.push('draft'));
    return { amount };
  };
  const draft = task({ name: 'draft', input: Input, output: Draft, quick: true, needs: { second }, agents: { write } });
  const { start } = await served({
    steps: { doomed, first, second, draft },
    review: { checks: { never: () => false } },
  });
  const run = await start();
  await run.asked();
  const [steps] = outline(await run.get());
  expect(steps.slice(0, 2)).toEqual(['first: success', 'second: success']);
  expect(steps.slice(2).sort()).toEqual(['doomed: error', 'draft: success', 'task_failed']);
  expect(calls).toEqual(['doomed', 'first', 'second', 'draft']);
});

test.each([[[]], [['order', 'draft']]])('each round is planned once, with these steps quick: %j', async (quick) => {
  const asked = [];
  const plan = ({ round, problems }) => {
    asked.push([round, problems.map(({ code }) => code)]);
    problems.length = 0;
    return ['order', 'draft'];
  };
  const { start } = await chained({ quick, plan, write: ({ amount }) => ({ amount }), review: { maxRounds: 2 } });
  const run = await start({ amount: 5000 });
  await run.asked();
  expect(asked).toEqual([
    [1, []],
    [2, ['too_much']],
  ]);
  expect(outline(await run.get())).toEqual([
    ['order: success', 'draft: success', 'too_much'],
    ['draft: success', 'too_much'],
  ]);
});

test('a plan function that fails makes a case that names it', async () => {
  const plan = () => Promise.reject(new Error('No plan today.'));
  const { start, calls } = await chained({ quick: ['order', 'draft'], plan });
  expect([(await (await start()).asked()).question, calls]).toEqual([expect.stringContaining('No plan today.'), {}]);
});

test('a run that is cancelled during a quick step asks nobody', async () => {
  const [called, released] = [gate(), gate()];
  const write = ({ amount }) => {
    called.open();
    return released.opened.then(() => ({ amount }));
  };
  const { start, client, world } = await chained({ quick: ['order', 'draft'], write });
  const run = await start();
  await called.opened;
  await run.handle.cancel();
  await expect.poll(async () => (await client.get(run.runId)).status, { timeout: 30_000 }).toBe('cancelled');
  expect([world.notices, paid(world)]).toEqual([[], []]);
});
