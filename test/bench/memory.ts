/** `npm run bench:memory -- [--outcomes 1000000] [--runs 31]`: the size of a large memory, and the cost of using it. */

import { randomLcg } from 'd3-random';
import { apply } from '../../dist/workflows/core/routing/apply.js';
import { choose } from '../../dist/workflows/core/routing/choose.js';
import { newMemory } from '../../dist/workflows/core/routing/state.js';
import { save } from '../../dist/workflows/core/routing/storage.js';
import { readCounts } from './counts.mjs';
import { median, rounded, startSide, tunedServer } from './sides/harness.js';

const TASKS = 200;
const AGENTS = 10;
const PAYLOAD_LIMIT = 2 * 1024 * 1024;

const { outcomes, runs } = readCounts({ outcomes: 1_000_000, runs: 31 });
const random = randomLcg(1);
const memory = newMemory();
// No two tasks share an agent and all agents get work, which makes the memory as large as it can be.
const questions = Array.from({ length: TASKS }, (_, i) => ({
  task: `summarise_document_${i}`,
  agents: Array.from({ length: AGENTS }, (_, n) => `language_model_${i}_${n}`),
  after: [],
}));

function microsecondsEach(times, work) {
  const began = performance.now();
  for (let i = 0; i < times; i++) work(questions[i % TASKS], i);
  return ((performance.now() - began) * 1000) / times;
}

function report({ task, agents }, i) {
  const anyAgent = () => agents[Math.floor(random() * AGENTS)];
  const anyFailure = () => ({ agent: anyAgent(), kind: random() < 0.5 ? 'error' : 'wrong' });
  const after = Array.from({ length: Math.floor(random() ** 4 * 4) }, anyFailure);
  const ending = random() < 0.8 ? { result: 'success' } : { result: 'error', error: 'x'.repeat(160) };
  const spent = { durationMs: random() * 30_000, cost: random() / 10, tokens: Math.floor(random() * 5000) };
  apply(memory, { outcome: { task, agent: anyAgent(), after, ...ending, ...spent }, at: Date.UTC(2027, 0) + 1000 * i });
}

const learnUs = microsecondsEach(outcomes, report);
const saved = save(memory);
const bytes = Buffer.byteLength(JSON.stringify(saved));
console.log(`After ${outcomes} outcomes, ${saved.tasks.length} of ${TASKS} tasks with ${AGENTS} agents each are kept.`);
console.log(`They take ${bytes} bytes: ${rounded(bytes / PAYLOAD_LIMIT)} of Temporal's payload limit.`);

const chooseUs = microsecondsEach(50_000, (question) => choose(memory, question));
const server = await tunedServer();
for (const quick of [false, true]) {
  const side = await startSide('./blocks.mjs', { address: server.address, flow: 'loneTask', quick });
  await side.time(runs, 1);
  const runMs = median((await side.time(runs, 1)).latenciesMs);
  const share = (us) => `${rounded(us)} µs, or ${rounded(us / runMs / 10)}%`;
  console.log(`A no-op ${quick ? 'quick ' : ''}task run takes ${rounded(runMs)} ms.`);
  console.log(`  A choice takes ${share(chooseUs)}. Learning from an outcome takes ${share(learnUs)}.`);
  side.stop();
}
await server.stop();
process.exit();
