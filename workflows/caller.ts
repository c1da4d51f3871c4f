/** Carries out a review's calls as activities and timers. */

import { sleep, TimeoutFailure } from '@temporalio/workflow';
import { callLocal, callRemote, causeOf, isFailureOf, problemOf, TIMEOUT_SLACK_MS } from './calls.js';
import { attemptsLeft, withLost } from './core/attempts.js';
import { type Call, FAILURES, type Reply, RUN_AHEAD_MS, type TaskCall } from './core/calls.js';
import type { Attempt } from './core/record.js';
import type { Caller, Occasion } from './core/review/caller.js';
import type { TaskSpec } from './core/spec.js';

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

export const oneByOne: Caller = {
  call: (name, call, { summary }) => callLocal(name, call, { summary }),
  takeTurn,
  sleep: (ms, summary) => sleep(ms, { summary }),
  now: () => Date.now(),
  problemOf,
};

/**
 * Where some of these steps are quick, has the worker run ahead through the same code, in one local activity, for as
 * long as all that it meets is quick. The caller gives back the replies that the worker got, and makes the other calls.
 */
export async function callerFor(
  steps: TaskSpec[],
  work: Call<'countersignRunAhead'>,
  summary: string,
): Promise<Caller> {
  if (!steps.some(({ quick }) => quick)) return oneByOne;
  const options = { summary, startToCloseTimeout: RUN_AHEAD_MS + 10_000, retry: { maximumAttempts: 1 } };
  const replies = await callLocal('countersignRunAhead', work, options).then(
    (known) => new Map(known),
    (error: unknown) => {
      causeOf(error);
      return new Map<string, unknown>();
    },
  );
  const known = <Known>({ id }: Occasion): Promise<Known> | undefined =>
    replies.has(id) ? Promise.resolve(replies.get(id) as Known) : undefined;
  return {
    ...oneByOne,
    call: (name, call, occasion) => known(occasion) ?? oneByOne.call(name, call, occasion),
    takeTurn: (spec, call, occasion) => known(occasion) ?? takeTurn(spec, call, occasion),
  };
}
