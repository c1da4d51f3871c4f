/** What 0.1.0 left in results and histories. It is plain data, so the client and the activities may import it too. */

import type { GoAhead } from '../core/protocol/acting.js';
import type { ActionRecord, RunRecord } from '../core/protocol/record.js';
import type { Json } from '../core/values/json.js';

export const FORMAT_1_ACT = 'countersignAct';

export const FORMAT_1_FAILURES = {
  refused: 'ActionRefused',
  /** The action was not called. */
  stale: 'FactsStale',
  /** Today's worker says so of an idempotent action whose retry 0.1.0 left pending. */
  toRepeat: 'ActionToRepeat',
} as const;

export type Format1Act = Pick<ActionRecord, 'idempotencyKey' | 'approvedBy' | 'settlers'> & { draft: Json };

/** 0.1.0 had no go-ahead and no locks: a scheduled action counted as started. */
export function goAheadOfFormat1(call: Omit<Format1Act, 'draft'>, startedAt: string): GoAhead {
  const { idempotencyKey, approvedBy, settlers } = call;
  const action: ActionRecord = { outcome: 'started', idempotencyKey, approvedBy, settlers, recheck: [], startedAt };
  return { action, idempotent: false };
}

/**
 * Every record is read through this. Format 1 told of a lapse's cause only in the request that followed it, and kept
 * no facts but the latest.
 */
export function currentRecord(stored: RunRecord | (Omit<RunRecord, 'format'> & { format: 1 })): RunRecord {
  if (stored.format !== 1) return stored;
  const rounds = stored.rounds.map((round) => {
    const next = stored.requests.find((request) => request.round === round.round && request.kind !== 'outcome');
    return round.origin === 'recheck' && next ? { ...round, reason: next.reason } : round;
  });
  const lastRead = rounds.findLast(({ origin }) => origin !== 'edit')?.round ?? 0;
  const requests = stored.requests.map((request) =>
    (request.round ?? lastRead) < lastRead ? { ...request, shownOmitted: true } : request,
  );
  // It did not tell checks from criteria either, so where a reviewer judged, no name is said to be ruled out.
  const reviewed = rounds.filter(
    ({ plan, tasks }) => !plan.includes('review') && tasks.some(({ task }) => task === 'review'),
  );
  const criteria = reviewed.length > 0 ? { criteria: [...new Set(reviewed.flatMap(({ passed }) => passed))] } : {};
  return { ...stored, format: 2, rounds, requests, ...criteria };
}
