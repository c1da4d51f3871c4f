import { choose } from '../../../workflows/core/routing/choose.js';
import { learn } from '../../../workflows/core/routing/learn.js';
import type { Failure, Outcome, Weights } from '../../../workflows/core/routing/outcome.js';
import { type Memory, newMemory } from '../../../workflows/core/routing/state.js';
import { statistics } from '../../../workflows/core/routing/statistics.js';
import type { AgentStats } from '../../../workflows/core/routing/types.js';

export interface Behaviour {
  rate: number;
  /** Its rate on work that another agent has failed. The default is `rate`. */
  asFallback?: number;
  /** How it fails. The default is `wrong`. */
  kind?: Failure['kind'];
  durationMs?: number;
  cost?: number;
}

export const outcome = (agent: string, result: Outcome['result'], more: Partial<Outcome> = {}): Outcome => ({
  task: 'write',
  agent,
  result,
  after: [],
  ...more,
});

export const statsOf = (memory: Memory, agent: string): AgentStats | undefined =>
  statistics(memory).tasks[0]?.agents.find((one) => one.agent === agent);

export const shareOf = (agent: string, agents: string[]): number =>
  agents.filter((one) => one === agent).length / agents.length;

/** Agents that succeed by chance, and a memory that chooses among them and hears of each attempt at once. */
export class World {
  memory = newMemory();
  weights?: Weights;
  #state: number;

  constructor(seed = 1) {
    this.#state = Math.imul(seed, 0x9e3779b9);
  }

  #random(): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  /** Does pieces of work with up to four attempts each, and returns who went first on each. */
  work(pieces: number, agents: Record<string, Behaviour>, task = 'write'): string[] {
    return Array.from({ length: pieces }, () => this.#piece(agents, task)[0] as string);
  }

  #piece(agents: Record<string, Behaviour>, task: string): string[] {
    const tried: string[] = [];
    for (let after: Failure[] = []; after.length < 4; ) {
      const question = { task, agents: Object.keys(agents), after, weights: this.weights };
      const agent = choose(this.memory, question)?.agent as string;
      const { rate, asFallback = rate, kind = 'wrong', ...spent } = agents[agent] as Behaviour;
      const succeeded = this.#random() < (after.length > 0 ? asFallback : rate);
      learn(this.memory, outcome(agent, succeeded ? 'success' : kind, { task, after, ...spent }), 0);
      tried.push(agent);
      if (succeeded) break;
      after = [...after, { agent, kind }];
    }
    return tried;
  }
}
