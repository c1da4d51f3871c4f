/** A guard has no agents and no review: its first attempt reads and checks, and acts too if the policy needs nobody. */

import { publish } from '../approval/publish.js';
import type { Facts } from '../core/review/facts.js';
import { type Json, sizeInBytes } from '../core/values/json.js';
import { followThrough } from './act.js';
import { attemptAction, look } from './attempt.js';
import { followChangedJob } from './drafting.js';
import { reasonOf } from './lapse.js';
import { adopt, end, nextRound, type Phase, type Run, showFacts } from './run.js';

export const factsOfCall = ({ spec }: Run, value: Json): Facts => ({
  [spec.review.draft]: { value, evidence: [], bytes: sizeInBytes(value) },
});

export async function takeCall(run: Run): Promise<Phase> {
  if (run.problems.some(({ code }) => code === 'job_changed')) await followChangedJob(run);
  const { spec, input, state } = run;
  run.facts = factsOfCall(run, input);
  showFacts(run, run.facts);
  const mayAct = spec.hasPolicy && !run.personRequired;
  // If the run is terminated from here on, its history says whether it had the go-ahead.
  publish(state, mayAct ? spec.cases.approvers : undefined);
  const ended = await (mayAct ? attemptAction(run) : look(run));
  const { facts = run.facts, passed = [] } = ended;
  if (ended.is === 'called') {
    adopt(
      run,
      [
        nextRound(run, 'call', {
          draft: input,
          tasks: ended.goAhead.action.recheck,
          passed,
          endedAt: ended.goAhead.action.startedAt,
        }),
      ],
      facts,
    );
    return followThrough(run, ended);
  }
  const { obstacle, tasks, problems, ruling } = ended;
  state.record.status = 'working';
  if (obstacle === 'automatic_limit') Object.assign(run, { personRequired: true, reason: reasonOf(ended) });
  return adopt(run, [nextRound(run, 'call', { draft: input, tasks, passed, problems })], facts, ruling);
}

export function refuseInput(run: Run, message: string): Phase {
  return adopt(run, [nextRound(run, 'call', { problems: [{ code: 'invalid_input', message }] })], {});
}

/** The caller can correct or repeat its call, so nobody is disturbed for that. Other problems make a case. */
export function refuseCall(run: Run): Phase | undefined {
  const { problems, spec, state } = run;
  if (!spec.review.guard) return undefined;
  const reason = problems.map(({ message }) => message).join(' ');
  const blocking = problems.filter(({ code }) => !spec.cases.overridable.includes(code));
  if (blocking.some(({ step, code }) => step === spec.review.draft || code === 'invalid_input')) {
    return end(run, 'refused', reason);
  }
  // An approval is not thrown away for a fault that may pass.
  const isUnread = state.record.requests.length === 0 && blocking.some(({ code }) => code === 'task_failed');
  return isUnread ? end(run, 'failed', reason) : undefined;
}
