/** What a run's record says once Temporal has closed the run from outside. */

import { closeRequest, iso, OUTCOME_DECISIONS, OUTCOME_QUESTION, openRequest } from '../approval/request.js';
import type { Call } from '../protocol/activities.js';
import type { ActionRecord, RunRecord } from '../protocol/record.js';
import { shorten } from '../values/json.js';

export interface Interruption {
  status: 'terminated' | 'failed';
  cause: string;
  atMs: number;
  /** For the request about the outcome, if the action had started. */
  requestId: string;
  /** The action's call, if the history has one. */
  acted?: Call<'countersignAct'>;
  /** The run had been reopened to settle its outcome. */
  settling: boolean;
  /** The record holds the rounds and answers too. */
  whole: boolean;
}

function unknownAction({ action }: RunRecord, { acted, settling, atMs }: Interruption): ActionRecord | undefined {
  // The history decides: a replay also runs ahead through events that no worker had seen.
  if (settling) return action;
  if (!acted) return undefined;
  const { idempotencyKey, approvedBy, settlers } = acted;
  return { recheck: [], startedAt: iso(atMs), ...action, idempotencyKey, approvedBy, settlers, outcome: 'unknown' };
}

export function interruptedRecord(record: RunRecord, interruption: Interruption): RunRecord {
  const { status, atMs, requestId: id, acted, whole } = interruption;
  const cause = interruption.cause ? ` (${shorten(interruption.cause, 300)})` : '';
  const what = `The run ${status === 'terminated' ? 'was terminated' : 'failed'}${cause}`;
  const partial = whole ? '' : ' Its rounds and answers can be read while a worker runs.';
  const requests = record.requests
    .filter((request) => request.id !== id)
    .map((request) => (request.status === 'open' ? closeRequest(request, 'terminated', 'withdrawn', atMs) : request));
  const action = unknownAction(record, interruption);
  const over = { ...record, requests, draftSchema: undefined };
  if (!action) return { ...over, status, action, reason: `${what}.${partial}`, endedAt: iso(atMs) };

  const reported = record.action?.outcome === 'done' ? ' The action had reported success.' : '';
  const error = `${what} after its action had started.${reported}`;
  const request = openRequest(
    { id, kind: 'outcome', question: OUTCOME_QUESTION, reason: error, allowed: OUTCOME_DECISIONS },
    { approvers: action.settlers, quorum: 1, requesterMayApprove: true, maxAttempts: 1, timeoutMs: 0 },
    atMs,
  );
  return {
    ...over,
    status: 'action_unknown',
    reason: error + partial,
    endedAt: undefined,
    draft: acted?.draft ?? record.draft,
    action: { ...action, outcome: 'unknown', error, endedAt: undefined },
    requests: [...requests, request],
  };
}
