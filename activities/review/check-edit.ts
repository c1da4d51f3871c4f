import type { Call, Reply } from '../../workflows/core/protocol/activities.js';
import { takeEdit } from '../definitions/draft-schema.js';
import type { Job } from '../definitions/job.js';
import { factFrom } from '../task/attempt.js';
import { checkDraft, inputOf } from './checks.js';

/** Holds a person's edit to the draft's schema and to the job's checks. */
export async function checkEdit(
  job: Job,
  { edit, ...call }: Call<'countersignCheckEdit'>,
): Promise<Reply<'countersignCheckEdit'>> {
  const taken = await takeEdit(job.steps.draft.output, call.facts[call.draft], edit);
  if ('fields' in taken) return { fields: taken.fields };
  const fact = factFrom(job.steps.draft, taken.value, await inputOf(job, call.input));
  return { fact, ...(await checkDraft(job, { ...call, facts: { ...call.facts, [call.draft]: taken.value } })) };
}
