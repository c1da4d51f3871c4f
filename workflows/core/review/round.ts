import { iso } from '../approval/request.js';
import type { Assignments, CheckCall, Feedback, PlannedAhead } from '../protocol/activities.js';
import type { Round } from '../protocol/record.js';
import type { ReviewSpec, Ruling, TaskSpec } from '../protocol/spec.js';
import type { Failure, Outcome } from '../routing/outcome.js';
import { BOUNDS } from '../values/bounds.js';
import { type Json, shorten } from '../values/json.js';
import { afterReview, costOf, outcomeOf } from './attempts.js';
import type { Executor } from './executor.js';
import { evidenceOf, type Facts, factOf, only, valuesOf } from './facts.js';
import { needsPlanning, planProblems } from './plan.js';
import { askReviewer } from './reviewer.js';
import { runSteps } from './steps.js';
import { attemptTask } from './task.js';

/** What one round hands to the next. */
export interface Review extends PlannedAhead {
  executor: Executor;
  spec: ReviewSpec;
  input: Json;
  facts: Facts;
  feedback: Feedback;
  /** Each step's answers that a review has faulted. */
  faulted: Record<string, Failure[]>;
  budgetLeft?: number;
  draftBytes: number;
}

export interface RoundRun {
  round: Round;
  facts: Facts;
  ruling?: Ruling;
  /** The successes of this round's agents, before the review's word on them. */
  successes: Outcome[];
}

export const costOfRound = ({ tasks }: Round): number => costOf(tasks.flatMap(({ attempts }) => attempts));

const budgetLeftIn = ({ budgetLeft }: Review, round: Round): number | undefined =>
  budgetLeft === undefined ? undefined : budgetLeft - costOfRound(round);

export function checkCall({ spec, input, facts }: Pick<Review, 'spec' | 'input' | 'facts'>): CheckCall {
  const steps = spec.steps.map(({ name }) => name);
  return {
    job: spec.job,
    input,
    facts: valuesOf(facts),
    evidence: evidenceOf(facts, spec.steps),
    steps,
    draft: spec.draft,
  };
}

async function askPlanner(review: Review, planner: TaskSpec, run: RoundRun): Promise<string[] | undefined> {
  const { spec, input, budgetLeft, feedback } = review;
  const faulted = review.faulted[planner.name] ?? [];
  const label = `round ${run.round.round}`;
  const order = { job: spec.job, input, needs: {}, faulted, budgetLeft, reviewed: true, label };
  const planned = await attemptTask(review.executor, planner, {
    ...order,
    feedback: { problems: feedback.problems, notes: feedback.notes },
  });
  run.round.tasks.push(planned.record);
  if ('problem' in planned) return void run.round.problems.push(planned.problem);
  run.successes.push(outcomeOf(planned.record, faulted) as Outcome);
  return (planned.fact.value as { steps: string[] }).steps;
}

/** Fills in the round's plan or its problems. */
async function plan(review: Review, run: RoundRun): Promise<Partial<Assignments>> {
  const { spec, input, facts, faulted, feedback } = review;
  const { planner, steps } = spec;
  const { round } = run;
  const declared = planner ? undefined : steps.map(({ name }) => name);
  const listed = typeof planner === 'object' ? await askPlanner(review, planner, run) : declared;
  if (round.problems.length > 0) return {};
  if (declared && !needsPlanning(spec)) {
    round.plan = declared;
    return {};
  }
  const fresh = Object.keys(facts).filter((step) => !facts[step]?.stale);
  const call = { job: spec.job, input, round: round.round, problems: feedback.problems, plan: listed, fresh, faulted };
  const occasion = { id: `round ${round.round}/plan`, summary: `Plan (round ${round.round})` };
  const { plan: planned, ...assignments } =
    review.planned ?? (await review.executor.call('countersignPlan', call, occasion));
  review.planned = undefined;
  round.problems = planProblems(planned, spec);
  round.plan = [...new Set(planned)].slice(0, BOUNDS.steps).map((name) => shorten(name, BOUNDS.nameLength));
  return assignments;
}

async function execute(review: Review, run: RoundRun, assignments: Partial<Assignments>): Promise<void> {
  const { spec, input, feedback, faulted } = review;
  const { round } = run;
  const byName = new Map(spec.steps.map((step) => [step.name, step]));
  const done = await runSteps(review.executor, {
    ...{ ...assignments, spec, input, feedback, faulted },
    steps: round.plan.map((name) => byName.get(name) as TaskSpec),
    facts: only(review.facts, round.plan),
    label: `round ${round.round}`,
    budgetLeft: budgetLeftIn(review, round),
    otherBytes: review.draftBytes,
  });
  const draft = factOf(done.facts, spec.draft);
  run.facts = done.facts;
  run.successes.push(...done.successes);
  round.tasks.push(...done.tasks);
  round.problems = done.problems;
  round.draft = draft?.stale ? undefined : draft?.value;
}

/** Says whether the strategy memory has been told of the round's successes. */
async function check(review: Review, run: RoundRun): Promise<boolean> {
  const { executor, spec, input } = review;
  const { round, facts, successes } = run;
  const label = `round ${round.round}`;
  const call = { ...checkCall({ spec, input, facts }), successes, reviewerNext: spec.reviewer !== undefined };
  const checked = await executor.call('countersignCheck', call, { id: `${label}/check`, summary: `Review (${label})` });
  Object.assign(round, { passed: checked.passed, problems: checked.problems });
  run.ruling = checked.ruling;
  // Only 0.1.0's checks brought the next round's plan along.
  review.planned = checked.planned;
  if (!spec.reviewer || round.problems.length > 0) return true;
  const said = await askReviewer(executor, spec, spec.reviewer, {
    input,
    facts,
    label,
    budgetLeft: budgetLeftIn(review, round),
  });
  round.tasks.push(said.task);
  round.passed.push(...said.passed);
  round.problems = said.problems;
  return false;
}

/** Plans, executes and reviews once. Whatever goes wrong is a problem of the round. */
export async function runRound(review: Review, number: number): Promise<RoundRun> {
  const { executor } = review;
  const round: Round = { round: number, origin: 'agents', plan: [], tasks: [], passed: [], problems: [], endedAt: '' };
  const run: RoundRun = { round, facts: review.facts, successes: [] };
  let reported = false;
  try {
    const assignments = await plan(review, run);
    if (round.problems.length === 0) await execute(review, run, assignments);
    if (round.problems.length === 0) reported = await check(review, run);
  } catch (error) {
    round.problems = [executor.problemOf(error, round.plan.length === 0 ? 'plan_failed' : 'review_failed')];
  }
  const outcomes = reported ? [] : afterReview(run.successes, round.problems);
  const occasion = { id: `round ${number}/report`, summary: 'Tell the strategy memory' };
  if (outcomes.length > 0) await executor.call('countersignReport', { outcomes }, occasion);
  round.endedAt = iso(executor.now());
  return run;
}
