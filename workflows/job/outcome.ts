/** An action that may or may not have happened: its lookup, a late result or a person says which. */

import { CancellationScope, condition, sleep } from '@temporalio/workflow';
import { withdraw } from '../approval/run-state.js';
import { callRemote, causeOf, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { iso, OUTCOME_QUESTION, openRequests, outcomeDecisions } from '../core/approval/request.js';
import { LOOKUP_TIMEOUT_MS } from '../core/protocol/activities.js';
import type { ActionRecord, RequestRecord } from '../core/protocol/record.js';
import type { Json } from '../core/values/json.js';
import { tellKeepers } from './attempt.js';
import { askPeople, end, type Phase, type Run } from './run.js';

/** A slow payment may still land, so the lookup is tried again after each of these waits. */
const LOOKUP_WAITS_MS = [5000, 60_000, 600_000, 3_600_000, 86_400_000];

export function conclude(run: Run, action: ActionRecord, outcome: 'done' | 'not_done', reason?: string): Phase {
  Object.assign(action, { outcome, endedAt: iso(Date.now()) });
  return end(run, outcome === 'done' ? 'completed' : 'action_failed', reason);
}

async function settle(run: Run, action: ActionRecord, outcome: 'done' | 'not_done', reason: string): Promise<Phase> {
  const phase = conclude(run, action, outcome, reason);
  await tellKeepers(run.state.record.claim, outcome === 'done' ? 'spent' : 'unspent');
  return phase;
}

/** A lookup that fails has found nothing. */
async function lookUp({ spec, state: { record } }: Run, { idempotencyKey }: ActionRecord): Promise<boolean> {
  if (!spec.hasLookup) return false;
  const call = { job: record.job, draft: record.draft as Json, idempotencyKey };
  const options = {
    summary: 'Look up whether the action happened',
    startToCloseTimeout: LOOKUP_TIMEOUT_MS + TIMEOUT_SLACK_MS,
    retry: { maximumAttempts: 1 },
  };
  return callRemote('countersignLookup', call, options).catch((error: unknown) => !causeOf(error));
}

function withdrawQuestion({ state }: Run): void {
  for (const { id } of openRequests(state.record)) withdraw(state, id, 'withdrawn');
}

async function keepLookingUp(run: Run, action: ActionRecord): Promise<void> {
  for (const waitMs of run.spec.hasLookup ? LOOKUP_WAITS_MS : []) {
    await sleep(waitMs, { summary: 'Wait before looking the action up again' });
    if (await lookUp(run, action)) return withdrawQuestion(run);
  }
}

async function awaitLateResult(run: Run): Promise<void> {
  await condition(() => run.late !== undefined);
  withdrawQuestion(run);
}

function noteRelease({ state: { record } }: Run): string | undefined {
  const releasedBy = record.requests.at(-1)?.releasedBy;
  if (record.claim && releasedBy) record.claim.releasedBy = releasedBy;
  return releasedBy;
}

async function awaitRelease(run: Run): Promise<void> {
  await condition(() => run.state.record.requests.at(-1)?.releasedBy !== undefined);
  noteRelease(run);
  await tellKeepers(run.state.record.claim, 'unlock');
}

function settleWithoutPeople(run: Run, action: ActionRecord): Promise<Phase> {
  const { late } = run;
  action.settledBy = late ? 'late result' : 'lookup';
  if (!late) return settle(run, action, 'done', 'The action did not report back, and the lookup found it done.');
  Object.assign(action, { late, result: late.result });
  const said = late.outcome === 'done' ? 'reported success.' : `was refused: ${late.error}`;
  return settle(run, action, late.outcome, `After its attempt had been given up, the action ${said}`);
}

function askAboutOutcome(run: Run, action: ActionRecord, id?: string): Promise<RequestRecord> {
  const { spec, state } = run;
  const allowed = outcomeDecisions(state.record);
  return askPeople(run, {
    subject: { id, kind: 'outcome', question: OUTCOME_QUESTION, reason: action.error, allowed },
    terms: {
      ...{ ...spec.terms, approvers: action.settlers, quorum: 1, backup: undefined, deadlineMs: undefined },
      // This request never expires, so barring a requester who is named to settle it could leave nobody.
      requesterMayApprove: spec.terms.requesterMayApprove || action.settlers.includes(state.record.requester ?? ''),
    },
  });
}

/** Waits until something says what happened. The run keeps its locks meanwhile. The request is open before the first `await`. */
export async function awaitOutcome(run: Run, action: ActionRecord, requestId?: string): Promise<Phase> {
  action.outcome = 'unknown';
  run.state.record.reason = `The action may or may not have happened: ${action.error}`;
  const watching = new CancellationScope();
  const watch = (task: () => Promise<void>): void => void watching.run(task).catch(() => {});
  // Only a person can weigh a late result against what was settled before it.
  if (!action.late) watch(() => keepLookingUp(run, action));
  const asking = askAboutOutcome(run, action, requestId);
  if (!action.late) watch(() => awaitLateResult(run));
  watch(() => awaitRelease(run));
  const { decision, decidedBy = [], note } = await asking;
  watching.cancel();
  noteRelease(run);
  if (decision !== 'done' && decision !== 'not_done') return settleWithoutPeople(run, action);
  action.settledBy = decidedBy.join(', ');
  const reason = `${action.settledBy} settled the action as ${decision.replace('_', ' ')}${note ? `: ${note}` : '.'}`;
  return settle(run, action, decision, reason);
}

export async function findOutcome(run: Run, action: ActionRecord): Promise<Phase> {
  const isKnown = run.late !== undefined || (await lookUp(run, action)) || run.late !== undefined;
  return isKnown ? settleWithoutPeople(run, action) : awaitOutcome(run, action);
}
