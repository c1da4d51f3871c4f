/** Holds a past run to today's checks, policy and limits. It calls no agent, source or action. */

import { mayStand } from '../../workflows/core/acting/procedure.js';
import { describeFields } from '../../workflows/core/approval/judge.js';
import { approvalsNeeded, stagesOf } from '../../workflows/core/approval/stages.js';
import type { JudgedRun, Trial } from '../../workflows/core/backtest/tally.js';
import type { Round, RunRecord } from '../../workflows/core/protocol/record.js';
import { firstAnswerOf } from '../../workflows/core/record/first-answer.js';
import { spendsOf } from '../action/claim.js';
import { misfitOf } from '../definitions/draft-schema.js';
import type { Job } from '../definitions/job.js';
import { messageOf } from '../secrets.js';
import { checkDraft } from './checks.js';

type Seen = Pick<RunRecord, 'input' | 'draft' | 'facts' | 'evidence'>;

async function trialOf(job: Job, { input = null, draft, facts, evidence }: Seen, at: string): Promise<Trial> {
  if (draft === undefined) throw new Error('Its record had no room for its draft.');
  const misfit = await misfitOf(job.steps.draft.output, draft);
  if (misfit.length > 0) throw new Error(`Its draft does not fit today's schema. ${describeFields(misfit)}`);
  const { review, terms } = job.spec;
  const call = {
    ...{ job: job.name, input: review.guard ? draft : input, evidence, draft: review.draft },
    ...{ facts: { ...facts, [review.draft]: draft }, steps: Object.keys(facts) },
  };
  const { problems, ruling } = await checkDraft(job, call);
  const crash = problems.find(({ code }) => !job.checks.has(code));
  if (crash || (ruling && 'fault' in ruling)) throw new Error(crash?.message ?? (ruling as { fault: string }).fault);
  return {
    atMs: Date.parse(at),
    failed: problems.map(({ code }) => code),
    approvals: ruling?.auto ? 0 : approvalsNeeded(ruling ? stagesOf(ruling, terms) : [terms]),
    spends: await spendsOf(job, call, true),
  };
}

async function firstTrialOf(job: Job, record: RunRecord): Promise<Trial | undefined> {
  const { request } = firstAnswerOf(record) ?? {};
  const round = request ? record.rounds.find((one) => one.round === request.round) : record.rounds.at(-1);
  if (!round || (round.draft === undefined && !round.draftOmitted)) return undefined;
  if (request?.shownOmitted) throw new Error('Its record no longer holds the facts that people were shown.');
  const at = request?.openedAt ?? record.action?.startedAt ?? round.endedAt;
  const trial = await trialOf(job, { ...record, ...request?.shown, draft: round.draft }, at);
  // A reviewer is an agent, so its word on that day stands.
  const criteria = ({ problems }: Round): string[] =>
    problems.flatMap(({ code }) => (job.spec.review.criteria.includes(code) ? code : []));
  return { ...trial, failed: [...trial.failed, ...criteria(round)] };
}

async function actedTrialOf(job: Job, record: RunRecord): Promise<JudgedRun['acted']> {
  const first = record.earlierActions?.[0] ?? record.action;
  if (!first || !mayStand(record)) return undefined;
  const trial = await trialOf(job, record, first.startedAt);
  const wasOverridden = (code: string): boolean =>
    job.spec.cases.overridable.includes(code) &&
    !!record.rounds.at(-1)?.problems.some((problem) => problem.code === code);
  return { ...trial, failed: trial.failed.filter((code) => !wasOverridden(code)), approvedBy: first.approvedBy.length };
}

export async function judgePastRun(job: Job, record: RunRecord): Promise<JudgedRun> {
  const { verdict, by = [] } = firstAnswerOf(record) ?? {};
  const run = {
    runId: record.runId,
    objection: verdict && verdict !== 'approve' ? { decision: verdict, by } : undefined,
  };
  const trials = await Promise.allSettled([firstTrialOf(job, record), actedTrialOf(job, record)]);
  // What can be judged still counts against the limits.
  const [first, acted] = trials.map((trial) => (trial.status === 'fulfilled' ? trial.value : undefined));
  const fault = trials.find((trial) => trial.status === 'rejected');
  return { ...run, first, acted: acted as JudgedRun['acted'], unjudged: fault && messageOf(fault.reason) };
}
