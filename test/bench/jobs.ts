/** `npm run bench:jobs [stock] [own] [shared] [starts]`: workers with many jobs, each figure beside a lone job's in the same run. */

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

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: 'boolean' },
    passes: { type: 'string', default: '5' },
    // Lower it to see that refusals are counted.
    'poll-limit': { type: 'string' },
  },
});
const LONE = { count: 1 };
const OWN = { count: 60 };
const SHARED = { count: 200, queue: 'shop' };
const WORKERS = 3;
const RUNS_A_PASS = 7;
/** For a worker to open its polls, or to send what it has learned. */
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
  // A stride that reaches early and late jobs alike. So a run is its job's first, where the lone job's follow each other.
  const job = jobNamed((count - 1 + turn * 7) % count, queue);
  const startedAt = performance.now();
  const { status } = await (await client.start(job, { orderId: randomUUID(), amount: 150 })).result();
  assert.equal(status, 'completed');
  return performance.now() - startedAt;
}

/** The sides take turns, and one's workers are paused during the other's, so that what idle jobs cost counts against them. */
async function latencyOf(server, jobs) {
  const sides = [await sideOn(server, LONE), await sideOn(server, jobs)];
  for (const side of sides)
    Object.assign(side, { workers: await Promise.all(times(WORKERS, side.startWorker)), runs: 0, medians: [] });
  const context = new ClientContext(sides[1].client.temporal);
  let queues = [];
  // The first pass warms both up.
  for (let pass = 0; pass <= Number(options.passes); pass++) {
    for (const side of inTurn(sides, pass)) {
      for (const other of sides) for (const { signal } of other.workers) signal(other === side ? 'SIGCONT' : 'SIGSTOP');
      await sleep(SETTLE_MS);
      const tookMs = [];
      while (tookMs.length < RUNS_A_PASS) tookMs.push(await timeRun(side, side.runs++));
      if (pass > 0) side.medians.push(median(tookMs));
      // Not sooner, since a new server needs seconds to load so many queues.
      else if (side === sides[1])
        queues = await Promise.all(times(jobs.count, (index) => context.queueOf(`refund_${index}`)));
      await sleep(SETTLE_MS);
    }
  }
  for (const { stop } of sides.flatMap(({ workers }) => workers)) stop();
  await Promise.all(sides.map(({ client }) => client.close()));
  const [lone, many] = sides.map(({ medians }) => medians);
  const ratios = many.map((ms, pass) => ms / lone[pass]);
  console.error(
    `ms a run: ${withSpread(lone)} with 1 job, ${withSpread(many)} with ${jobs.count}: ${withSpread(ratios)}`,
  );
  return { latency: rounded(median(ratios)), unserved: queues.filter((queue) => !queue).length };
}

/** From the launch of a worker's process until it serves, and its resident memory then. */
async function startsOf(server) {
  const sides = [await sideOn(server, LONE), await sideOn(server, OWN), await sideOn(server, SHARED)];
  const figures = new Map(sides.map((side) => [side, { ms: [], megabytes: [] }]));
  for (let pass = 0; pass < Number(options.passes); pass++) {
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

async function onTuned(measure) {
  const server = await tunedServer();
  return measure(server).finally(() => server.stop());
}

const PARTS = {
  async stock() {
    const metricsPort = await freePort(0, 'metrics');
    const limit = options['poll-limit']
      ? [`--dynamic-config-value=frontend.namespaceCount=${options['poll-limit']}`]
      : [];
    const server = await stockServer(`--metrics-port=${metricsPort}`, ...limit);
    return { ...(await latencyOf(server, OWN)), refusedPolls: await refusedPolls(metricsPort).finally(server.stop) };
  },
  own: () => onTuned((server) => latencyOf(server, OWN)),
  shared: () => onTuned((server) => latencyOf(server, SHARED)),
  starts: () => onTuned(startsOf),
};

const figures = {};
for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  assert(part in PARTS, `The parts are ${Object.keys(PARTS).join(', ')}.`);
  figures[part] = await PARTS[part]();
}
if (options.json) console.log(JSON.stringify(figures));
else console.table(figures);
