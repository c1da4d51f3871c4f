/** Plays judged runs against their limits in order of time, and counts what today's jobs would have done. */

import { addSpent, expire, fits, sumOf, type Total } from '../acting/totals.js';
import type { Spend } from '../protocol/record.js';
import type { Objection } from '../record/first-answer.js';

/** What today's job says of one draft, limits aside. */
export interface Trial {
  atMs: number;
  /** The checks that it fails. */
  failed: string[];
  /** How many approvals it needs. None where the policy lets it through. */
  approvals: number;
  spends: Spend[];
}

/** All that is kept of a run, so that the records can stream past. */
export interface JudgedRun {
  runId: string;
  objection?: { decision: Objection; by: string[] };
  /** Why it could not be judged. */
  unjudged?: string;
  unread?: true;
  /** The draft that a policy could have let through. */
  first?: Trial;
  /** The draft that was acted on, with the approvals that it had. */
  acted?: Trial & { approvedBy: number };
}

export interface Backtest {
  runs: number;
  /** How many would have needed nobody. */
  automatic: number;
  /** Those of them that a person in fact rejected, edited or sent back. */
  objected: { runId: string; decision: Objection; by: string[] }[];
  /** Runs that acted and would now be stopped: by checks, by a limit, or until more people approve. */
  stopped: { runId: string; by: 'checks' | 'limit' | 'policy'; names: string[] }[];
  /** With `decision` where a person objected, and `unread` where one may have. Nobody knows whether the policy would. */
  unjudged: { runId: string; why: string; decision?: Objection; unread?: true }[];
}

/** Spends all of these if all fit, and otherwise gives those that do not. */
function spend(totals: Map<string, Total>, spends: Spend[], atMs: number): Spend[] {
  const totalOf = ({ rule, by = '' }: Spend): Total => {
    const total = totals.get(`${rule.limit}\n${by}`) ?? { label: by, spent: [], reserved: [] };
    totals.set(`${rule.limit}\n${by}`, total);
    expire(total, rule.perMs, atMs);
    return total;
  };
  const over = spends.filter((one) => !fits(sumOf(totalOf(one), one.rule.perMs, atMs), one.amount, one.rule.max));
  for (const one of over.length > 0 ? [] : spends) addSpent(totalOf(one), one.amount, one.rule.perMs, atMs);
  return over;
}

export function tally(runs: JudgedRun[]): Backtest {
  const report: Backtest = { runs: runs.length, automatic: 0, objected: [], stopped: [], unjudged: [] };
  const totals = new Map<string, Total>();
  const letThrough = new Set<JudgedRun>();

  function tryWithoutPeople(run: JudgedRun, { atMs, failed, approvals, spends }: Trial): void {
    if (failed.length > 0 || approvals > 0 || spend(totals, spends, atMs).length > 0) return;
    letThrough.add(run);
    if (run.objection) report.objected.push({ runId: run.runId, ...run.objection });
  }

  function obstacleOf(
    run: JudgedRun,
    acted: NonNullable<JudgedRun['acted']>,
  ): Omit<Backtest['stopped'][number], 'runId'> | undefined {
    const { atMs, failed, approvals, approvedBy } = acted;
    if (failed.length > 0) return { by: 'checks', names: failed };
    if (letThrough.has(run)) return undefined;
    const spends = acted.spends.filter(({ rule }) => !rule.onlyAuto);
    const names = spend(totals, spends, atMs).map(({ rule }) => rule.limit);
    if (names.length > 0) return { by: 'limit', names };
    // A run that the policy would let through, and that was not let through, has met a limit on automatic runs.
    return Math.max(approvals, 1) > approvedBy ? { by: 'policy', names } : undefined;
  }

  function tryAsActed(run: JudgedRun, acted: NonNullable<JudgedRun['acted']>): void {
    const obstacle = obstacleOf(run, acted);
    if (obstacle) report.stopped.push({ runId: run.runId, ...obstacle });
  }

  const steps = runs.flatMap((run) => {
    const { runId, unjudged: why, unread, objection, first, acted } = run;
    if (why) report.unjudged.push({ runId, why, decision: objection?.decision, unread });
    return [
      ...(first ? [{ atMs: first.atMs, take: () => tryWithoutPeople(run, first) }] : []),
      ...(acted ? [{ atMs: acted.atMs, take: () => tryAsActed(run, acted) }] : []),
    ];
  });
  for (const { take } of steps.sort((a, b) => a.atMs - b.atMs)) take();
  return { ...report, automatic: letThrough.size };
}
