import { afterReview } from '../workflows/core/attempts.js';
import type { Call, Reply } from '../workflows/core/calls.js';
import { allowAnotherRound, stepsToRedo, withFaulted } from '../workflows/core/review/faults.js';
import type { Job } from './define/job.js';
import { planAhead } from './planning.js';
import { checkDraft } from './review.js';
import type { Strategy } from './strategy.js';

/** Checks a round's draft, tells the memory how its agents did, and plans the next round if there will be one. */
export async function checkRound(
  strategy: Strategy,
  job: Job,
  { successes, reviewerNext, next, ...call }: Call<'countersignCheck'>,
): Promise<Reply<'countersignCheck'>> {
  const checked = await checkDraft(job, call);
  const { problems } = checked;
  const final = problems.length > 0 || !reviewerNext;
  for (const outcome of final ? afterReview(successes, problems) : []) strategy.report(outcome);
  if (!next || !allowAnotherRound(problems)) return checked;

  const redone = stepsToRedo(problems, call.draft);
  const planned = await planAhead(strategy, job, {
    ...{ job: job.name, input: call.input, round: next.round },
    // The plan function gets a copy, so that it cannot change the review's verdict.
    problems: structuredClone(problems),
    fresh: Object.keys(call.facts).filter((step) => !redone.includes(step)),
    faulted: withFaulted(next.faulted, successes, problems),
  });
  return { ...checked, planned };
}
