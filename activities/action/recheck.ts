import { lapsingChanges, needsRework, votesSuffice, withDraftMarked } from '../../workflows/core/acting/standing.js';
import type { ActionAttempt, Lapse, Obstacle } from '../../workflows/core/protocol/acting.js';
import type { ReviewSpec } from '../../workflows/core/protocol/spec.js';
import { checkCall } from '../../workflows/core/review/round.js';
import type { StepsRun } from '../../workflows/core/review/steps.js';
import type { Job } from '../definitions/job.js';
import { checkDraft } from '../review/checks.js';

/** What was found before the action. With no obstacle, the approval stands. */
export type Recheck = Omit<Lapse, 'is' | 'obstacle'> & { obstacle?: Obstacle };

/** A source spares an approval only if both the run and today's job say so. */
const strictest = (job: Job, spec: ReviewSpec): ReviewSpec => ({
  ...spec,
  steps: spec.steps.map((step) => (job.tasks.get(step.name)?.spec.lapses === false ? step : { ...step, lapses: true })),
});

/** Runs today's checks and policy on the facts that have just been read. */
export async function recheck(job: Job, attempt: ActionAttempt, read: StepsRun): Promise<Recheck> {
  const { input, votes, overridden, requester, repeats } = attempt;
  const spec = strictest(job, attempt.spec);
  const facts = withDraftMarked(spec, attempt.facts, read.facts);
  const isNew = read.changed.length + read.problems.length > 0;
  const found = { facts: isNew ? facts : undefined, tasks: read.tasks, passed: [], problems: read.problems };
  if (read.problems.length > 0) return { ...found, obstacle: 'checks' };
  // The draft of an action that may have happened is never written again.
  if (needsRework(spec, facts, votes.length > 0 || repeats !== undefined)) return { ...found, obstacle: 'rework' };

  const checked = { ...found, ...(await checkDraft(job, checkCall({ spec, input, facts }))) };
  const { problems, ruling } = checked;
  // People and reviewers judged the old facts. An earlier attempt may itself have changed them.
  const wasJudged = (votes.length > 0 || spec.reviewer !== undefined) && !repeats;
  if (wasJudged && lapsingChanges(spec, attempt.facts, facts).length > 0) return { ...checked, obstacle: 'facts' };
  if (!ruling || problems.some(({ code }) => !overridden.includes(code))) return { ...checked, obstacle: 'checks' };
  const { terms } = job.spec;
  if ('fault' in ruling) return { ...checked, obstacle: 'policy', detail: ruling.fault };
  return votesSuffice(votes, ruling, terms, requester) ? checked : { ...checked, obstacle: 'policy', terms };
}
