/** What a task's attempts so far allow next. */

import type { Attempt, Problem, TaskRecord } from '../protocol/record.js';
import type { TaskSpec } from '../protocol/spec.js';
import type { Failure, Outcome } from '../routing/outcome.js';

const LONGEST_BACKOFF_MS = 60_000;
/** An agent that asks for a longer wait has had its turn, so that another agent or a person can step in. */
const LONGEST_RETRY_AFTER_MS = 300_000;

const mayPass = ({ result, permanent }: Attempt): boolean => result === 'unknown' || (result === 'error' && !permanent);

/** An error that may pass spends one attempt; anything else ends the agent's turn. */
export function attemptsLeft(attempts: Attempt[], agent: string, maxAttempts: number): number {
  const own = attempts.filter((attempt) => attempt.agent === agent);
  return own.every((attempt) => mayPass(attempt) && (attempt.retryAfterMs ?? 0) <= LONGEST_RETRY_AFTER_MS)
    ? Math.max(0, maxAttempts - own.length)
    : 0;
}

/** How long to wait before this agent's next attempt. */
export function backoffBefore(attempts: Attempt[], agent: string, { backoffMs }: Pick<TaskSpec, 'backoffMs'>): number {
  const own = attempts.filter((attempt) => attempt.agent === agent);
  if (own.length === 0) return 0;
  const doubled = Math.min(backoffMs * 2 ** (own.length - 1), Math.max(backoffMs, LONGEST_BACKOFF_MS));
  return Math.max(doubled, own.at(-1)?.retryAfterMs ?? 0);
}

/** An attempt that was lost with its worker says nothing about the agent. */
export function failuresOf(attempts: Attempt[]): Failure[] {
  return attempts
    .filter(({ result }) => result === 'error' || result === 'invalid_output')
    .map((attempt) => ({ agent: attempt.agent, kind: mayPass(attempt) ? 'error' : 'wrong' }));
}

/** Fills in for the attempts that Temporal made and that never reported. */
export function withLost(reported: Attempt[], agent: string, made: number): Attempt[] {
  const lost = Array.from(
    { length: Math.max(0, made - reported.length) },
    (): Attempt => ({ agent, result: 'unknown' }),
  );
  return [...reported, ...lost];
}

export const costOf = (attempts: Attempt[]): number => attempts.reduce((sum, { cost = 0 }) => sum + cost, 0);

/** What the strategy memory hears of the last of these attempts. */
export function outcomeOf({ task, attempts }: TaskRecord, earlier: Failure[]): Outcome | undefined {
  const last = attempts.at(-1);
  const result = last?.result === 'success' ? 'success' : failuresOf(attempts.slice(-1))[0]?.kind;
  if (!last || !result) return undefined;
  const { agent, durationMs, cost, tokens, error } = last;
  return {
    task,
    agent,
    result,
    after: [...earlier, ...failuresOf(attempts.slice(0, -1))],
    durationMs,
    cost,
    tokens,
    error,
  };
}

/** A review turns a step's success into a wrong answer, unless no agent could have done better. */
export function afterReview(successes: Outcome[], problems: Problem[]): Outcome[] {
  return successes.flatMap((outcome) => {
    const own = problems.filter(({ step }) => step === outcome.task);
    if (own.length === 0) return outcome.helped ? [] : [outcome];
    if (problems.some(({ unfixable }) => unfixable)) return [];
    return [{ ...outcome, result: 'wrong', error: `Review: ${own.map(({ code }) => code).join(', ')}` }];
  });
}

/** One failure that names each agent's last cause. */
export function taskFailure({ task, attempts }: TaskRecord): Problem {
  const last = attempts.at(-1);
  if (last?.result === 'invalid_input') {
    return {
      code: 'invalid_input',
      message: `"${task}" refused its input, or its schema failed: ${last.error}`,
      step: task,
    };
  }
  const causes = new Map(attempts.map(({ agent, error }) => [agent, error ?? 'its worker was lost']));
  const listed = [...causes].map(([agent, cause]) => `${agent}: ${cause}`).join('; ');
  const message = `Every agent of "${task}" failed. ${listed || 'An operator has disabled them all.'}`;
  return { code: 'task_failed', message, step: task };
}
