/** A rolling total. Amounts are kept in time buckets whose ends round up, so a total is never too low. */

import type { LimitRule } from '../protocol/keeper.js';

const BUCKETS_PER_WINDOW = 100;

export interface Total {
  label: string;
  /** Each bucket's end and its amount, oldest first. */
  spent: [number, number][];
  reserved: { runId: string; amount: number; untilMs: number }[];
}

/** Without this, 0.1 and 0.2 would pass a limit of 0.3. */
const rounded = (sum: number): number => (Number.isInteger(sum) ? sum : Number(sum.toPrecision(15)));

/** Drops what has left the window. */
export function expire(total: Total, perMs: number, nowMs: number): void {
  total.spent = total.spent.filter(([endMs]) => endMs + perMs > nowMs);
  total.reserved = total.reserved.filter(({ untilMs }) => untilMs + perMs > nowMs);
}

/** What counts now, each with the earliest time at which it can stop counting. */
function counted({ spent, reserved }: Total, perMs: number, nowMs: number): [number, number][] {
  const open = reserved.filter(({ untilMs }) => untilMs + perMs > nowMs);
  return [
    ...spent.filter(([endMs]) => endMs + perMs > nowMs),
    ...open.map(({ untilMs, amount }): [number, number] => [Math.min(untilMs, nowMs), amount]),
  ].map(([atMs, amount]) => [atMs + perMs, amount]);
}

export const sumOf = (total: Total, perMs: number, nowMs: number): number =>
  rounded(counted(total, perMs, nowMs).reduce((sum, [, amount]) => sum + amount, 0));

export const fits = (sum: number, amount: number, max: number): boolean => rounded(sum + amount) <= max;

/** When this amount will fit, if nothing more is spent. Never, if it is over the limit by itself. */
export function roomAtMs(total: Total, { max, perMs }: LimitRule, amount: number, nowMs: number): number | undefined {
  if (amount > max) return undefined;
  let staying = 0;
  for (const [leavesAtMs, part] of counted(total, perMs, nowMs).sort(([a], [b]) => b - a)) {
    staying += part;
    if (!fits(staying, amount, max)) return leavesAtMs;
  }
  return nowMs;
}

export function addSpent(total: Total, amount: number, perMs: number, nowMs: number): void {
  const widthMs = Math.ceil(perMs / BUCKETS_PER_WINDOW);
  const endMs = Math.ceil(nowMs / widthMs) * widthMs;
  const last = total.spent.at(-1);
  if (last && last[0] >= endMs) last[1] = rounded(last[1] + amount);
  else total.spent.push([endMs, amount]);
}
