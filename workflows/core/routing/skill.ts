/**
 * The long-term model: the log-odds of success are the task's ease at that stage plus the agent's skill on the task.
 * An agent's skill on one task is pulled towards its skill on all of them.
 * Each fit takes one Newton step from the last one, which is enough because one outcome moves the answer little.
 */

import { type AgentMemory, agentOf, findPairing, type Memory, type Pairing, PRIOR, type TaskMemory } from './state.js';

// In the workflow sandbox, looking up a global costs more than the arithmetic.
const { exp, max, min, sqrt } = Math;

/** Never quite certain, so that no outcome is impossible. */
export const chanceOf = (logOdds: number): number => min(0.9999, 1 / (1 + exp(-logOdds)));

export const usualChance = (task: TaskMemory, pairing: Pairing, stage: number): number =>
  chanceOf((task.ease[stage] ?? 0) + pairing.skill);

/** The share of a pairing's skill that still comes from the agent's skill on all tasks. */
const borrowed = ({ evidence }: Pairing): number => 1 / (1 + evidence * PRIOR.speciality);

/** The standard deviation of a pairing's skill. */
export const doubtOf = (agent: AgentMemory, pairing: Pairing): number =>
  sqrt(borrowed(pairing) * PRIOR.speciality + borrowed(pairing) ** 2 * agent.variance);

/** What is known of one term: how hard that pulls it upwards, and how much it weighs. */
interface Pull {
  surplus: number;
  evidence: number;
}

function addTally(pull: Pull, task: TaskMemory, pairing: Pairing, stage: number): void {
  const tally = pairing.tallies[stage];
  if (!tally?.[0]) return;
  const chance = usualChance(task, pairing, stage);
  pull.surplus += tally[1] - tally[0] * chance;
  pull.evidence += tally[0] * chance * (1 - chance);
}

function addPrior(pull: Pull, distance: number, variance: number): void {
  pull.surplus += distance / variance;
  pull.evidence += 1 / variance;
}

const stepOf = ({ surplus, evidence }: Pull): number => max(-1, min(1, surplus / evidence));

function fitEase(task: TaskMemory): void {
  const { ease } = task;
  ease.forEach((own, stage) => {
    const pull = { surplus: 0, evidence: 0 };
    const [before, next] = [ease[stage - 1], ease[stage + 1]];
    for (const pairing of task.pairings) addTally(pull, task, pairing, stage);
    if (before === undefined) addPrior(pull, -own, PRIOR.ease);
    else addPrior(pull, before - PRIOR.usualDrop - own, PRIOR.drop);
    if (next !== undefined) addPrior(pull, next + PRIOR.usualDrop - own, PRIOR.drop);
    ease[stage] = own + stepOf(pull);
  });
}

export function fitTask(memory: Memory, task: TaskMemory): void {
  fitEase(task);
  for (const pairing of task.pairings) {
    const pull = { surplus: 0, evidence: 0 };
    for (let stage = 0; stage < task.ease.length; stage++) addTally(pull, task, pairing, stage);
    pairing.evidence = pull.evidence;
    addPrior(pull, agentOf(memory, pairing.agent).skill - pairing.skill, PRIOR.speciality);
    pairing.skill += stepOf(pull);
  }
}

/** An agent's skill on all tasks. Its pairings move along, as far as they borrow from it. */
export function fitAgent(memory: Memory, agent: AgentMemory): void {
  const pairings: Pairing[] = [];
  for (const task of memory.tasks.values()) {
    // Where an agent has no rival, its skill cannot be told from the task's ease.
    const pairing = task.pairings.length > 1 && findPairing(task, agent.name);
    if (pairing) pairings.push(pairing);
  }
  const pull = { surplus: 0, evidence: 0 };
  addPrior(pull, -agent.skill, PRIOR.skill);
  for (const pairing of pairings) {
    pull.surplus += (pairing.skill - agent.skill) / PRIOR.speciality;
    pull.evidence += pairing.evidence * borrowed(pairing);
  }
  const step = stepOf(pull);
  for (const pairing of pairings) pairing.skill += step * borrowed(pairing);
  agent.skill += step;
  agent.variance = 1 / pull.evidence;
}
