import { defineQuery, executeChild, setHandler, uuid4, workflowInfo } from '@temporalio/workflow';
import { callLocal, checkingOptions } from './calls.js';
import type { Feedback } from './core/calls.js';
import { evidenceOf, type Facts, factOf, markStale, valuesOf } from './core/facts.js';
import type { Json } from './core/json.js';
import { LIMITS } from './core/limits.js';
import { QUERIES, reviewIdOf, WORKFLOWS } from './core/names.js';
import { onlyKnown, wholeNumber } from './core/options.js';
import type { Problem, Round } from './core/record.js';
import type { ReviewSpec, Ruling } from './core/spec.js';
import { costOfRound, type Review, runRound } from './review-round.js';

export interface ReviewStart {
  spec: ReviewSpec;
  input: Json;
  /** The rest continues an earlier review, after a person has asked for more. */
  firstRound?: number;
  facts?: Facts;
  feedback?: Feedback;
  faulted?: Review['faulted'];
}

export interface ReviewEnd {
  status: 'approved' | 'needs_human';
  rounds: Round[];
  facts: Facts;
  ruling?: Ruling;
}

/** The child workflow: rounds of plan, execute and review, until a draft passes or a person is needed. */
export async function countersignReview({ spec, input, firstRound = 1, ...earlier }: ReviewStart): Promise<ReviewEnd> {
  const { facts = {}, feedback = { problems: [], notes: [] } } = earlier;
  const review: Review = {
    spec,
    input,
    facts,
    feedback,
    faulted: Object.assign(Object.create(null), earlier.faulted),
    budgetLeft: spec.budget,
    draftBytes: 0,
  };
  const rounds: Round[] = [];
  setHandler(defineQuery<Round[]>(QUERIES.rounds), () => rounds, { description: 'The rounds that are over' });

  for (;;) {
    const { round, facts, ruling, successes } = await runRound(review, firstRound + rounds.length);
    const { problems } = round;
    rounds.push(round);
    if (problems.length === 0) return { status: 'approved', rounds, facts, ruling };
    if (rounds.length >= spec.maxRounds || problems.some(({ unfixable }) => unfixable)) {
      return { status: 'needs_human', rounds, facts, ruling };
    }

    const atFault = problems.flatMap(({ step }) => step ?? []);
    for (const { task, agent } of successes.filter(({ task }) => atFault.includes(task))) {
      review.faulted[task] = [...(review.faulted[task] ?? []), { agent, kind: 'wrong' }];
    }
    const draft = factOf(facts, spec.draft);
    review.facts = markStale(facts, [...atFault, spec.draft]);
    review.feedback = { ...review.feedback, problems, previousDraft: draft?.value };
    review.draftBytes += round.draft === undefined ? 0 : (draft?.bytes ?? 0);
    if (review.budgetLeft !== undefined) review.budgetLeft -= costOfRound(round);
  }
}

export function startReview(start: ReviewStart, label: number | string): Promise<ReviewEnd> {
  return executeChild<typeof countersignReview>(WORKFLOWS.review, {
    workflowId: reviewIdOf(workflowInfo().workflowId.slice(0, 230), label),
    args: [start],
    staticSummary: `${start.spec.job}: plan, execute and review`,
  });
}

/** All that a workflow needs of a job. Import the job with `import type`, so that its code stays out of the bundle. */
export interface JobTypes {
  name: string;
  prepare(input: never): unknown;
  readonly draftType?: unknown;
}

/** `approved` is the review's verdict only: no person has confirmed anything yet. */
export type ReviewResult<Draft> = {
  /** The other steps' outputs, by task name. */
  facts: Record<string, Json>;
  evidence: string[];
  rounds: Round[];
  /** The last round's problems. */
  problems: Problem[];
} & ({ status: 'approved'; draft: Draft } | { status: 'needs_human'; draft?: Draft });

/** Plans, executes and reviews a job's steps in a child workflow. It asks nobody and never acts. */
export async function planExecuteReview<Job extends JobTypes>(
  name: Job['name'],
  input: Parameters<Job['prepare']>[0],
  options: { maxRounds?: number } = {},
): Promise<ReviewResult<NonNullable<Job['draftType']>>> {
  const limit = checkingOptions(() => {
    onlyKnown('planExecuteReview', options, ['maxRounds']);
    return options.maxRounds === undefined ? undefined : wholeNumber('maxRounds', options.maxRounds, LIMITS.rounds);
  });
  const call = { job: name, input: input as Json };
  const { review } = await callLocal('countersignDescribeJob', call, { summary: `${name}: check the input` });
  const spec = { ...review, maxRounds: limit ?? review.maxRounds };
  const { status, rounds, facts } = await startReview({ spec, input: call.input }, uuid4().slice(0, 8));
  const { [spec.draft]: draft, ...others } = valuesOf(facts);
  const problems = rounds.at(-1)?.problems ?? [];
  const result = { status, draft, facts: others, evidence: evidenceOf(facts, spec.steps), rounds, problems };
  return result as ReviewResult<NonNullable<Job['draftType']>>;
}
