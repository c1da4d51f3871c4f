import { lapsingChanges, needsRework, votesSuffice, withDraftMarked } from '../../workflows/core/acting/standing.js';
import { requestersOf } from '../../workflows/core/approval/access.js';
import type { ActionAttempt, Lapse, Obstacle } from '../../workflows/core/protocol/acting.js';
import type { ReviewSpec, Ruling } from '../../workflows/core/protocol/spec.js';
import { sourceNames } from '../../workflows/core/review/facts.js';
import { checkCall } from '../../workflows/core/review/round.js';
import type { StepsRun } from '../../workflows/core/review/steps.js';
import type { Job } from '../definitions/job.js';
import { checkDraft } from '../review/checks.js';
import { readSources } from './read-sources.js';
import type { Means, Services } from './services.js';
import { believedVotes, handlerHasSigned } from './signatures.js';

type Attempt = ActionAttempt & { services: Services };

/** What was found before the action. With no obstacle, the approval stands. */
export type Recheck = Omit<Lapse, 'is' | 'obstacle'> & { obstacle?: Obstacle };

/** A source spares an approval only if both the run and today's job say so. */
const strictest = (job: Job, spec: ReviewSpec): ReviewSpec => ({
  ...spec,
  steps: spec.steps.map((step) => (job.tasks.get(step.name)?.spec.lapses === false ? step : { ...step, lapses: true })),
});

async function obstacleOfVotes(job: Job, attempt: Attempt, ruling: Ruling | undefined): Promise<Obstacle | undefined> {
  const { services, spec, overridden } = attempt;
  if (!ruling || 'fault' in ruling) return 'policy';
  const judged = { ...attempt, spec: strictest(job, spec) };
  const votes = await believedVotes(services.verifier, judged);
  // Only a person can override a check.
  const needed = { ...ruling, auto: ruling.auto && overridden.length === 0 };
  if (votes.length < attempt.votes.length) return 'unsigned';
  if (overridden.length > 0 && !(await handlerHasSigned(job, judged, 'override'))) return 'unsigned';
  return votesSuffice(votes, needed, job.spec.terms, requestersOf(attempt)) ? undefined : 'policy';
}

/** What today's policy says, whatever the checks make of facts that earlier actions have changed. */
const rulingOn = async (job: Job, attempt: Attempt): Promise<Ruling | undefined> =>
  (await checkDraft({ ...job, checks: new Map() }, checkCall(attempt))).ruling;

/** Facts that nobody signed may be made up to please the policy, so it must also be met on facts that are read now. */
async function holdsOnTrueFacts(job: Job, attempt: Attempt & Means): Promise<boolean> {
  if (!job.spec.hasPolicy || sourceNames(job.spec.review.steps).length === 0) return true;
  const votes = await believedVotes(attempt.services.verifier, attempt);
  if (votes.some(({ vouchesForFacts }) => vouchesForFacts)) return true;
  const { facts, problems } = await readSources(attempt.registry, attempt.router, attempt);
  const ruling = problems.length === 0 ? await rulingOn(job, { ...attempt, facts }) : undefined;
  return !(await obstacleOfVotes(job, attempt, ruling)) || handlerHasSigned(job, attempt, 'retry');
}

/** For an action after the first. Only a worker with a key has a reason to doubt that the first was approved. */
export async function checkApproval(job: Job, attempt: Attempt & Means): Promise<Obstacle | undefined> {
  if (!attempt.services.verifier) return undefined;
  // An approval covers the actions, and not taking one back.
  if (attempt.turn?.undo) return (await handlerHasSigned(job, attempt, 'undo')) ? undefined : 'unsigned';
  const obstacle = await obstacleOfVotes(job, attempt, (await checkDraft(job, checkCall(attempt))).ruling);
  return obstacle ?? ((await holdsOnTrueFacts(job, attempt)) ? undefined : 'policy');
}

/** Runs today's checks and policy on the facts that have just been read. */
export async function recheck(job: Job, attempt: Attempt, read: StepsRun): Promise<Recheck> {
  const { input, votes, overridden, repeats } = attempt;
  const spec = strictest(job, attempt.spec);
  const facts = withDraftMarked(spec, attempt.facts, read.facts);
  const isNew = spec.guard || read.changed.length + read.problems.length > 0;
  const found = { facts: isNew ? facts : undefined, tasks: read.tasks, passed: [], problems: read.problems };
  if (read.problems.length > 0) return { ...found, obstacle: 'checks' };
  // The draft of an action that may have happened is never written again.
  if (needsRework(spec, facts, votes.length > 0 || repeats !== undefined)) return { ...found, obstacle: 'rework' };

  const checked = { ...found, ...(await checkDraft(job, checkCall({ spec, input, facts }))) };
  // People and reviewers judged the old facts. An earlier attempt may itself have changed them.
  const wasJudged = (votes.length > 0 || spec.reviewer !== undefined) && !repeats;
  if (wasJudged && lapsingChanges(spec, attempt.facts, facts).length > 0) return { ...checked, obstacle: 'facts' };
  // A failure that was overridden may have grown, also where a change alone lapses nothing.
  if (checked.problems.length > 0 && overridden.length > 0 && read.changed.length > 0 && !repeats)
    return { ...checked, obstacle: 'facts' };
  if (!checked.ruling || checked.problems.some(({ code }) => !overridden.includes(code)))
    return { ...checked, obstacle: 'checks' };
  const obstacle = await obstacleOfVotes(job, attempt, checked.ruling);
  return obstacle ? { ...checked, obstacle, today: { terms: job.spec.terms, cases: job.spec.cases } } : checked;
}
