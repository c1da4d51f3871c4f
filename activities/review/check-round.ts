import type { Call, Reply } from '../../workflows/core/protocol/activities.js';
import { afterReview } from '../../workflows/core/review/attempts.js';
import type { Job } from '../definitions/job.js';
import type { Router } from '../routing/router.js';
import { checkDraft } from './checks.js';

/** Checks a round's draft, and tells the memory how its agents did. */
export async function checkRound(
  router: Router,
  job: Job,
  { successes, reviewerNext, ...call }: Call<'countersignCheck'>,
): Promise<Reply<'countersignCheck'>> {
  const checked = await checkDraft(job, call);
  const { problems } = checked;
  const final = problems.length > 0 || !reviewerNext;
  for (const outcome of final ? afterReview(successes, problems) : []) router.report(outcome);
  return checked;
}
