import { msToNumber } from '@temporalio/common/time';
import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  ChildWorkflowFailure,
  isCancellation,
  scheduleActivity,
  scheduleLocalActivity,
  TemporalFailure,
  TerminatedFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { type Call, type Calls, FAILURES, type Reply } from './core/protocol/activities.js';
import { WORKFLOWS } from './core/protocol/names.js';
import { priorityOf } from './core/protocol/priorities.js';
import type { Problem } from './core/protocol/record.js';
import type { Delivery } from './core/review/executor.js';
import { CountersignError } from './core/values/error.js';

/** A lost worker is noticed this soon. Workers beat every two seconds. */
const HEARTBEAT_TIMEOUT_MS = 10_000;

/** Activities end themselves at their time-out. Temporal's own comes this much later, for one that cannot. */
export const TIMEOUT_SLACK_MS = 5000;

/** The start, and the scheduling and start of a workflow task. One that failed would have left more. */
const EVENTS_AT_FIRST_TASK = 3;

export const parseDuration: (text: never) => number = msToNumber;

/** For pure and short work: it costs one history event and no trip to the server, and may run twice. */
export function callLocal<Name extends keyof Calls>(
  name: Name,
  call: Call<Name>,
  options: Pick<ActivityOptions, 'summary' | 'retry' | 'startToCloseTimeout'>,
): Promise<Reply<Name>> {
  return scheduleLocalActivity(name, [call], {
    startToCloseTimeout: 10_000,
    retry: { maximumAttempts: 3 },
    ...options,
  });
}

/**
 * A local call of agents or sources. It gives `null` where the worker declines: the workflow task has failed before, or is
 * full. Replay compares no local activity's arguments, so they may tell what replay would not reproduce.
 */
export function callQuick<Name extends keyof Calls>(
  name: Name,
  call: Call<Name>,
  options: Pick<ActivityOptions, 'summary' | 'startToCloseTimeout'>,
): Promise<Reply<Name> | null> {
  const { runId, historyLength, unsafe } = workflowInfo();
  const surelyFirstTry = !unsafe.isReplaying && historyLength <= EVENTS_AT_FIRST_TASK;
  const delivery: Delivery = { quickIn: { id: `${runId}/${historyLength}`, surelyFirstTry } };
  return scheduleLocalActivity(name, [call, delivery], { ...options, retry: { maximumAttempts: 1 } });
}

export function callRemote<Name extends keyof Calls>(
  name: Name,
  call: Call<Name>,
  options: Pick<ActivityOptions, 'summary' | 'retry' | 'startToCloseTimeout' | 'cancellationType'>,
  delivery?: Delivery,
): Promise<Reply<Name>> {
  const info = workflowInfo();
  const priority = info.workflowType === WORKFLOWS.job ? priorityOf('jobActivity', info) : undefined;
  return scheduleActivity(name, delivery ? [call, delivery] : [call], {
    heartbeatTimeout: HEARTBEAT_TIMEOUT_MS,
    priority,
    ...options,
  });
}

/** What went wrong inside an activity or a child. Cancellations and bugs are thrown on. */
export function causeOf(error: unknown): Error {
  if (isCancellation(error) || !(error instanceof TemporalFailure)) throw error;
  const wrapped = error instanceof ActivityFailure || error instanceof ChildWorkflowFailure;
  return (wrapped && error.cause) || error;
}

export const isFailureOf = (cause: Error, type: string): cause is ApplicationFailure =>
  cause instanceof ApplicationFailure && cause.type === type;

/** A failed call as a problem that only a person can take further. */
export function problemOf(error: unknown, code: string): Problem {
  const cause = causeOf(error);
  if (error instanceof ChildWorkflowFailure && cause instanceof TerminatedFailure) {
    const message =
      'The review was terminated, by an operator or by Temporal for passing a limit on its history or messages. ' +
      `The last event of the workflow "${error.execution.workflowId}" gives the reason.`;
    return { code, message, unfixable: true };
  }
  if (isFailureOf(cause, 'too_large')) return { code: 'too_large', message: cause.message, unfixable: true };
  return { code: isFailureOf(cause, FAILURES.changed) ? 'job_changed' : code, message: cause.message, unfixable: true };
}

/** Any other error would leave the caller's workflow retrying its task for ever. */
export function checkingOptions<Checked>(check: () => Checked): Checked {
  try {
    return check();
  } catch (error) {
    throw error instanceof CountersignError ? ApplicationFailure.nonRetryable(error.message, error.code) : error;
  }
}
