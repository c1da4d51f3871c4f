/** What a run's record says once Temporal has closed the run from outside. */

import { describeTurn, knownCall, withCall } from '../acting/procedure.js';
import { closeRequest, iso, openRequest, outcomeDecisions, outcomeQuestion } from '../approval/request.js';
import type { GoAhead } from '../protocol/acting.js';
import type { ActionRecord, LateResult, RunRecord } from '../protocol/record.js';
import { type Json, shorten } from '../values/json.js';

export type StartedAction = GoAhead & { draft?: Json };

export interface Interruption {
  status: 'terminated' | 'failed';
  cause: string;
  atMs: number;
  /** For the request about the outcome, if the action had started. */
  requestId: string;
  /** The action's go-ahead, if the history has one. */
  acted?: StartedAction;
  /** The run had been reopened to settle its outcome. */
  settling: boolean;
  /** The record holds the rounds and answers too. */
  whole: boolean;
}

const REPORTED: Partial<Record<ActionRecord['outcome'], string>> = {
  done: ' The action had reported success.',
  not_done: ' The action was known not to have been done.',
};

function unknownAction(record: RunRecord, { acted, settling }: Interruption): ActionRecord | undefined {
  // The history decides: a replay also runs ahead through events that no worker had seen.
  return settling ? record.action : acted && { ...acted.action, ...knownCall(record, acted.action) };
}

/** A closed run with an open request about its action, which a workflow takes up once it is answered or reopened. */
function inDoubt(record: RunRecord, action: ActionRecord, id: string, atMs: number): RunRecord {
  const request = openRequest(
    { id, kind: 'outcome', question: outcomeQuestion(action), reason: action.error, allowed: outcomeDecisions(record) },
    { approvers: action.settlers, quorum: 1, requesterMayApprove: true, maxAttempts: 1, timeoutMs: 0 },
    atMs,
  );
  return {
    ...withCall(record, { ...action, outcome: 'unknown', endedAt: undefined, settledBy: undefined }),
    status: 'action_unknown',
    endedAt: undefined,
    requests: [...record.requests, request],
  };
}

/** The record of a run whose action has since reported the opposite of what was settled. */
export function contradictedRecord(record: RunRecord, late: LateResult, requestId: string, atMs: number): RunRecord {
  const action = knownCall(record, late) as ActionRecord;
  const said =
    late.outcome === 'done'
      ? 'not done, and then it reported success.'
      : `done, and then it was refused: ${late.error}`;
  const error = `${action.settledBy} settled ${describeTurn(action)} as ${said}`;
  // Its locks were freed when it was settled.
  const claim = record.claim && { ...record.claim, locks: [] };
  return inDoubt({ ...record, claim, reason: error }, { ...action, late, error }, requestId, atMs);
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
  const over = { ...record, requests, draftSchema: undefined, waitingFor: undefined };
  if (!action) return { ...over, status, action, reason: `${what}.${partial}`, endedAt: iso(atMs) };

  const reported = REPORTED[action.outcome] ?? '';
  const error = `${what} after its action had started.${reported}`;
  const known = { reason: error + partial, draft: acted?.draft ?? record.draft, claim: record.claim ?? acted?.claim };
  return inDoubt({ ...over, ...known }, { ...action, error }, id, atMs);
}
