/**
 * Whoever reaches Temporal can write an attempt. So where the worker knows a key, all that decides what is read, what
 * is judged and under which idempotency key it is done comes from today's job.
 */

import type { ActionAttempt } from '../../workflows/core/protocol/acting.js';
import type { ReviewSpec } from '../../workflows/core/protocol/spec.js';
import { factOf, sourceNames } from '../../workflows/core/review/facts.js';
import type { Job } from '../definitions/job.js';
import { changed } from '../definitions/registry.js';

/** Every source that a check or the policy can see is read again, and no read can replace the draft. */
function believedSpec({ spec: { review: today } }: Job, { spec, facts }: ActionAttempt): ReviewSpec {
  const others = today.steps.filter(({ name }) => name !== today.draft);
  const isUnread = (name: string): boolean => !!factOf(facts, name) && !spec.steps.some((step) => step.name === name);
  if (
    typeof spec.draft !== 'string' ||
    others.some(({ name }) => name === spec.draft) ||
    sourceNames(others).some(isUnread)
  ) {
    changed("The job's steps are no longer those of this run.");
  }
  const steps = spec.steps.map((step) => {
    const source = others.find(({ name, source }) => source && name === step.name);
    if (source) return { ...source, lapses: step.lapses };
    // A task never stands in for a source, and a source that is gone says so when it is read.
    const isGone =
      typeof step.name === 'string' && step.name !== spec.draft && !today.steps.some(({ name }) => name === step.name);
    return { ...step, source: step.source && isGone };
  });
  return { ...spec, job: today.job, steps, concurrency: today.concurrency };
}

/** The first action is always checked first, and only a job with several has later ones. */
function believedTurn(
  { spec: { actions = [] } }: Job,
  turn: NonNullable<ActionAttempt['turn']>,
): ActionAttempt['turn'] {
  const index = actions.findIndex(({ name }) => name === turn.name);
  if (index < 0) changed("The job's actions are no longer the approved ones.");
  return { ...turn, undo: turn.undo ? true : undefined, rereads: index === 0 && !turn.undo };
}

export function believedAttempt<Attempt extends ActionAttempt>(job: Job, attempt: Attempt): Attempt {
  const { input, facts, turn } = attempt;
  const spec = believedSpec(job, attempt);
  return {
    ...attempt,
    spec,
    // A guard's sources read by its input, which must not be about another order than its draft.
    input: job.spec.review.guard ? (factOf(facts, spec.draft)?.value ?? null) : input,
    turn: turn ? believedTurn(job, turn) : undefined,
  };
}
