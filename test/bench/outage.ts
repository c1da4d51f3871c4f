/** `npm run bench:outage -- [--runs 300] [--concurrency 8]`: two worker processes, and an outage of the best agent. */

import { Readable } from 'node:stream';
import { connect } from 'countersign/client';
import { randomLcg } from 'd3-random';
import { readCounts } from './counts.mjs';
import { startSide, tunedServer } from './sides/harness.js';
import { outageJob } from './sides/outage.mjs';

/** Work has moved once an agent goes first this many times in a row. */
const SETTLED = 10;

const { runs, concurrency } = readCounts({ runs: 300, concurrency: 8 });
const server = await tunedServer();
const workers = await Promise.all([1, 2].map(() => startSide('./outage.mjs', { address: server.address })));
const client = await connect({ address: server.address });
const random = randomLcg(1);
let number = 0;

async function phase(down) {
  async function run() {
    const started = await client.start(outageJob, { number: number++, down, luck: [random(), random()] });
    const { rounds, draft } = await started.result();
    return { ...rounds[0].tasks[0].attempts[0], worker: draft?.worker };
  }
  return Readable.from(Array(runs).keys()).map(run, { concurrency }).toArray();
}

const countOf = (firsts, agent) => firsts.filter((first) => first.agent === agent).length;

function tasksUntil(firsts, agent) {
  const settled = firsts.findIndex((_, i) => countOf(firsts.slice(i, i + SETTLED), agent) === SETTLED);
  return settled < 0 ? `more than ${runs - SETTLED}` : settled;
}

const [before, during, after] = [await phase(false), await phase(true), await phase(false)];
const writers = [...before, ...during, ...after].flatMap(({ worker }) => worker ?? []);
const shares = [...new Set(writers)].map((pid) => writers.filter((writer) => writer === pid).length);
console.log(`${runs} runs a phase, ${concurrency} at once. The workers wrote ${shares.join(' and ')} drafts.`);
console.log(`Before: the best agent went first ${countOf(before, 'best')} times.`);
console.log(`Outage: work left it after ${tasksUntil(during, 'other')} tasks.`);
console.log(`  It failed ${countOf(during, 'best')} first attempts in all, check-ups included.`);
console.log(`Recovery: work came back after ${tasksUntil(after, 'best')} tasks.`);
console.log(`  It went first ${countOf(after, 'best')} times.`);
for (const worker of workers) worker.stop();
await client.close();
await server.stop();
process.exit();
