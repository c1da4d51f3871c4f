import { CancellationScope, sleep } from '@temporalio/workflow';
import { withdraw } from '../approval/run-state.js';
import { callRemote, causeOf, isFailureOf, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { iso, OUTCOME_DECISIONS, OUTCOME_QUESTION, openRequests } from '../core/approval/request.js';
import {
  type ActionCall,
  type ActionPlan,
  FAILURES,
  type LastLook,
  LOOKUP_TIMEOUT_MS,
} from '../core/protocol/activities.js';
import type { ActionRecord, TaskRecord } from '../core/protocol/record.js';
import type { Json } from '../core/values/json.js';
import { askPeople, end, type Phase, type Run } from './run.js';

const IDEMPOTENT_ATTEMPTS = 5;
/** A slow payment may still land, so the lookup is tried again after each of these waits. */
const LOOKUP_WAITS_MS = [5000, 60_000, 600_000, 3_600_000, 86_400_000];

function callOf({ state: { record } }: Run, { idempotencyKey }: ActionRecord): ActionCall {
  return { job: record.job, draft: record.draft as Json, idempotencyKey };
}

function settle(run: Run, action: ActionRecord, outcome: 'done' | 'not_done', reason?: string): Phase {
  Object.assign(action, { outcome, endedAt: iso(Date.now()) });
  return end(run, outcome === 'done' ? 'completed' : 'action_failed', reason);
}

/** A lookup that fails has found nothing. */
async function lookUp(run: Run, action: ActionRecord): Promise<boolean> {
  if (!run.spec.hasLookup) return false;
  const options = {
    summary: 'Look up whether the action happened',
    startToCloseTimeout: LOOKUP_TIMEOUT_MS + TIMEOUT_SLACK_MS,
  };
  return callRemote('countersignLookup', callOf(run, action), { ...options, retry: { maximumAttempts: 1 } }).catch(
    (error: unknown) => {
      causeOf(error);
      return false;
    },
  );
}

async function keepLookingUp(run: Run, action: ActionRecord): Promise<void> {
  for (const waitMs of run.spec.hasLookup ? LOOKUP_WAITS_MS : []) {
    await sleep(waitMs, { summary: 'Wait before looking the action up again' });
    if (!(await lookUp(run, action))) continue;
    for (const { id } of openRequests(run.state.record)) withdraw(run.state, id, 'withdrawn');
    return;
  }
}

function settleByLookup(run: Run, action: ActionRecord): Phase {
  action.settledBy = 'lookup';
  return settle(run, action, 'done', 'The action did not report back, and the lookup found it done.');
}

/** Waits until a person or the lookup says what happened. The request is open before the first `await`. */
export async function awaitOutcome(run: Run, action: ActionRecord, requestId?: string): Promise<Phase> {
  const { spec, state } = run;
  action.outcome = 'unknown';
  state.record.reason = `The action may or may not have happened: ${action.error}`;
  const lookups = new CancellationScope();
  lookups.run(() => keepLookingUp(run, action)).catch(() => {});
  const {
    decision,
    decidedBy = [],
    note,
  } = await askPeople(run, {
    subject: {
      id: requestId,
      kind: 'outcome',
      question: OUTCOME_QUESTION,
      reason: action.error,
      allowed: OUTCOME_DECISIONS,
    },
    terms: {
      ...{ ...spec.terms, approvers: action.settlers, quorum: 1, backup: undefined, deadlineMs: undefined },
      // This request never expires, so barring a requester who is named to settle it could leave nobody.
      requesterMayApprove: spec.terms.requesterMayApprove || action.settlers.includes(state.record.requester ?? ''),
    },
  });
  lookups.cancel();
  if (decision !== 'done' && decision !== 'not_done') return settleByLookup(run, action);
  action.settledBy = decidedBy.join(', ');
  return settle(
    run,
    action,
    decision,
    `${action.settledBy} settled the action as ${decision.replace('_', ' ')}${note ? `: ${note}` : '.'}`,
  );
}

/** Runs the action, which nothing can cancel. Returns no phase if it was not called because its facts were stale. */
export async function act(
  run: Run,
  { idempotencyKey, idempotent, timeoutMs }: ActionPlan,
  recheck: TaskRecord[],
  lastLook: LastLook,
): Promise<Phase | undefined> {
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;
  const { state, approvedBy, spec } = run;
  const settlers = spec.cases.approvers;
  const action: ActionRecord = {
    outcome: 'started',
    idempotencyKey,
    approvedBy,
    settlers,
    recheck,
    startedAt: iso(Date.now()),
  };
  Object.assign(state.record, { action, status: 'acting' });

  return CancellationScope.nonCancellable(async () => {
    try {
      const { result } = await callRemote(
        'countersignAct',
        { ...callOf(run, action), approvedBy, settlers, timeoutMs, lastLook },
        {
          summary: `${state.record.job}: act`,
          startToCloseTimeout: lastLook.timeoutMs + timeoutMs + TIMEOUT_SLACK_MS,
          retry: { maximumAttempts: idempotent ? IDEMPOTENT_ATTEMPTS : 1 },
        },
      );
      action.result = result;
      return settle(run, action, 'done');
    } catch (error) {
      const cause = causeOf(error);
      if (isFailureOf(cause, FAILURES.stale)) {
        Object.assign(state.record, { action: undefined, status: 'working' });
        return undefined;
      }
      action.error = cause.name === 'TimeoutFailure' ? 'Its worker stopped reporting.' : cause.message;
      if (isFailureOf(cause, FAILURES.refused))
        return settle(run, action, 'not_done', `The action was refused: ${cause.message}`);
    }
    return (await lookUp(run, action)) ? settleByLookup(run, action) : awaitOutcome(run, action);
  });
}
