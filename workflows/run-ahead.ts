import { CancellationScope, condition } from '@temporalio/workflow';
import { oneByOne } from './caller.js';
import { callLocal, causeOf, TIMEOUT_SLACK_MS } from './calls.js';
import { type Call, type Reply, RUN_AHEAD } from './core/calls.js';
import { runsAhead } from './core/plan.js';
import type { Caller, Occasion } from './core/review/caller.js';
import type { TaskSpec } from './core/spec.js';

/** Resolves once the workflow has done all that it can. A condition is tried at once, and then only at such a point. */
function idle(): Promise<void> {
  let tries = 0;
  return condition(() => ++tries > 1);
}

/** What starts next depends on which step ended first, so the replies come in the worker's order, one at a time. */
function following(replies: Reply<'countersignRunAhead'>): Caller {
  const coming = new Map(replies);
  const waiting = new Map<string, (reply: unknown) => void>();
  void CancellationScope.nonCancellable(async () => {
    for (const [id, reply] of replies) {
      await idle();
      coming.delete(id);
      waiting.get(id)?.(reply);
    }
  });
  const known = <Known>({ id }: Occasion): Promise<Known> | undefined =>
    coming.has(id) ? (new Promise<unknown>((resolve) => waiting.set(id, resolve)) as Promise<Known>) : undefined;
  return {
    ...oneByOne,
    call: (name, call, occasion) => known(occasion) ?? oneByOne.call(name, call, occasion),
    takeTurn: (spec, call, occasion) => known(occasion) ?? oneByOne.takeTurn(spec, call, occasion),
  };
}

/**
 * Where some of these steps are quick, has the worker run ahead through the same code, in one local activity, for as
 * long as all that it meets is quick. The caller gives back the replies that the worker got, and makes the other calls.
 */
export async function callerFor(
  steps: TaskSpec[],
  work: Call<'countersignRunAhead'>,
  summary: string,
): Promise<Caller> {
  if (!runsAhead(steps)) return oneByOne;
  const options = {
    summary,
    startToCloseTimeout: RUN_AHEAD.endsByMs + TIMEOUT_SLACK_MS,
    retry: { maximumAttempts: 1 },
  };
  try {
    return following(await callLocal('countersignRunAhead', work, options));
  } catch (error) {
    causeOf(error);
    return oneByOne;
  }
}
