/** All that one keeper knows, and how it is handed to the keeper's next run. */

import type { KeeperReport, LimitRule, ReportQuestion } from '../protocol/keeper.js';
import { sizeInBytes } from '../values/json.js';
import { expire, sumOf, type Total } from './totals.js';

/** A run that holds, awaits or has reserved something here. */
export interface Claimant {
  /** Of its latest call. */
  sinceMs: number;
  /** When its record last confirmed that it needs all this. */
  confirmedMs: number;
  locks: string[];
  /** Each a limit and the id of a total. */
  totals: [string, string][];
}

export interface Lock {
  label: string;
  /** The first holds it, and the others wait. */
  queue: string[];
  sinceMs: number;
}

export interface Limit {
  /** Each job's definition, and when the job last gave it. The latest is last. */
  rules: [LimitRule, number][];
  totals: Map<string, Total>;
}

export interface Books {
  claimants: Map<string, Claimant>;
  locks: Map<string, Lock>;
  limits: Map<string, Limit>;
  /** Their size when they were opened, and no less than what they have grown by since. */
  bytes: { opened: number; added: number };
}

export interface StoredBooks {
  claimants: [string, Claimant][];
  locks: [string, Lock][];
  limits: [string, Limit['rules'], [string, Total][]][];
}

export const latestRule = ({ rules }: Limit): LimitRule => (rules.at(-1) as Limit['rules'][number])[0];

export function openBooks(stored: StoredBooks = { claimants: [], locks: [], limits: [] }): Books {
  return {
    claimants: new Map(stored.claimants),
    locks: new Map(stored.locks),
    limits: new Map(stored.limits.map(([name, rules, totals]) => [name, { rules, totals: new Map(totals) }])),
    bytes: { opened: sizeInBytes(stored), added: 0 },
  };
}

/** Leaves out whatever no longer counts. */
export function storeBooks({ claimants, locks, limits }: Books, nowMs: number): StoredBooks {
  const live = [...limits].flatMap(([name, { rules, totals }]): StoredBooks['limits'] => {
    const perMs = Math.max(...rules.map(([rule]) => rule.perMs));
    const kept = [...totals].map(([id, total]): [string, Total] => [id, { ...total }]);
    for (const [, total] of kept) expire(total, perMs, nowMs);
    const counting = kept.filter(([, { spent, reserved }]) => spent.length + reserved.length > 0);
    const defined = rules.some(([, givenMs]) => givenMs + perMs > nowMs);
    return counting.length > 0 || defined ? [[name, rules, counting]] : [];
  });
  return { claimants: [...claimants], locks: [...locks], limits: live };
}

export function reportOf({ locks, limits }: Books, { nowMs, locks: only }: ReportQuestion): KeeperReport {
  const held = (only ?? [...locks.keys()]).flatMap((id) => locks.get(id) ?? []);
  const totals = (only ? [] : [...limits.values()]).flatMap((limit) => {
    const rule = latestRule(limit);
    return [...limit.totals.values()].map((one) => ({ rule, label: one.label, total: sumOf(one, rule.perMs, nowMs) }));
  });
  return {
    locks: held.map(({ label, queue, sinceMs }) => ({
      label,
      runId: queue[0] as string,
      sinceMs,
      waiting: queue.length - 1,
    })),
    totals: totals.filter(({ total }) => total > 0),
  };
}
