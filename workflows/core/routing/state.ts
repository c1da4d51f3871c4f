/** What the strategy memory holds. Functions in this folder change it in place, since a copy would cost too much. */

import { BOUNDS } from '../values/bounds.js';
import { type Health, newHealth } from './health.js';
import type { Failure } from './outcome.js';

export type Stretch = [attempts: number, successes: number, totalMs: number];

export interface Usage {
  attempts: number;
  successes: number;
  totalMs: number;
  cost: number;
  tokens: number;
  /** Oldest first. */
  recentMs: number[];
  /** Moving averages over successes alone, because failing fast is no merit. */
  usualMs?: number;
  usualCost?: number;
  series: Stretch[];
  /** How its latest attempt failed, if it did. */
  failing?: Failure['kind'];
}

function newUsage(stretches: number): Usage {
  const series = Array.from({ length: stretches }, (): Stretch => [0, 0, 0]);
  return { attempts: 0, successes: 0, totalMs: 0, cost: 0, tokens: 0, recentMs: [], series };
}

/** Attempts and the successes among them. They are fractions, because an attempt can count in part. */
export type Tally = [attempts: number, successes: number];

/** What an agent is like on any task. Agents of one name in different tasks are taken to be the same agent. */
export interface AgentMemory {
  name: string;
  /** In log-odds, against an average agent. */
  skill: number;
  /** How unsure that skill is. */
  variance: number;
  health: Health;
  hasFailed: boolean;
  /** Attempts that this worker gave it and has not heard of since. */
  underWay: number;
  /** Pieces of work that have passed it by since its last attempt. */
  idle: number;
  /** Pieces of work since it last succeeded. */
  sinceSuccess: number;
}

/** One agent on one task. */
export interface Pairing {
  agent: string;
  /** In log-odds, against an average agent. */
  skill: number;
  /** How much the tallies say about the skill: the inverse of a variance. */
  evidence: number;
  /** One for each stage. */
  tallies: Tally[];
  /** Attempts that followed an error of its own. */
  retries: Tally;
  /** Trouble that it has on this task alone. */
  health: Health;
  usage: Usage;
  disabled?: boolean;
  retired?: boolean;
}

export interface TaskMemory {
  name: string;
  pairings: Pairing[];
  /** For each stage, the log-odds that an average agent succeeds. */
  ease: number[];
  /** When each stretch of the time series began, and how many attempts make a stretch. */
  stretches: { starts: number[]; size: number; filled: number };
  lastUsedAt: number;
  pinned?: string;
}

export interface RecentError {
  task: string;
  agent: string;
  at: number;
  message: string;
}

export interface Memory {
  agents: Map<string, AgentMemory>;
  tasks: Map<string, TaskMemory>;
  /** Oldest first. */
  errors: RecentError[];
}

/**
 * Work that other agents got wrong is harder than fresh work, so attempts are tallied by stage:
 * the number of wrong answers before them, up to three.
 */
export const STAGES = 4;

/** What is believed before there are records, in log-odds. */
export const PRIOR = {
  /** The variances of agents' skill, of their extra skill on one task, and of tasks' ease. */
  skill: 0.64,
  speciality: 0.25,
  ease: 2.25,
  /** How much ease is lost from one stage to the next, and the variance of that. */
  usualDrop: 0.8,
  drop: 0.3,
};

const perStage = <Value>(make: (stage: number) => Value): Value[] => Array.from({ length: STAGES }, (_, i) => make(i));

export const newMemory = (): Memory => ({ agents: new Map(), tasks: new Map(), errors: [] });

export function agentOf(memory: Memory, name: string): AgentMemory {
  let agent = memory.agents.get(name);
  if (!agent) {
    const activity = { hasFailed: false, underWay: 0, idle: 0, sinceSuccess: 0 };
    agent = { name, skill: 0, variance: PRIOR.skill, health: newHealth(), ...activity };
    memory.agents.set(name, agent);
  }
  return agent;
}

export function taskOf(memory: Memory, name: string): TaskMemory {
  let task = memory.tasks.get(name);
  if (!task) {
    task = {
      name,
      pairings: [],
      ease: perStage((stage) => 0 - stage * PRIOR.usualDrop),
      stretches: { starts: [], size: 5, filled: 0 },
      lastUsedAt: 0,
    };
    memory.tasks.set(name, task);
  }
  return task;
}

export function newPairing(memory: Memory, task: TaskMemory, agent: string): Pairing {
  return {
    agent,
    skill: agentOf(memory, agent).skill,
    evidence: 0,
    tallies: perStage(() => [0, 0]),
    retries: [0, 0],
    health: newHealth(),
    usage: newUsage(task.stretches.starts.length),
  };
}

export const findPairing = (task: TaskMemory | undefined, agent: string): Pairing | undefined =>
  task?.pairings.find((pairing) => pairing.agent === agent);

export function pairingOf(memory: Memory, task: TaskMemory, agent: string): Pairing {
  let pairing = findPairing(task, agent);
  if (!pairing) {
    pairing = newPairing(memory, task, agent);
    // Retired agents come last, the longest retired at the very end.
    if (task.pairings.length >= 2 * BOUNDS.agents) task.pairings.pop();
    task.pairings.push(pairing);
  }
  return pairing;
}

/** Agents that a task no longer declares keep their records, because old and new workers overlap in a deploy. */
export function declareAgents(memory: Memory, task: TaskMemory, agents: string[]): void {
  const declared = agents.map((agent) => findPairing(task, agent) ?? newPairing(memory, task, agent));
  const retired = task.pairings.filter((pairing) => !declared.includes(pairing));
  for (const pairing of declared) pairing.retired = undefined;
  for (const pairing of retired) pairing.retired = true;
  task.pairings = [...declared, ...retired].slice(0, 2 * BOUNDS.agents);
}

export function isDeclared(task: TaskMemory | undefined, agents: string[]): boolean {
  const declared = task?.pairings.filter((pairing) => !pairing.retired) ?? [];
  return declared.length === agents.length && declared.every((pairing, i) => pairing.agent === agents[i]);
}
