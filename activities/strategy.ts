import type { Choice, ChoiceQuestion, Outcome } from '../workflows/core/outcome.js';

/** How a worker chooses agents. Nothing here waits for the network or throws. */
export interface Strategy {
  /** Nothing where an operator has disabled every agent on offer. */
  choose(question: ChoiceQuestion): Choice | undefined;
  report(outcome: Outcome): void;
  /** How long the task usually takes, where that is known. */
  expectedMs(task: string): number | undefined;
  /** Sends what is still buffered, and stops. */
  close(): Promise<void>;
}
