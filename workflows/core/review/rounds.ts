import type { ReviewStart } from '../protocol/activities.js';
import type { Round } from '../protocol/record.js';
import type { Ruling } from '../protocol/spec.js';
import type { Executor } from './executor.js';
import { type Facts, factOf, markStale } from './facts.js';
import { allowAnotherRound, stepsToRedo, withFaulted } from './faults.js';
import { costOfRound, type Review, runRound } from './round.js';

export interface ReviewEnd {
  status: 'approved' | 'needs_human';
  rounds: Round[];
  facts: Facts;
  ruling?: Ruling;
}

/** Rounds of plan, execute and review, until a draft passes or a person is needed. Each is added to `rounds` as it ends. */
export async function runRounds(
  executor: Executor,
  { spec, input, firstRound = 1, planned, ...earlier }: ReviewStart,
  rounds: Round[],
): Promise<ReviewEnd> {
  const { facts = {}, feedback = { problems: [], notes: [] } } = earlier;
  const review: Review = {
    executor,
    spec,
    input,
    facts,
    feedback,
    faulted: Object.assign(Object.create(null), earlier.faulted),
    budgetLeft: spec.budget,
    draftBytes: 0,
    planned,
  };
  for (;;) {
    const { round, facts, ruling, successes } = await runRound(review, firstRound + rounds.length);
    const { problems } = round;
    rounds.push(round);
    if (problems.length === 0) return { status: 'approved', rounds, facts, ruling };
    if (rounds.length >= spec.maxRounds || !allowAnotherRound(problems)) {
      return { status: 'needs_human', rounds, facts, ruling };
    }

    review.faulted = withFaulted(review.faulted, successes, problems);
    const draft = factOf(facts, spec.draft);
    review.facts = markStale(facts, stepsToRedo(problems, spec.draft));
    review.feedback = { ...review.feedback, problems, previousDraft: draft?.value };
    review.draftBytes += round.draft === undefined ? 0 : (draft?.bytes ?? 0);
    if (review.budgetLeft !== undefined) review.budgetLeft -= costOfRound(round);
  }
}
