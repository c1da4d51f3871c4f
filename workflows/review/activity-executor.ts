/** Carries out a review's calls as activities and timers. */

import { sleep, TimeoutFailure, workflowInfo } from '@temporalio/workflow';
import {
  callLocal,
  callQuick,
  callRemote,
  causeOf,
  isFailureOf,
  problemOf,
  TIMEOUT_SLACK_MS,
} from '../call-activity.js';
import { FAILURES, type Reply, type TaskCall } from '../core/protocol/activities.js';
import { WORKFLOWS } from '../core/protocol/names.js';
import type { Attempt } from '../core/protocol/record.js';
import type { TaskSpec } from '../core/protocol/spec.js';
import { attemptsLeft, withLost } from '../core/review/attempts.js';
import type { Executor, Occasion } from '../core/review/executor.js';
import { sizeInBytes } from '../core/values/json.js';
import { checkRoomInHistory } from './history-limits.js';

function attemptsIn(cause: Error, agent: string, allowed: number): Attempt[] | undefined {
  if (isFailureOf(cause, FAILURES.attempt)) return cause.details?.[0] as Attempt[];
  if (isFailureOf(cause, FAILURES.changed)) return undefined;
  const carried = cause instanceof TimeoutFailure ? (cause.lastHeartbeatDetails as Attempt[] | undefined) : undefined;
  return withLost(carried ?? [], agent, allowed);
}

/** A copy for each of 500 steps would fill the history. */
const MOST_COPIED_INPUT_BYTES = 16 * 1024;

/** The reply, or the attempts that ended in this failure. */
async function turn<Made>(
  { agent }: TaskCall,
  allowed: number,
  making: Promise<Made>,
): Promise<Made | Reply<'countersignTask'>> {
  try {
    return await making;
  } catch (error) {
    const attempts = attemptsIn(causeOf(error), agent, allowed);
    if (!attempts) throw error;
    return { attempts };
  }
}

/** An activity that Temporal retries, or for a quick task a single local attempt. */
async function takeTurn(spec: TaskSpec, call: TaskCall, { summary }: Occasion): Promise<Reply<'countersignTask'>> {
  const inReview = workflowInfo().workflowType === WORKFLOWS.review;
  if (inReview) checkRoomInHistory();
  const options = { summary, startToCloseTimeout: spec.timeoutMs + TIMEOUT_SLACK_MS };
  // A local activity has no heartbeat to carry earlier attempts in, so each attempt is recorded on its own.
  const quickReply = spec.quick && (await turn(call, 1, callQuick('countersignTask', call, options)));
  if (quickReply) return quickReply;

  const maximumAttempts = attemptsLeft(call.before, call.agent, spec.maxAttempts);
  const retried = { ...options, retry: { maximumAttempts, initialInterval: spec.backoffMs } };
  const making =
    inReview && sizeInBytes(call.input) > MOST_COPIED_INPUT_BYTES
      ? callRemote('countersignTask', { ...call, input: null }, retried, { withoutInput: true })
      : callRemote('countersignTask', call, retried);
  return turn(call, maximumAttempts, making);
}

export const activityExecutor: Executor = {
  call: (name, call, { summary }) => callLocal(name, call, { summary }),
  takeTurn,
  sleep: (ms, summary) => sleep(ms, { summary }),
  now: () => Date.now(),
  problemOf,
};
