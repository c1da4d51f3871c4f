import type { Call, Reply } from '../../workflows/core/protocol/activities.js';
import { afterReview } from '../../workflows/core/review/attempts.js';
import { allowAnotherRound, stepsToRedo, withFaulted } from '../../workflows/core/review/faults.js';
import type { Job } from '../definitions/job.js';
import type { Router } from '../routing/router.js';
import { checkDraft } from './checks.js';
import { planAhead } from './planning.js';

/** Checks a round's draft, tells the memory how its agents did, and plans the next round if there will be one. */
export async function checkRound(
  router: Router,
  job: Job,
  { successes, reviewerNext, next, ...call }: Call<'countersignCheck'>,
): Promise<Reply<'countersignCheck'>> {
  const checked = await checkDraft(job, call);
  const { problems } = checked;
  const final = problems.length > 0 || !reviewerNext;
  for (const outcome of final ? afterReview(successes, problems) : []) router.report(outcome);
  if (!next || !allowAnotherRound(problems)) return checked;

  const redone = stepsToRedo(problems, call.draft);
  const planned = await planAhead(router, job, {
    ...{ job: job.name, input: call.input, round: next.round },
    // The plan function gets a copy, so that it cannot change the review's verdict.
    problems: structuredClone(problems),
    fresh: Object.keys(call.facts).filter((step) => !redone.includes(step)),
    faulted: withFaulted(next.faulted, successes, problems),
  });
  return { ...checked, planned };
}
