import { callQuick, causeOf, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { type Call, type Reply, RUN_AHEAD } from '../core/protocol/activities.js';
import type { TaskSpec } from '../core/protocol/spec.js';
import type { Executor, Occasion } from '../core/review/executor.js';
import { runsAhead } from '../core/review/plan.js';
import { activityExecutor } from './activity-executor.js';

/** Between a reply and its next call, a review only passes values along a chain of promises, far shorter than this. */
const LONGEST_CHAIN = 50;

/** Resolves once the review has done all that it can with what it has. */
async function idle(): Promise<void> {
  for (let link = 0; link < LONGEST_CHAIN; link++) await undefined;
}

/** What starts next depends on which step ended first, so the replies come in the worker's order, one at a time. */
function following(replies: Reply<'countersignRunAhead'>): Executor {
  const coming = new Map(replies);
  const waiting = new Map<string, (reply: unknown) => void>();
  void (async () => {
    for (const [id, reply] of replies) {
      await idle();
      coming.delete(id);
      waiting.get(id)?.(reply);
    }
  })();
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
  const options = { summary, startToCloseTimeout: RUN_AHEAD.endsByMs + TIMEOUT_SLACK_MS };
  try {
    return following((await callQuick('countersignRunAhead', work, options)) ?? []);
  } catch (error) {
    causeOf(error);
    return activityExecutor;
  }
}
