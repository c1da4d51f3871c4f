/** What a round's problems mean for the next round. */

import type { Problem } from '../protocol/record.js';
import type { Failure, Outcome } from '../routing/outcome.js';

const stepsAtFault = (problems: Problem[]): string[] => problems.flatMap(({ step }) => step ?? []);

export const allowAnotherRound = (problems: Problem[]): boolean =>
  problems.length > 0 && !problems.some(({ unfixable }) => unfixable);

export const stepsToRedo = (problems: Problem[], draft: string): string[] => [...stepsAtFault(problems), draft];

/** Adds the answers that these problems fault to each step's earlier ones. */
export function withFaulted(
  earlier: Record<string, Failure[]>,
  successes: Outcome[],
  problems: Problem[],
): Record<string, Failure[]> {
  const atFault = stepsAtFault(problems);
  const faulted: Record<string, Failure[]> = Object.assign(Object.create(null), earlier);
  for (const { task, agent } of successes.filter(({ task }) => atFault.includes(task))) {
    faulted[task] = [...(faulted[task] ?? []), { agent, kind: 'wrong' }];
  }
  return faulted;
}
