/** 0.1.0 read the sources, checked and acted in separate activities. Replay needs their order, and not their arguments. */

import { CancellationScope } from '@temporalio/workflow';
import { callRemote, causeOf, isFailureOf } from '../call-activity.js';
import { iso } from '../core/approval/request.js';
import type { Called, Lapse } from '../core/protocol/acting.js';
import type { Checked } from '../core/protocol/activities.js';
import { factOf, markStale, sourceNames } from '../core/review/facts.js';
import { runSteps } from '../core/review/steps.js';
import { BOUNDS } from '../core/values/bounds.js';
import type { Json } from '../core/values/json.js';
import { keepChanging } from '../job/lapse.js';
import type { Run } from '../job/run.js';
import { executorFor } from '../review/run-ahead.js';
import { replaysFormat1 } from './patch.js';
import { FORMAT_1_ACT, FORMAT_1_FAILURES, goAheadOfFormat1 } from './stored.js';

type Rechecked = Checked & { action?: { idempotencyKey: string } };

async function reread({ spec: { review: spec }, input, facts }: Run): Promise<Lapse & Rechecked> {
  const steps = spec.steps.filter(({ source, name }) => source && factOf(facts, name));
  const executor = await executorFor(steps, {} as never, 'Read again');
  const order = { spec, steps, input, facts: markStale(facts, sourceNames(steps)), label: 'before acting' };
  const { changed, successes: _none, ...read } = await runSteps(executor, order);
  const found = { is: 'lapsed', obstacle: changed.length > 0 ? 'facts' : 'checks', passed: [], ...read } as const;
  if (read.problems.length > 0 || !replaysFormat1()) return { ...found, passed: [] };
  const checked = await executor.call('countersignRecheck' as never, {} as never, { id: 'check', summary: '' }).then(
    (reply) => reply as Rechecked,
    (error: unknown) => ({ passed: [], problems: [executor.problemOf(error, 'review_failed')] }),
  );
  return { ...found, ...checked };
}

async function act(
  run: Run,
  { tasks, action }: Lapse & Required<Pick<Rechecked, 'action'>>,
): Promise<Called | undefined> {
  const approvedBy = run.votes.map(({ by }) => by);
  const goAhead = goAheadOfFormat1({ ...action, approvedBy, settlers: run.spec.cases.approvers }, iso(Date.now()));
  goAhead.action.recheck = tasks;
  Object.assign(run.state.record, { action: goAhead.action, status: 'acting' });
  const options = { summary: '', startToCloseTimeout: 1 };
  try {
    const reply = await CancellationScope.nonCancellable(() => callRemote(FORMAT_1_ACT as never, {} as never, options));
    return { is: 'called', goAhead, outcome: 'done', result: (reply as { result?: Json }).result };
  } catch (error) {
    const cause = causeOf(error);
    if (isFailureOf(cause, FORMAT_1_FAILURES.stale)) {
      return void Object.assign(run.state.record, { action: undefined, status: 'working' });
    }
    goAhead.idempotent = isFailureOf(cause, FORMAT_1_FAILURES.toRepeat);
    const outcome = isFailureOf(cause, FORMAT_1_FAILURES.refused) ? 'not_done' : 'unknown';
    const message = cause.name === 'TimeoutFailure' ? 'Its worker stopped reporting.' : cause.message;
    return { is: 'called', goAhead, outcome, error: message };
  }
}

/** How 0.1.0's attempt ended. Nothing where it never got that far: the run then takes today's way. */
export async function replayFormat1Attempt(run: Run): Promise<Called | Lapse | undefined> {
  for (let lateStarts = 1; run.spec.format === undefined && replaysFormat1(); lateStarts++) {
    const { action, ...found } = await reread(run);
    if (!replaysFormat1()) break;
    const stands = found.obstacle !== 'facts' && found.problems.every(({ code }) => run.overridden.includes(code));
    if (!stands || !action) return found;
    const scope = CancellationScope.current();
    if (scope.consideredCancelled) await scope.cancelRequested;
    const called = await act(run, { ...found, action });
    if (called) return called;
    if (lateStarts === BOUNDS.lapses && replaysFormat1()) {
      return { ...found, problems: [keepChanging(`${lateStarts} last reads before the action differed or failed`)] };
    }
  }
  return undefined;
}
