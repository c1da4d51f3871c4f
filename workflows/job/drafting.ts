import { workflowInfo } from '@temporalio/workflow';
import { publish } from '../approval/publish.js';
import { callLocal, problemOf } from '../call-activity.js';
import type { ReviewStart } from '../core/protocol/activities.js';
import { priorityOf } from '../core/protocol/priorities.js';
import { factOf, markStale, sourceNames } from '../core/review/facts.js';
import { stepsToRedo } from '../core/review/faults.js';
import { startReview } from '../review/review.js';
import { adopt, budgetLeft, nextRound, type Phase, type Run, showJob } from './run.js';

/** A run keeps its steps until they no longer exist and a person asks for another try. Its limits never change. */
export async function followChangedJob(run: Run): Promise<void> {
  const { job, maxRounds, concurrency, budget } = run.spec.review;
  const today = await callLocal('countersignDescribeJob', { job }, { summary: `${job}: read today's steps` });
  run.spec = {
    ...run.spec,
    draftSchema: today.draftSchema,
    moneySchemas: today.moneySchemas,
    actions: today.actions,
    review: { ...today.review, maxRounds, concurrency, budget },
  };
  run.facts = {};
  showJob(run);
}

/** People take days, so a later review reads every source again, and reuses only what rests on unchanged ones. */
function continuation({
  state: { record },
  spec: { review },
  facts,
  problems,
  notes,
  edits,
}: Run): Partial<ReviewStart> {
  const again = [...sourceNames(review.steps), ...stepsToRedo(problems, review.draft)];
  const agent = factOf(facts, review.draft)?.agent;
  return {
    faulted: agent === undefined ? {} : { [review.draft]: [{ agent, kind: 'wrong' }] },
    firstRound: record.rounds.length + 1,
    facts: markStale(facts, again),
    feedback: { problems, notes, edits, previousDraft: record.draft },
  };
}

async function review(run: Run, more: () => Partial<ReviewStart>, maxRounds: number): Promise<Phase> {
  publish(run.state);
  try {
    if (run.problems.some(({ code }) => code === 'job_changed')) await followChangedJob(run);
    const start = { spec: { ...run.spec.review, maxRounds, budget: budgetLeft(run) }, input: run.input, ...more() };
    const priority = priorityOf('review', workflowInfo());
    const { rounds, facts, ruling } = await startReview(start, run.state.record.rounds.length + 1, priority);
    return adopt(run, rounds, facts, ruling);
  } catch (error) {
    return adopt(run, [nextRound(run, 'agents', { problems: [problemOf(error, 'review_failed')] })], run.facts);
  }
}

export function draft(run: Run): Promise<Phase> {
  const isFirst = run.state.record.rounds.length === 0;
  return review(run, () => (isFirst ? { planned: run.planned } : continuation(run)), run.roundsGranted);
}

/** Works out again what rests on facts that have just changed. An approved draft is kept unless that changes its needs. */
export function rework(run: Run, isApproved: boolean): Promise<Phase> {
  const { spec, notes, edits, state } = run;
  const { draft: step, maxRounds } = spec.review;
  const draft = factOf(run.facts, step);
  const facts = isApproved && draft ? { ...run.facts, [step]: { ...draft, stale: false } } : run.facts;
  const more = { firstRound: state.record.rounds.length + 1, facts, feedback: { problems: [], notes, edits } };
  return review(run, () => more, isApproved ? 1 : maxRounds);
}
