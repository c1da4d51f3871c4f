import type { Feedback } from '../calls.js';
import { type Facts, factOf, markStale } from '../facts.js';
import type { Json } from '../json.js';
import type { Round } from '../record.js';
import type { ReviewSpec, Ruling } from '../spec.js';
import type { Caller } from './caller.js';
import { costOfRound, type Review, runRound } from './round.js';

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

/** Rounds of plan, execute and review, until a draft passes or a person is needed. Each is added to `rounds` as it ends. */
export async function runRounds(
  caller: Caller,
  { spec, input, firstRound = 1, ...earlier }: ReviewStart,
  rounds: Round[],
): Promise<ReviewEnd> {
  const { facts = {}, feedback = { problems: [], notes: [] } } = earlier;
  const review: Review = {
    caller,
    spec,
    input,
    facts,
    feedback,
    faulted: Object.assign(Object.create(null), earlier.faulted),
    budgetLeft: spec.budget,
    draftBytes: 0,
  };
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
