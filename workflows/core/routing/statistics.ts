/** The memory as operators read it. */

import { healthOf } from './learn.js';
import type { StatisticsPage } from './messages.js';
import type { Memory, Pairing, Stretch, TaskMemory } from './state.js';
import type { AgentStats, TaskStats } from './types.js';
import { sumOf } from './usage.js';

const Z_95 = 1.96;
const PAGE_AGENTS = 200;

const ratio = (part: number, whole: number): number | undefined => (whole > 0 ? part / whole : undefined);
const isoTime = (at: number): string => new Date(at).toISOString();

function wilsonInterval(successes: number, attempts: number): AgentStats['interval'] {
  if (attempts === 0) return { low: 0, high: 1 };
  const widened = attempts + Z_95 ** 2;
  const middle = (successes + Z_95 ** 2 / 2) / widened;
  const reach = (Z_95 / widened) * Math.sqrt((successes * (attempts - successes)) / attempts + Z_95 ** 2 / 4);
  return { low: successes === 0 ? 0 : middle - reach, high: successes === attempts ? 1 : middle + reach };
}

/** The latest third of a series, and at least two stretches, since the last one may have only just begun. */
export const recentFrom = (stretches: number): number => Math.max(0, stretches - Math.max(2, Math.ceil(stretches / 3)));

function trendOf(series: Stretch[]): AgentStats['trend'] {
  const [before, wonBefore] = sumOf(series.slice(0, recentFrom(series.length)));
  const [lately, wonLately] = sumOf(series.slice(recentFrom(series.length)));
  if (before === 0 || lately === 0) return 'steady';
  const overall = (wonBefore + wonLately) / (before + lately);
  const change = wonLately / lately - wonBefore / before;
  const noise = Math.sqrt(overall * (1 - overall) * (1 / before + 1 / lately));
  if (Math.abs(change) <= Z_95 * noise) return 'steady';
  return change > 0 ? 'rising' : 'falling';
}

function agentStats(memory: Memory, task: TaskMemory, pairing: Pairing, totals: Stretch[]): AgentStats {
  const { attempts, successes, totalMs, cost, tokens, recentMs, series } = pairing.usage;
  const durations = recentMs.toSorted((a, b) => a - b);
  const percentile = (share: number): number | undefined => durations[Math.ceil(share * durations.length) - 1];
  const recentAttempts = (some: Stretch[]): number => sumOf(some.slice(recentFrom(some.length)))[0];
  return {
    agent: pairing.agent,
    attempts,
    successes,
    successRate: ratio(successes, attempts),
    interval: wilsonInterval(successes, attempts),
    meanMs: durations.length > 0 ? totalMs / attempts : undefined,
    p50Ms: percentile(0.5),
    p95Ms: percentile(0.95),
    cost,
    tokens,
    health: healthOf(memory, pairing),
    share: ratio(recentAttempts(series), recentAttempts(totals)) ?? 0,
    trend: trendOf(series),
    recentErrors: memory.errors
      .filter((error) => error.task === task.name && error.agent === pairing.agent)
      .map(({ at, message }) => ({ at: isoTime(at), message }))
      .reverse(),
    pinned: task.pinned === pairing.agent,
    disabled: pairing.disabled ?? false,
    retired: pairing.retired ?? false,
    series: series.map(([tried, won, ms], i) => ({
      at: isoTime(task.stretches.starts[i] ?? 0),
      attempts: tried,
      successRate: ratio(won, tried),
      meanMs: ratio(ms, tried),
      share: ratio(tried, totals[i]?.[0] ?? 0) ?? 0,
    })),
  };
}

function taskStats(memory: Memory, task: TaskMemory): TaskStats {
  const totals = task.stretches.starts.map((_, i) =>
    sumOf(task.pairings.map(({ usage }) => usage.series[i] ?? [0, 0, 0])),
  );
  const agents = task.pairings.map((pairing) => agentStats(memory, task, pairing, totals));
  return { task: task.name, attempts: agents.reduce((sum, { attempts }) => sum + attempts, 0), agents };
}

/** The page that begins at the task named `from`. */
export function statistics(memory: Memory, from = ''): StatisticsPage {
  const remaining = [...memory.tasks.values()]
    .filter(({ name }) => name >= from)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const tasks: TaskStats[] = [];
  let agents = 0;
  for (const task of remaining) {
    if (agents >= PAGE_AGENTS) return { tasks, next: task.name };
    tasks.push(taskStats(memory, task));
    agents += task.pairings.length;
  }
  return { tasks };
}
