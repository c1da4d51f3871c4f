import type { Priority } from '@temporalio/common';
import { defineQuery, executeChild, setHandler, uuid4, workflowInfo } from '@temporalio/workflow';
import { callLocal, checkingOptions } from '../call-activity.js';
import type { ReviewStart } from '../core/protocol/activities.js';
import { QUERIES, reviewIdOf, unfittedReviewIdOf, WORKFLOWS } from '../core/protocol/names.js';
import type { Problem, Round } from '../core/protocol/record.js';
import { evidenceOf, valuesOf } from '../core/review/facts.js';
import { type ReviewEnd, runRounds } from '../core/review/rounds.js';
import { BOUNDS } from '../core/values/bounds.js';
import type { Json } from '../core/values/json.js';
import { onlyKnown, wholeNumber } from '../core/values/options.js';
import { replaysFormat1 } from '../format-1/patch.js';
import { checkResultFits } from './history-limits.js';
import { executorFor } from './run-ahead.js';

/** The child workflow. */
export async function countersignReview(start: ReviewStart): Promise<ReviewEnd> {
  const rounds: Round[] = [];
  setHandler(defineQuery<Round[]>(QUERIES.rounds), () => rounds, { description: 'The rounds that are over' });
  const executor = await executorFor(start.spec.steps, { review: start }, 'Plan, run the quick steps and review');
  return checkResultFits(await runRounds(executor, start, rounds));
}

export function startReview(start: ReviewStart, label: number | string, priority?: Priority): Promise<ReviewEnd> {
  const { workflowId } = workflowInfo();
  const [id, formerId] = [reviewIdOf(workflowId, label), unfittedReviewIdOf(workflowId, label)];
  return executeChild<typeof countersignReview>(WORKFLOWS.review, {
    workflowId: id !== formerId && replaysFormat1() ? formerId : id,
    args: [start],
    priority,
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
    return options.maxRounds === undefined ? undefined : wholeNumber('maxRounds', options.maxRounds, BOUNDS.rounds);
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
