/**
 * `npm run bench:guard`: a guarded call that needs nobody, by each way to make one, beside the client's own start and
 * result. The ways take turns, so that a change in the machine's speed hits them alike.
 */

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { Connection } from '@temporalio/client';
import { guard } from 'countersign';
import { connect } from 'countersign/client';
import { startWorker } from 'countersign/worker';
import { z } from 'zod';
import { issueToken } from '../../dist/client/api/tokens.js';
import { readSettings } from '../../dist/client/inbox/settings.js';
import { startInbox } from '../../dist/client/inbox/start-inbox.js';
import { withServer } from '../../examples/support/server.js';
import { readCounts } from './counts.mjs';
import { openWays } from './guard-ways.js';
import { median, rounded } from './sides/harness.js';

const { passes } = readCounts({ passes: 24 });
const CASES = [
  { title: 'A small input', lines: 1, calls: 1, concurrency: 1, passes },
  { title: 'An input of 64 KiB', lines: 1400, calls: 1, concurrency: 1, passes: Math.ceil(passes / 4) },
  { title: 'A small input, 16 at a time', lines: 1, calls: 16, concurrency: 16, passes: Math.ceil(passes / 8) },
];
const SECRET = randomUUID();

const pay = guard({
  name: 'pay',
  input: z.object({
    order: z.string(),
    lines: z.array(z.object({ sku: z.string(), cents: z.int(), shipped: z.boolean() })),
  }),
  confirm: { ask: () => 'Pay?', approvers: ['lead'], policy: () => 'auto' },
  action: { run: () => 'paid' },
});

const inputOf = (length) => ({
  order: randomUUID(),
  lines: Array.from({ length }, (_, line) => ({ sku: `SKU-${line}`, cents: 1999, shipped: true })),
});

let requests = 0;
function counting(options, nextCall) {
  requests++;
  return nextCall(options);
}

/** What one call of a batch cost. The CPU time is this process's: the caller's, the inbox's and the worker's. */
async function measure(way, { lines, calls, concurrency }) {
  const inputs = Array.from({ length: calls }, () => inputOf(lines));
  const [startMs, cpu, sent] = [performance.now(), process.cpuUsage(), requests];
  const statuses = await Readable.from(inputs).map(way, { concurrency }).toArray();
  const [ms, { user, system }] = [performance.now() - startMs, process.cpuUsage(cpu)];
  assert.deepEqual(statuses, Array(calls).fill('done'));
  return { ms: ms / calls, cpuMs: (user + system) / 1000 / calls, requests: (requests - sent) / calls };
}

async function compareWays(ways, { title, passes, ...batch }) {
  const names = Object.keys(ways);
  const turns = [];
  // The first pass warms them up.
  for (let pass = 0; pass <= passes; pass++) {
    const turn = {};
    for (const name of pass % 2 ? names : names.toReversed()) turn[name] = await measure(ways[name], batch);
    if (pass > 0) turns.push(turn);
  }
  const typical = (read) => rounded(median(turns.map(read)));
  const rowOf = (name) => ({
    ms: typical((turn) => turn[name].ms),
    '× client': typical((turn) => turn[name].ms / turn.client.ms),
    '× client, by name': typical((turn) => turn[name].ms / turn['client, by name'].ms),
    'CPU ms': typical((turn) => turn[name].cpuMs),
    'calls to Temporal': typical((turn) => turn[name].requests),
  });
  console.log(title);
  console.table(Object.fromEntries(names.map((name) => [name, rowOf(name)])));
}

await withServer(async ({ address }) => {
  const worker = await startWorker({ jobs: [pay], address, namespace: 'default' });
  const connection = await Connection.connect({ address, interceptors: [counting] });
  const client = await connect({ connection, namespace: 'default' });
  const settings = readSettings({ COUNTERSIGN_INBOX_SECRET: SECRET }, { port: 0, as: ['lead@example.com'] });
  const inbox = await startInbox({ client, settings, report: console.error });
  const grant = { agent: 'bot', jobs: [pay.name], lifeMs: 3_600_000 };
  const newToken = async () => (await issueToken(client.temporal, SECRET, grant)).token;
  const { ways, close } = await openWays({ client, guard: pay, url: inbox.url, newToken });
  for (const one of CASES) await compareWays(ways, one);
  await close();
  await inbox.stop();
  await connection.close();
  await worker.stop();
});
