/** Carries out a review's calls as activities and timers. */

import { sleep, TimeoutFailure } from '@temporalio/workflow';
import { callLocal, callRemote, causeOf, isFailureOf, problemOf, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { FAILURES, type Reply, type TaskCall } from '../core/protocol/activities.js';
import type { Attempt } from '../core/protocol/record.js';
import type { TaskSpec } from '../core/protocol/spec.js';
import { attemptsLeft, withLost } from '../core/review/attempts.js';
import type { Executor, Occasion } from '../core/review/executor.js';

function attemptsIn(cause: Error, agent: string, allowed: number): Attempt[] | undefined {
  if (isFailureOf(cause, FAILURES.attempt)) return cause.details?.[0] as Attempt[];
  if (isFailureOf(cause, FAILURES.changed)) return undefined;
  const carried = cause instanceof TimeoutFailure ? (cause.lastHeartbeatDetails as Attempt[] | undefined) : undefined;
  return withLost(carried ?? [], agent, allowed);
}

/** An activity that Temporal retries, or for a quick task a single local attempt. */
async function takeTurn(spec: TaskSpec, call: TaskCall, { summary }: Occasion): Promise<Reply<'countersignTask'>> {
  // A local activity has no heartbeat to carry earlier attempts in, so each attempt is recorded on its own.
  const maximumAttempts = spec.quick ? 1 : attemptsLeft(call.before, call.agent, spec.maxAttempts);
  const options = {
    summary,
    startToCloseTimeout: spec.timeoutMs + TIMEOUT_SLACK_MS,
    retry: { maximumAttempts, initialInterval: spec.backoffMs },
  };
  try {
    return await (spec.quick ? callLocal : callRemote)('countersignTask', call, options);
  } catch (error) {
    const attempts = attemptsIn(causeOf(error), call.agent, maximumAttempts);
    if (!attempts) throw error;
    return { attempts };
  }
}

export const activityExecutor: Executor = {
  call: (name, call, { summary }) => callLocal(name, call, { summary }),
  takeTurn,
  sleep: (ms, summary) => sleep(ms, { summary }),
  now: () => Date.now(),
  problemOf,
};
