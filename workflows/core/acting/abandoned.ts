/** A run can die without giving back what it holds. Time alone frees nothing: it only says when to read the run's record. */

import type { ClaimFate, KeeperCall, Sender } from '../protocol/keeper.js';
import type { RunRecord } from '../protocol/record.js';
import type { Books, Claimant } from './books.js';
import { mayStand } from './procedure.js';

const LEAST_WAIT_MS = 3000;
const LONGEST_WAIT_MS = { awaited: 30_000, otherwise: 86_400_000 };

/** When each run that holds something is next looked at: less often the longer it has held it, unless others wait. */
export function inspections({ claimants, locks }: Books): (Sender & { dueMs: number })[] {
  const inspection = ([runId, { sinceMs, confirmedMs, ...has }]: [string, Claimant]): ReturnType<
    typeof inspections
  > => {
    const queues = has.locks.map((id) => locks.get(id)?.queue ?? []).filter(([holder]) => holder === runId);
    if (queues.length + has.totals.length === 0) return [];
    const longestMs = LONGEST_WAIT_MS[queues.some(({ length }) => length > 1) ? 'awaited' : 'otherwise'];
    const waitMs = Math.min(Math.max(confirmedMs - sinceMs, LEAST_WAIT_MS), longestMs);
    return [{ runId, sinceMs, dueMs: confirmedMs + waitMs }];
  };
  return [...claimants].flatMap(inspection);
}

/** Without a record, because it has been deleted, nobody could ever release the lock, and the action may have happened. */
export function fateOf(record: RunRecord | undefined): ClaimFate {
  if (!record) return 'spent';
  const { status, action, actions, claim, endedAt } = record;
  if (status === 'acting' || status === 'waiting_for_lock') return 'keep';
  const isOpen = action && !endedAt && (actions || action.outcome === 'unknown' || action.outcome === 'started');
  if (isOpen) return claim?.releasedBy ? 'unlock' : 'keep';
  return mayStand(record) ? 'spent' : 'unspent';
}

export const callFor = (fate: Exclude<ClaimFate, 'keep'>, { runId, sinceMs }: Sender): KeeperCall =>
  fate === 'unlock' ? { do: 'unlock', runId, sinceMs } : { do: 'finish', runId, sinceMs, spent: fate === 'spent' };
