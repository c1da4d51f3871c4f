import { CancellationScope, condition } from '@temporalio/workflow';
import { callLocal, causeOf, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { type Call, type Reply, RUN_AHEAD } from '../core/protocol/activities.js';
import type { TaskSpec } from '../core/protocol/spec.js';
import type { Executor, Occasion } from '../core/review/executor.js';
import { runsAhead } from '../core/review/plan.js';
import { activityExecutor } from './activity-executor.js';

/** Resolves once the workflow has done all that it can. A condition is tried at once, and then only at such a point. */
function idle(): Promise<void> {
  let tries = 0;
  return condition(() => ++tries > 1);
}

/** What starts next depends on which step ended first, so the replies come in the worker's order, one at a time. */
function following(replies: Reply<'countersignRunAhead'>): Executor {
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
    ...activityExecutor,
    call: (name, call, occasion) => known(occasion) ?? activityExecutor.call(name, call, occasion),
    takeTurn: (spec, call, occasion) => known(occasion) ?? activityExecutor.takeTurn(spec, call, occasion),
  };
}

/**
 * Where some of these steps are quick, has the worker run ahead through the same code, in one local activity, for as
 * long as all that it meets is quick. The executor gives back the replies that the worker got, and makes the other calls.
 */
export async function executorFor(
  steps: TaskSpec[],
  work: Call<'countersignRunAhead'>,
  summary: string,
): Promise<Executor> {
  if (!runsAhead(steps)) return activityExecutor;
  const options = {
    summary,
    startToCloseTimeout: RUN_AHEAD.endsByMs + TIMEOUT_SLACK_MS,
    retry: { maximumAttempts: 1 },
  };
  try {
    return following(await callLocal('countersignRunAhead', work, options));
  } catch (error) {
    causeOf(error);
    return activityExecutor;
  }
}
