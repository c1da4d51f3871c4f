import { CancellationScope } from '@temporalio/workflow';
import { publish } from '../approval/publish.js';
import type { Called } from '../core/protocol/acting.js';
import { replayFormat1Attempt } from '../format-1/acting.js';
import { attemptAction, tellKeepers } from './attempt.js';
import { lapse } from './lapse.js';
import type { Conclusion } from './outcome.js';
import { carryOutProcedure, endProcedure } from './procedure.js';
import { end, type Phase, type Run } from './run.js';
import { seeThrough } from './see-through.js';

export async function endWith(run: Run, { action, reason }: Conclusion): Promise<Phase> {
  const { actions, claim } = run.state.record;
  if (actions) return endProcedure(run);
  const isDone = action.outcome === 'done';
  const phase = end(run, isDone ? 'completed' : 'action_failed', reason);
  // An attempt that knew the outcome has told the keepers itself.
  if (action.settledBy) await tellKeepers(claim, isDone ? 'spent' : 'unspent');
  return phase;
}

/** From the first go-ahead on, nothing can cancel the run. */
export function followThrough(run: Run, called: Called): Promise<Phase> {
  return CancellationScope.nonCancellable(async () =>
    run.state.record.actions ? carryOutProcedure(run, called) : endWith(run, await seeThrough(run, called)),
  );
}

/** Acts if what was approved still stands. */
export async function act(run: Run): Promise<Phase> {
  // If the run is terminated from here on, its history says whether it had the go-ahead.
  publish(run.state, run.spec.cases.approvers);
  const ended = (await replayFormat1Attempt(run)) ?? (await attemptAction(run));
  return ended.is === 'lapsed' ? lapse(run, ended) : followThrough(run, ended);
}
