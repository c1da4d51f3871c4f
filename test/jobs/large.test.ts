/** Reviews that come near Temporal's limits on messages and histories. */

import { source, task } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Draft, gate, Input } from '../support/refunds.js';
import { served } from '../support/served.js';

const LARGE = 'x'.repeat(250_000);

/** A job with `count` sources, all of which its draft needs. */
function wide(count, options, { first = {}, ...job } = {}) {
  const input = job.input ?? Input;
  const one = (name) => [name, source({ name, input, output: z.string(), needs: first, ...options })];
  const needs = Object.fromEntries(Array.from({ length: count }, (_, index) => one(`source${index}`)));
  const agents = { write: ({ amount }) => ({ amount }) };
  const draft = task({ name: 'draft', input, output: Draft, needs, agents });
  return served({ steps: { ...first, ...needs, draft }, review: { checks: { never: () => false } }, ...job });
}

test.each([5, 20, 100])('twenty quick sources of 250 KB, %i at a time, name the limit', async (concurrency) => {
  const { start } = await wide(20, { quick: true, read: () => LARGE }, { concurrency });
  expect((await (await start()).asked()).question).toContain('over the limit of 1048576');
});

test('210 sources each get a large input, which the history holds once', async () => {
  const input = Input.extend({ text: z.string() });
  const { start, client } = await wide(210, { read: ({ text }) => `${text.length}` }, { input });
  const run = await start({ text: LARGE });
  expect((await run.asked()).kind).toBe('confirmation');
  expect(Object.values((await run.get()).facts)).toEqual(Array(210).fill('250000'));
  const { historySize } = await client.temporal.workflow.getHandle(`review-1:${run.runId}`).describe();
  expect(historySize).toBeLessThan(5 * LARGE.length);
});

test('steps whose needs would fill the history name the limit', async () => {
  const large = (name) => [name, source({ name, input: Input, output: z.string(), read: () => LARGE })];
  const { start } = await wide(70, { read: () => 'small' }, { first: Object.fromEntries(['a', 'b', 'c'].map(large)) });
  expect((await (await start()).asked()).question).toMatch(/bytes of history come to \d+, over the limit of 41943040/);
});

test('a review that was terminated says where to find the reason', async () => {
  const called = gate();
  const read = (_input, { signal }) => new Promise((end) => called.open(signal.addEventListener('abort', end)));
  const { start, client } = await wide(1, { read });
  const run = await start();
  await called.opened;
  await client.temporal.workflow.getHandle(`review-1:${run.runId}`).terminate();
  expect((await run.asked()).question).toContain(`the workflow "review-1:${run.runId}" gives the reason`);
});
