/** `npm run bench:jobs`: workers with many jobs, each figure beside a lone job's in the same run. */

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { msToTs } from '@temporalio/common';
import { connect } from 'countersign/client';
import { ClientContext } from '../../client/temporal/context.js';
import { freePort } from '../../worker/ports.js';
import { ensureSearchAttributes } from '../../worker/serving/search-attributes.js';
import { median, rounded, startSide, stockServer, tunedServer, withSpread } from './sides/harness.js';
import { jobNamed } from './sides/many-jobs.mjs';

const { values: options } = parseArgs({
  options: {
    json: { type: 'boolean' },
    runs: { type: 'string', default: '30' },
    // Lower it to see that refusals are counted.
    'poll-limit': { type: 'string' },
  },
});
const LONE = { count: 1 };
const OWN = { count: 60 };
const SHARED = { count: 200, queue: 'shop' };
const WORKERS = 3;
const STARTS = 5;
/** For a worker to open its polls, and for the server to load their queues. */
const SETTLE_MS = 2000;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const inTurn = (sides, pass) => (pass % 2 ? sides.toReversed() : sides);

/** Each side has a namespace, since the limit on polls is a namespace's. */
async function sideOn({ address }, jobs) {
  const namespace = randomUUID();
  const client = await connect({ address, namespace });
  const { connection, workflowService } = client.temporal;
  await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: msToTs('1 day') });
  while (!(await workflowService.countWorkflowExecutions({ namespace }).catch(() => false))) await sleep(200);
  await ensureSearchAttributes(connection, namespace);
  return { ...jobs, client, startWorker: () => startSide('./many-jobs.mjs', { ...jobs, address, namespace }) };
}

async function timeRun({ client, count, queue }, turn) {
  // A stride that reaches early and late jobs alike.
  const job = jobNamed((count - 1 + turn * 7) % count, queue);
  const startedAt = performance.now();
  const { status } = await (await client.start(job, { orderId: randomUUID(), amount: 150 })).result();
  assert.equal(status, 'completed');
  return performance.now() - startedAt;
}

/** Each of these runs is its job's first, where the lone job's follow each other. */
async function latencyOf(server, jobs) {
  const sides = [await sideOn(server, LONE), await sideOn(server, jobs)];
  const workers = await Promise.all(sides.flatMap((side) => times(WORKERS, side.startWorker)));
  await sleep(SETTLE_MS);
  const context = new ClientContext(sides[1].client.temporal);
  const queues = await Promise.all(times(jobs.count, (index) => context.queueOf(`refund_${index}`)));
  const tookMs = new Map(sides.map((side) => [side, []]));
  const warmUp = 10;
  for (let turn = 0; turn < warmUp + Number(options.runs); turn++)
    for (const side of inTurn(sides, turn)) tookMs.get(side).push(await timeRun(side, turn));
  for (const { stop } of workers) stop();
  await Promise.all(sides.map(({ client }) => client.close()));
  const [lone, many] = sides.map((side) => tookMs.get(side).slice(warmUp));
  console.error(`ms a run: ${withSpread(lone)} with 1 job, ${withSpread(many)} with ${jobs.count}`);
  return { latency: rounded(median(many) / median(lone)), unserved: queues.filter((queue) => !queue).length };
}

/** From the launch of a worker's process until it serves, and its resident memory then. */
async function startsOf(server) {
  const sides = [await sideOn(server, LONE), await sideOn(server, OWN), await sideOn(server, SHARED)];
  const figures = new Map(sides.map((side) => [side, { ms: [], megabytes: [] }]));
  for (let pass = 0; pass < STARTS; pass++) {
    for (const side of inTurn(sides, pass)) {
      const startedAt = performance.now();
      const worker = await side.startWorker();
      figures.get(side).ms.push(performance.now() - startedAt);
      await sleep(SETTLE_MS);
      figures.get(side).megabytes.push((await worker.time(0, 1)).residentBytes / 1e6);
      worker.stop();
    }
  }
  await Promise.all(sides.map(({ client }) => client.close()));
  for (const [{ count }, { ms, megabytes }] of figures)
    console.error(`${count} jobs: ms to start ${withSpread(ms)}, MB ${withSpread(megabytes)}`);
  const [lone, own, shared] = figures.values();
  const ratio = (side, unit) => rounded(median(side[unit].map((value, pass) => value / lone[unit][pass])));
  return {
    ...{ ownStart: ratio(own, 'ms'), ownMemory: ratio(own, 'megabytes') },
    ...{ sharedStart: ratio(shared, 'ms'), sharedMemory: ratio(shared, 'megabytes') },
  };
}

/** By the server's own count. */
async function refusedPolls(metricsPort) {
  const lines = (await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()).split('\n');
  assert(lines.some((line) => line.includes('operation="PollWorkflowTaskQueue"')));
  const refusals = lines.filter((line) => /^\w*service_errors_resource_exhausted\w*\{.*operation="Poll/.test(line));
  return refusals.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

const metricsPort = await freePort(0, 'metrics');
const limit = options['poll-limit'] ? [`--dynamic-config-value=frontend.namespaceCount=${options['poll-limit']}`] : [];
const stock = await stockServer(`--metrics-port=${metricsPort}`, ...limit);
const onStock = await latencyOf(stock, OWN);
const refused = await refusedPolls(metricsPort);
stock.stop();
const tuned = await tunedServer();
const [own, shared] = [await latencyOf(tuned, OWN), await latencyOf(tuned, SHARED)];
const figures = {
  refusedPolls: refused,
  unservedJobs: onStock.unserved + own.unserved + shared.unserved,
  ...{ ownLatencyOnStock: onStock.latency, ownLatency: own.latency, sharedLatency: shared.latency },
  ...(await startsOf(tuned)),
};
await tuned.stop();
if (options.json) console.log(JSON.stringify(figures));
else console.table(figures);
