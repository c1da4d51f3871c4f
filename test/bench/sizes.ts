/** `npm run bench:sizes -- [blocks] [plans] [drafts] [waiting] [workers] [recovery] [--waiting 10000]` */

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect } from 'countersign/client';
import { everyItem } from '../../client/lists/paging.js';
import { compare, median, rounded, startSide, tunedServer, withSpread } from './sides/harness.js';
import { refundJob } from './sides/job.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { waiting: { type: 'string', default: '10000' } },
});

const report = (what, value) => console.log(`${what}: ${rounded(value)}`);
const inParallel = (count, concurrency, work) =>
  Readable.from(Array(count).keys()).map(work, { concurrency }).toArray();
const newInput = () => ({ orderId: randomUUID(), amount: 150 });

async function finish(client, job) {
  const { status } = await (await client.start(job, newInput())).result();
  assert.equal(status, 'completed');
}

/** Measures the sides, stops them, and returns each one's median latency. */
async function latencies(definitions, options) {
  const sides = {};
  for (const [name, [module, settings]] of Object.entries(definitions)) sides[name] = await startSide(module, settings);
  const figures = await compare(sides, { passes: 3, ...options });
  for (const side of Object.values(sides)) side.stop();
  return Object.values(figures).map(({ latencyMs }) => median(latencyMs));
}

const ANSWERS = 50;

async function fillWithWaiting(address, client, count) {
  const settings = { name: 'waiting', quick: true };
  const job = refundJob(settings);
  const worker = await startSide('./countersign.mjs', { address, ...settings });
  await worker.time(64, 16);
  const query = `CountersignState = 'confirmation' AND ExecutionStatus = 'Running'`;
  let mostBytes = 0;
  for (let started = 0; started < count; ) {
    const more = Math.min(100, count - started);
    await inParallel(more, 16, () => client.start(job, newInput()));
    started += more;
    while ((await client.temporal.workflow.count(query)).count < started - (started < count ? 50 : 0))
      await sleep(1000);
    mostBytes = Math.max(mostBytes, (await worker.time(0, 0)).residentBytes);
    if (started % 1000 === 0) console.error(`${started} of ${count} runs started`);
  }
  const requests = await Readable.from(everyItem((paging) => client.pending(paging))).toArray();
  /** The turns go evenly from the newest run to the oldest, so that most have left the worker's cache. */
  async function answer(turn) {
    const { runId, id } = requests[Math.floor((turn * count) / ANSWERS)];
    await sleep(200);
    const began = performance.now();
    assert.equal((await client.answer({ runId, requestId: id, answer: 'y', by: 'lead' })).status, 'counted');
    return performance.now() - began;
  }
  return { count, mostBytes, worker, answer };
}

const PARTS = {
  async blocks(address) {
    for (const [flow, quick] of [['loneConfirmation'], ['loneTask', false], ['loneTask', true]]) {
      const name = `${flow}${quick ? ', quick' : ''}`;
      const sides = {
        [name]: ['./blocks.mjs', { address, flow, quick }],
        'by hand': ['./by-hand.mjs', { address, flow }],
      };
      const [ours, byHand] = await latencies(sides, { alone: 31, warmUp: 100 });
      report(`${name}: time over its twin's`, ours / byHand);
    }
  },

  async plans(address) {
    for (const quick of [true, false]) {
      const kind = quick ? 'quick' : 'ordinary';
      const sides = [5, 50, 500].map((steps) => [
        `${steps} ${kind} steps`,
        ['./countersign.mjs', { address, quick, steps }],
      ]);
      const [small, medium, large] = await latencies(Object.fromEntries(sides), { alone: 1, warmUp: 2 });
      report(`${kind}: time of 50 steps over 5`, medium / small);
      report(`${kind}: time of 500 steps over 50`, large / medium);
    }
  },

  async drafts(address) {
    const sides = [1, 100].map((kb) => [
      `${kb} KB`,
      ['./countersign.mjs', { address, quick: true, draftBytes: kb * 1000 }],
    ]);
    const [small, large] = await latencies(Object.fromEntries(sides), { alone: 11, warmUp: 30 });
    report('time of a 100 KB draft over 1 KB', large / small);
  },

  /** Each size has a server and a worker of its own, so that their answers can be timed in turn. */
  async waiting(address, client) {
    const server = await tunedServer();
    const other = await connect({ address: server.address });
    const sizes = [
      await fillWithWaiting(address, client, 100),
      await fillWithWaiting(server.address, other, Number(values.waiting)),
    ];
    const times = [[], []];
    for (let turn = 0; turn < ANSWERS; turn++) {
      for (const [index, { answer }] of sizes.entries()) times[index].push(await answer(turn));
    }
    for (const [index, { count, mostBytes, worker }] of sizes.entries()) {
      console.error(
        `${count} waiting: an answer takes ${withSpread(times[index])} ms; the worker has up to ${rounded(mostBytes / 1e6)} MB`,
      );
      worker.stop();
    }
    report(`time of an answer with ${values.waiting} waiting over 100`, median(times[1]) / median(times[0]));
    await other.close();
    await server.stop();
  },

  async workers(address, client) {
    const settings = { name: 'slow', quick: true, agentMs: 1000, auto: true };
    const job = refundJob(settings);
    const workers = [];
    const perSecond = [];
    for (const count of [1, 2, 4]) {
      while (workers.length < count)
        workers.push(await startSide('./countersign.mjs', { address, slots: 4, ...settings }));
      await inParallel(4 * count, 4 * count, () => finish(client, job));
      const began = performance.now();
      await inParallel(60 * count, 12 * count, () => finish(client, job));
      perSecond.push((60_000 * count) / (performance.now() - began));
      report(
        `${count} workers (${rounded(perSecond.at(-1))} runs/s): throughput over one worker's`,
        perSecond.at(-1) / perSecond[0],
      );
    }
    for (const worker of workers) worker.stop();
  },

  /** The runs are caught at every stage. The slowest one has finished by the time that is reported. */
  async recovery(address, client) {
    const settings = { name: 'recovering', quick: false, agentMs: 200, auto: true };
    const job = refundJob(settings);
    const doomed = await startSide('./countersign.mjs', { address, ...settings });
    const runs = [];
    for (; runs.length < 20; await sleep(50)) runs.push(finish(client, job));
    doomed.stop();
    const began = performance.now();
    const heir = await startSide('./countersign.mjs', { address, ...settings });
    await Promise.all(runs);
    report(
      "seconds from another worker's launch until all of a killed worker's runs have finished",
      (performance.now() - began) / 1000,
    );
    heir.stop();
  },
};

for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  assert(Object.hasOwn(PARTS, part), `The parts are: ${Object.keys(PARTS).join(', ')}.`);
  const server = await tunedServer();
  const client = await connect({ address: server.address });
  await PARTS[part](server.address, client);
  await client.close();
  await server.stop();
}
process.exit();
