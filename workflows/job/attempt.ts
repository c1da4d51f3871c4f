/** Sends the activity that acts until it has called the action or found a reason not to. */

import {
  ActivityCancellationType,
  CancellationScope,
  condition,
  isCancellation,
  sleep,
  TimeoutFailure,
} from '@temporalio/workflow';
import { callRemote, causeOf, isFailureOf } from '../call-activity.js';
import { describeTurn } from '../core/acting/procedure.js';
import { iso } from '../core/approval/request.js';
import {
  type ActionAttempt,
  type AttemptEnd,
  type Called,
  isGoAhead,
  type Lapse,
  presumedGoAhead,
} from '../core/protocol/acting.js';
import type { ClaimFate } from '../core/protocol/keeper.js';
import type { Claim } from '../core/protocol/record.js';
import { quoted } from '../core/values/options.js';
import type { Run } from './run.js';

/** A paused worker can swallow several attempts, one for each poll that it left open. */
const ATTEMPTS_BEFORE_GO_AHEAD = 10;
const LONGEST_BACKOFF_MS = 10_000;
/** A keeper says when a run's turn has come. These waits, which double, only cover for a lost or full keeper. */
const LOCK_WAIT_MS = { first: 60_000, longest: 86_400_000 };
/** Each piece of users' code in the activity has a time-out of its own, and heartbeats show a lost worker. */
const ATTEMPT_TIMEOUT = '365 days';

/** If this does not get through, the keeper learns the same from the run's record. */
export async function tellKeepers(claim: Claim | undefined, fate: ClaimFate): Promise<void> {
  if (!claim) return;
  const options = { summary: 'Tell the keepers', startToCloseTimeout: 30_000, retry: { maximumAttempts: 3 } };
  await CancellationScope.nonCancellable(() => callRemote('countersignKeep', { claim, fate }, options)).catch(causeOf);
}

function endOfLost(error: unknown, call: ActionAttempt): AttemptEnd {
  if (isCancellation(error)) return { is: 'not_called', error: 'It was cancelled.' };
  const cause = causeOf(error);
  if (cause instanceof TimeoutFailure) {
    const { lastHeartbeatDetails: goAhead } = cause;
    const error = 'Its worker stopped reporting.';
    return isGoAhead(goAhead) ? { is: 'called', goAhead, outcome: 'unknown', error } : { is: 'not_called', error };
  }
  // The worker is older than this activity, or the activity was never going to act.
  if (isFailureOf(cause, 'NotFoundError') || call.looks) return { is: 'not_called', error: cause.message };
  // The activity never throws, so its reply could not be stored, and may have told of an action.
  return { is: 'called', goAhead: presumedGoAhead(call, iso(Date.now())), outcome: 'unknown', error: cause.message };
}

function attemptOnce(
  { spec, key, input, facts, shown, votes, overridden, state }: Run,
  more: Partial<ActionAttempt>,
): Promise<AttemptEnd> {
  const { job, requester, onBehalfOf } = state.record;
  const call: ActionAttempt = {
    ...{ spec: spec.review, key, input, requester, onBehalfOf, facts, shown, votes, overridden },
    ...{ settlers: spec.cases.approvers, actions: spec.actions, ...more },
  };
  return callRemote('countersignAttemptAction', call, {
    summary: `${job}: ${call.looks ? 'read and check' : call.turn ? describeTurn(call.turn) : 'lock, read, check and act'}`,
    startToCloseTimeout: ATTEMPT_TIMEOUT,
    retry: { maximumAttempts: 1 },
    // Only the activity knows whether a cancellation came in time.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  }).catch((error: unknown) => endOfLost(error, call));
}

const gaveUp = (code: string, message: string): Lapse => ({
  ...{ is: 'lapsed', obstacle: 'blocked', tasks: [], passed: [] },
  problems: [{ code, message, unfixable: true }],
});

export async function attemptAction(run: Run, more: Partial<ActionAttempt> = {}): Promise<Called | Lapse> {
  const { record } = run.state;
  const scope = CancellationScope.current();
  const waitEndsMs = Date.now() + run.spec.cases.deadlineMs;
  let held: Claim | undefined;
  try {
    for (let failures = 0, waitMs = LOCK_WAIT_MS.first; ; ) {
      const { turns } = run;
      if (!more.looks) Object.assign(record, { status: 'acting', waitingFor: undefined });
      const end = await attemptOnce(run, { ...more, held });
      if (end.is === 'called' || end.is === 'lapsed') {
        held = undefined;
        return end;
      }
      if (end.is === 'waiting') held = end.held;
      if (scope.consideredCancelled) await scope.cancelRequested;
      if (end.is === 'not_called') {
        if (++failures === ATTEMPTS_BEFORE_GO_AHEAD) {
          return gaveUp('not_started', `${failures} attempts stopped short of the action. The last: ${end.error}`);
        }
        await sleep(Math.min(100 * 2 ** failures, LONGEST_BACKOFF_MS), { summary: 'Wait before trying again' });
        continue;
      }
      const { lock, runId } = end;
      if (Date.now() >= waitEndsMs) return gaveUp('lock_held', `${runId} still holds the lock ${quoted(lock)}.`);
      Object.assign(record, { status: 'waiting_for_lock', waitingFor: { lock, runId } });
      const timeoutMs = Math.min(waitMs, waitEndsMs - Date.now());
      const isOurTurn = await condition(() => run.turns > turns, timeoutMs, { summary: 'Wait for a lock' });
      if (!isOurTurn) waitMs = Math.min(2 * waitMs, LOCK_WAIT_MS.longest);
    }
  } finally {
    record.waitingFor = undefined;
    if (!record.action) await tellKeepers(held, 'unspent');
  }
}

/** Reads the sources and runs the checks, with no lock and no action. */
export const look = (run: Run, more: Partial<ActionAttempt> = {}): Promise<Lapse> =>
  attemptAction(run, { ...more, looks: true }) as Promise<Lapse>;
