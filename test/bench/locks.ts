/** `npm run bench:locks -- [limit] [queue] [bytes]`: locks and limits at two sizes, and what a run leaves stored. */

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { guard } from 'countersign';
import { installRuntime, startServer, startWorker } from 'countersign/worker';
import { z } from 'zod';
import { keepersOn } from '../../client/keepers/claims.js';
import { median, newFolder, rounded, startSide, tunedServer } from './sides/harness.js';

installRuntime({ level: 'error' });

const inParallel = (count, concurrency, work) =>
  Readable.from(Array(count).keys()).map(work, { concurrency }).toArray();
const megabytes = () => rounded(process.memoryUsage.rss() / 1e6);

const payment = (name, options) =>
  guard({
    name,
    input: z.object({ id: z.string() }),
    confirm: { ask: () => 'Pay?', approvers: ['lead'], policy: () => 'auto' },
    lock: () => 'balance',
    action: { run: () => 'paid' },
    ...options,
  });

/** Each size has a server of its own. `measure` returns the time that its work took. */
async function atTwoSizes(what, small, measure) {
  const timesMs = [];
  for (const size of [small, 10 * small]) {
    const server = await tunedServer();
    timesMs.push(await measure(server.address, size));
    await server.stop();
  }
  console.log(`${what}: ten times the work takes ${rounded(timesMs[1] / timesMs[0])} times as long, target 12`);
}

/** As runs would spend them, through real keepers, but without the runs. */
async function spendEntries(address, entries) {
  const { client, stop } = await startWorker({ jobs: [payment('limited')], address });
  const keepers = keepersOn(client.temporal);
  const rule = { limit: 'daily', job: 'limited', max: 1e12, perMs: 86_400_000, hasBy: true };
  const began = performance.now();
  await inParallel(entries, 512, async (entry) => {
    const sender = { runId: `limited/${entry}`, sinceMs: Date.now() };
    const spend = { rule, by: `customer ${entry % (entries / 10)}`, amount: 1 };
    assert.equal((await keepers.reserve(sender, spend, { lastsMs: 60_000, regardless: false })).is, 'ok');
    await keepers.giveBack(sender, { locks: [], spends: [spend] }, 'spent');
  });
  const tookMs = performance.now() - began;
  const { totals } = await client.limits();
  assert.deepEqual([totals.length, totals.every(({ total }) => total === 10)], [entries / 10, true]);
  console.error(`${entries} entries for ${entries / 10} values: ${rounded(tookMs / 1000)} s, ${megabytes()} MB`);
  await stop();
  return tookMs;
}

/** The first action holds the lock until all the other runs wait behind it. */
async function drainQueue(address, runs) {
  const opening = new EventTarget();
  const actedAtMs = [];
  const run = async ({ draft }) => {
    if (draft.id === 'first') await once(opening, 'open');
    actedAtMs.push(performance.now());
  };
  const job = payment('queued', { action: { run, timeout: '1 hour' } });
  const { client, stop } = await startWorker({ jobs: [job], address });
  const untilWaiting = async (count) => {
    while ((await client.limits()).locks[0]?.waiting !== count) await sleep(200);
  };
  await client.start(job, { id: 'first' });
  await untilWaiting(0);
  const started = await inParallel(runs, 16, () => client.start(job, { id: randomUUID() }));
  await untilWaiting(runs);
  await sleep(2000);
  opening.dispatchEvent(new Event('open'));
  while (actedAtMs.length <= runs) await sleep(200);
  await inParallel(runs, 16, async (index) => assert.equal((await started[index].result()).status, 'completed'));
  const gapsMs = actedAtMs.slice(1).map((atMs, index) => atMs - actedAtMs[index]);
  console.error(`${runs} behind one lock: ${rounded(median(gapsMs))} ms from action to action, ${megabytes()} MB`);
  await stop();
  return actedAtMs.at(-1) - actedAtMs[0];
}

/** After a clean stop, the database is one file. */
async function bytesAfter(directory, runs, module, settings) {
  const server = await startServer({ directory, port: 0, uiPort: false });
  const side = await startSide(module, { address: server.address, ...settings });
  await side.time(runs, 32);
  await sleep(5000);
  side.stop();
  await server.stop();
  return (await stat(join(directory, 'temporal', 'temporal.db'))).size;
}

const PARTS = {
  limit: () => atTwoSizes('A limit', 10_000, spendEntries),
  queue: () => atTwoSizes('A queue for one lock', 100, drainQueue),
  async bytes() {
    for (const [what, ...side] of [
      ['quick tasks', './countersign.mjs', { quick: true }],
      ['ordinary tasks', './countersign.mjs', { quick: false }],
      ['a guard', './guard.mjs', { amount: 120 }],
    ]) {
      const directory = newFolder();
      const before = await bytesAfter(directory, 32, ...side);
      const perRun = ((await bytesAfter(directory, 200, ...side)) - before) / 200;
      console.log(`A run with ${what} leaves ${rounded(perRun / 1000)} KB, the keepers' share included`);
    }
  },
};

for (const part of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  assert(Object.hasOwn(PARTS, part), `The parts are: ${Object.keys(PARTS).join(', ')}.`);
  await PARTS[part]();
}
process.exit();
