/** An action that may or may not have happened: its lookup, a late result or a person says which. */

import { CancellationScope, condition, sleep } from '@temporalio/workflow';
import type { Asking } from '../approval/ask.js';
import { withdraw } from '../approval/run-state.js';
import { callRemote, causeOf, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { describeTurn, progressOf, resultsOf } from '../core/acting/procedure.js';
import { requestersOf } from '../core/approval/access.js';
import { iso, openRequests, outcomeDecisions, outcomeQuestion } from '../core/approval/request.js';
import { LOOKUP_TIMEOUT_MS } from '../core/protocol/activities.js';
import type { ActionRecord, RequestRecord } from '../core/protocol/record.js';
import type { Json } from '../core/values/json.js';
import { tellKeepers } from './attempt.js';
import { askPeople, type Run } from './run.js';

/** A slow payment may still land, so the lookup is tried again after each of these waits. */
const LOOKUP_WAITS_MS = [5000, 60_000, 600_000, 3_600_000, 86_400_000];

/** A call whose outcome is known, and why where it did not simply succeed. */
export interface Conclusion {
  action: ActionRecord;
  reason?: string;
}

export function conclude(
  { state: { record } }: Run,
  action: ActionRecord,
  outcome: 'done' | 'not_done',
  reason?: string,
): Conclusion {
  Object.assign(action, { outcome, endedAt: iso(Date.now()) });
  record.actions = progressOf(record);
  return { action, reason };
}

/** A lookup that fails has found nothing. */
async function lookUp(
  { spec, state: { record } }: Run,
  { idempotencyKey, name, undo }: ActionRecord,
): Promise<boolean> {
  if (!spec.hasLookup) return false;
  const call = { job: record.job, draft: record.draft as Json, idempotencyKey, name, undo, results: resultsOf(record) };
  const options = {
    summary: 'Look up whether the action happened',
    startToCloseTimeout: LOOKUP_TIMEOUT_MS + TIMEOUT_SLACK_MS,
    retry: { maximumAttempts: 1 },
  };
  return callRemote('countersignLookup', call, options).catch((error: unknown) => !causeOf(error));
}

export function withdrawQuestion({ state }: Run): void {
  for (const { id } of openRequests(state.record)) withdraw(state, id, 'withdrawn');
}

async function keepLookingUp(run: Run, action: ActionRecord): Promise<void> {
  for (const waitMs of run.spec.hasLookup ? LOOKUP_WAITS_MS : []) {
    await sleep(waitMs, { summary: 'Wait before looking the action up again' });
    if (await lookUp(run, action)) return withdrawQuestion(run);
  }
}

/** Asks with no deadline. The run keeps its locks meanwhile, unless they are released. It asks before its first `await`. */
export async function askSettlers(run: Run, subject: Asking['subject'], settlers: string[]): Promise<RequestRecord> {
  const { spec, state } = run;
  const { claim } = state.record;
  const asking = askPeople(run, {
    subject,
    terms: {
      ...{ ...spec.terms, approvers: settlers, quorum: 1, backup: undefined, deadlineMs: undefined },
      // This request never expires, so barring a requester who is named to settle it could leave nobody.
      requesterMayApprove:
        spec.terms.requesterMayApprove || requestersOf(state.record).some((name) => settlers.includes(name)),
    },
  });
  const latest = (): RequestRecord => state.record.requests.at(-1) as RequestRecord;
  await condition(() => latest().releasedBy !== undefined || latest().status !== 'open');
  if (claim && latest().releasedBy) {
    claim.releasedBy = latest().releasedBy;
    await tellKeepers(claim, 'unlock');
  }
  return asking;
}

function settleWithoutPeople(run: Run, action: ActionRecord): Conclusion {
  const late = run.late.get(action.startedAt);
  action.settledBy = late ? 'late result' : 'lookup';
  if (!late) return conclude(run, action, 'done', 'The action did not report back, and the lookup found it done.');
  Object.assign(action, { late, result: late.result });
  const said = late.outcome === 'done' ? 'reported success.' : `was refused: ${late.error}`;
  return conclude(run, action, late.outcome, `After its attempt had been given up, the action ${said}`);
}

/** Waits until something says what happened. The request is open before the first `await`. */
export async function awaitOutcome(run: Run, action: ActionRecord, id?: string): Promise<Conclusion> {
  const { record } = run.state;
  action.outcome = 'unknown';
  record.actions = progressOf(record);
  record.reason = `The action may or may not have happened: ${action.error}`;
  const watching = new CancellationScope();
  // Only a person can weigh a late result against what was settled before it.
  if (!action.late) {
    const heedLate = (): Promise<void> =>
      condition(() => run.late.has(action.startedAt)).then(() => withdrawQuestion(run));
    watching.run(() => Promise.all([keepLookingUp(run, action), heedLate()])).catch(() => {});
  }
  const subject = {
    id,
    kind: 'outcome' as const,
    question: outcomeQuestion(action),
    reason: action.error,
    allowed: outcomeDecisions(record),
  };
  const { decision, decidedBy = [], note } = await askSettlers(run, subject, action.settlers);
  watching.cancel();
  if (decision !== 'done' && decision !== 'not_done') return settleWithoutPeople(run, action);
  action.settledBy = decidedBy.join(', ');
  const settled = `${action.settledBy} settled ${describeTurn(action)} as ${decision.replace('_', ' ')}`;
  return conclude(run, action, decision, `${settled}${note ? `: ${note}` : '.'}`);
}

export async function findOutcome(run: Run, action: ActionRecord): Promise<Conclusion> {
  const isKnown = run.late.has(action.startedAt) || (await lookUp(run, action)) || run.late.has(action.startedAt);
  return isKnown ? settleWithoutPeople(run, action) : awaitOutcome(run, action);
}
