// npm run bench:step-order -- [--graphs 500]
// Simulates random step graphs under a concurrency limit, in the declared order and in the learned one.
import { randomLcg, randomLogNormal } from 'd3-random';
import { longestPathFirst } from '../../dist/workflows/core/review/step-order.js';
import { learn } from '../../dist/workflows/core/routing/learn.js';
import { newMemory } from '../../dist/workflows/core/routing/state.js';
import { expectedMs } from '../../dist/workflows/core/routing/usage.js';
import { readCounts } from './counts.mjs';
import { mean } from './routing/sampling.mjs';

const LEARNING_RUNS = 5;
const SHAPES = [
  { steps: 10, concurrency: 2 },
  { steps: 30, concurrency: 4 },
  { steps: 100, concurrency: 8 },
];

/** Each step needs 1.5 earlier ones on average, and the draft needs them all. */
function randomGraph(size, random) {
  const usualMs = randomLogNormal.source(random)(Math.log(1000), 1);
  const steps = [];
  for (let i = 0; i < size; i++) {
    const needs = steps.filter(() => i === size - 1 || random() < 3 / size).map(({ name }) => name);
    steps.push({ name: `step_${i}`, needs, usualMs: usualMs() });
  }
  return steps;
}

/** When the last step ends, if every free slot goes to the first ready step in `order`. */
function runTime(steps, order, durations, concurrency) {
  const waiting = new Set(order.map((name) => steps.find((step) => step.name === name)));
  const ends = new Map();
  for (let now = 0; ; ) {
    const running = () => [...ends.values()].filter((end) => end > now);
    for (const step of waiting) {
      if (running().length >= concurrency || !step.needs.every((need) => ends.get(need) <= now)) continue;
      ends.set(step.name, now + durations[step.name]);
      waiting.delete(step);
    }
    if (running().length === 0) return now;
    now = Math.min(...running());
  }
}

function compare({ steps: size, concurrency }, random) {
  const steps = randomGraph(size, random);
  const names = steps.map(({ name }) => name);
  const noise = randomLogNormal.source(random)(0, 0.3);
  const drawDurations = () => Object.fromEntries(steps.map(({ name, usualMs }) => [name, usualMs * noise()]));
  const memory = newMemory();
  for (let run = 0; run < LEARNING_RUNS; run++) {
    for (const [task, durationMs] of Object.entries(drawDurations())) {
      learn(memory, { task, agent: task, result: 'success', after: [], durationMs }, 0);
    }
  }
  const learned = longestPathFirst(steps, Object.fromEntries(names.map((name) => [name, expectedMs(memory, name)])));
  const durations = drawDurations();
  const declaredMs = runTime(steps, names, durations, concurrency);
  const totalMs = mean(Object.values(durations)) * size;
  const leastMs = Math.max(runTime(steps, names, durations, size), totalMs / concurrency);
  return { learned: runTime(steps, learned, durations, concurrency) / declaredMs, bound: leastMs / declaredMs };
}

const { graphs } = readCounts({ graphs: 500 });
const random = randomLcg(1);
const rounded = (value) => Number(value.toFixed(3));
console.log(`Run time as a share of the declared order's, on ${graphs} graphs a row, after ${LEARNING_RUNS} runs:`);
console.table(
  SHAPES.map((shape) => {
    const results = Array.from({ length: graphs }, () => compare(shape, random));
    return {
      ...shape,
      learned: rounded(mean(results.map(({ learned }) => learned))),
      'no order beats': rounded(mean(results.map(({ bound }) => bound))),
      'share of graphs slower': rounded(mean(results.map(({ learned }) => Number(learned > 1)))),
    };
  }),
);
