/** Plain counts for people to read, and for weighing time and cost. */

import type { Outcome } from './outcome.js';
import type { Memory, Stretch, TaskMemory, Usage } from './state.js';

const RECENT_DURATIONS = 40;
const STRETCHES = 12;
const LONGEST_STRETCH = 160;
const ERRORS_PER_AGENT = 3;
const ERRORS = 200;

export const attemptsOf = ({ pairings }: TaskMemory): number =>
  pairings.reduce((sum, { usage }) => sum + usage.attempts, 0);

export const sumOf = (series: Stretch[]): Stretch =>
  series.reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]], [0, 0, 0]);

/** A full series first merges its stretches in pairs. Once they are long enough, it drops the oldest instead. */
function makeRoom({ stretches, pairings }: TaskMemory): void {
  if (stretches.size >= LONGEST_STRETCH) {
    stretches.starts.shift();
    for (const { usage } of pairings) usage.series.shift();
    return;
  }
  stretches.size *= 2;
  stretches.starts = stretches.starts.filter((_, i) => i % 2 === 0);
  for (const { usage } of pairings) {
    usage.series = stretches.starts.map((_, i) => sumOf(usage.series.slice(2 * i, 2 * i + 2)));
  }
}

function advanceSeries(task: TaskMemory, at: number): void {
  const { stretches } = task;
  if (stretches.starts.length === 0 || stretches.filled >= stretches.size) {
    if (stretches.starts.length >= STRETCHES) makeRoom(task);
    stretches.starts.push(at);
    stretches.filled = 0;
    for (const { usage } of task.pairings) usage.series.push([0, 0, 0]);
  }
  stretches.filled++;
}

const averaged = (average: number | undefined, value: number | undefined, count: number): number | undefined =>
  value === undefined || average === undefined
    ? (value ?? average)
    : average + (value - average) / Math.min(count, RECENT_DURATIONS);

export function countAttempt(task: TaskMemory, usage: Usage, outcome: Outcome, at: number): void {
  const successes = outcome.result === 'success' ? 1 : 0;
  const durationMs = Math.round(outcome.durationMs ?? 0);
  advanceSeries(task, at);
  usage.series.push(sumOf([usage.series.pop() ?? [0, 0, 0], [1, successes, durationMs]]));
  usage.failing = outcome.result === 'error' || outcome.result === 'wrong' ? outcome.result : undefined;
  usage.attempts++;
  usage.successes += successes;
  usage.totalMs += durationMs;
  usage.cost += outcome.cost ?? 0;
  usage.tokens += outcome.tokens ?? 0;
  if (outcome.durationMs !== undefined && usage.recentMs.push(durationMs) > RECENT_DURATIONS) usage.recentMs.shift();
  if (!successes) return;
  usage.usualMs = averaged(usage.usualMs, outcome.durationMs, usage.successes);
  usage.usualCost = averaged(usage.usualCost, outcome.cost, usage.successes);
}

export function takeBackSuccess(usage: Usage): void {
  usage.successes--;
  const stretch = usage.series.findLast(([, successes]) => successes > 0);
  if (stretch) stretch[1]--;
}

export function noteError({ errors }: Memory, { task, agent, result, error }: Outcome, at: number): void {
  const message = result === 'overruled' ? 'A person edited the draft or sent it back.' : error;
  if (!message) return;
  const own = errors.filter((other) => other.agent === agent && other.task === task);
  if (own[0] && own.length >= ERRORS_PER_AGENT) errors.splice(errors.indexOf(own[0]), 1);
  if (errors.push({ task, agent, at, message }) > ERRORS) errors.shift();
}

/** How long the task's successful attempts take, by the agents that do them. */
export function expectedMs(memory: Memory, task: string): number | undefined {
  let [total, weight] = [0, 0];
  for (const { usage, disabled, retired } of memory.tasks.get(task)?.pairings ?? []) {
    if (usage.usualMs === undefined || disabled || retired) continue;
    const recent = 1 + sumOf(usage.series.slice(-2))[1];
    total += recent * usage.usualMs;
    weight += recent;
  }
  return weight > 0 ? total / weight : undefined;
}
