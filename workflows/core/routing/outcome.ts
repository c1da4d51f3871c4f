/** What the strategy memory is told, and what it is asked. */

/** `error` may pass (a time-out, a rate limit); `wrong` is a bad answer or an error that will not pass. */
export interface Failure {
  agent: string;
  kind: 'error' | 'wrong';
}

/** One attempt by one agent. Bad input, cancellations and forbidden requests are never reported. */
export interface Outcome {
  task: string;
  agent: string;
  /** `overruled` takes back a success that was reported before: a person edited the draft or sent it back. */
  result: 'success' | Failure['kind'] | 'overruled';
  /** The failures that came before it on the same piece of work. */
  after: Failure[];
  durationMs?: number;
  cost?: number;
  tokens?: number;
  error?: string;
  /** A person's edit was laid over its answer, so passing the review earns it nothing. */
  helped?: boolean;
}

/** The chance of success that a task gives up for an agent that takes half the time, or costs half as much. */
export interface Weights {
  time?: number;
  cost?: number;
}

export interface ChoiceQuestion {
  task: string;
  /** The agents that have attempts left, in their declared order. */
  agents: string[];
  after: Failure[];
  weights?: Weights;
}

export interface Choice {
  agent: string;
  /** One short sentence for `show` and the Temporal Web UI. */
  why: string;
}
