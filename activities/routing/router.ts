import type { Choice, ChoiceQuestion, Outcome } from '../../workflows/core/routing/outcome.js';

/** How a worker chooses agents. Nothing here throws, and choosing never waits for the network. */
export interface Router {
  /** Await it before choosing. It holds a new worker back, for seconds at most, until it knows what operators have set. */
  ready(): Promise<void>;
  /** Nothing where an operator has disabled every agent on offer. */
  choose(question: ChoiceQuestion): Choice | undefined;
  report(outcome: Outcome): void;
  /** How long the task usually takes, where that is known. */
  expectedMs(task: string): number | undefined;
  /** Sends what is still buffered, and stops. */
  close(): Promise<void>;
}
