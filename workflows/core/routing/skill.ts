/**
 * The long-term model: the log-odds of success are the task's ease at that stage plus the agent's skill on the task.
 * An agent's skill on one task is pulled towards its skill on all of them, by as much as the records bear out.
 * Each fit takes one Newton step from the last one, which is enough because one outcome moves the answer little.
 */

import { type AgentMemory, agentOf, type Memory, type Pairing, PRIOR, STAGES, type TaskMemory } from './state.js';

/** A task's tallies are scaled down past this many attempts, so that lasting change wins in the end. */
const REMEMBERED_ATTEMPTS = 5000;
/** How many pairings' worth of belief the prior spread has. */
const SPREAD_WEIGHT = 6;

// In the workflow sandbox, looking up a global costs more than the arithmetic.
const { exp, max, min, sqrt } = Math;

/** Never quite certain, so that no outcome is impossible. */
export const chanceOf = (logOdds: number): number => min(0.9999, 1 / (1 + exp(-logOdds)));

export const usualChance = (task: TaskMemory, pairing: Pairing, stage: number): number =>
  chanceOf((task.ease[stage] ?? 0) + pairing.skill);

/** How unsure the skill is. Attempts that are under way count as evidence, which spreads exploration. */
export function doubtOf(memory: Memory, pairing: Pairing): number {
  const { variance, underWay } = agentOf(memory, pairing.agent);
  const unexplained = 1 / (1 + (pairing.evidence + 0.2 * underWay) * memory.spread);
  const general = 1 / (1 / variance + 0.2 * underWay);
  return sqrt(unexplained * memory.spread + unexplained ** 2 * general);
}

/** What tallies say of one term: successes beyond those expected, and how much they weigh. */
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

const dropAt = ({ ease }: TaskMemory, stage: number): number => (ease[stage - 1] ?? 0) - (ease[stage] ?? 0);

/** Each step moves a stage together with all later ones, so that it changes one drop alone. */
function fitEase(memory: Memory, task: TaskMemory): void {
  for (let stage = 0; stage < STAGES; stage++) {
    const pull = { surplus: 0, evidence: 0 };
    for (let later = stage; later < STAGES; later++) {
      for (const pairing of task.pairings) addTally(pull, task, pairing, later);
    }
    if (stage === 0) addPrior(pull, -(task.ease[0] ?? 0), PRIOR.ease);
    else addPrior(pull, dropAt(task, stage) - (memory.drops[stage] ?? 0), PRIOR.drop);
    const step = stepOf(pull);
    for (let later = stage; later < STAGES; later++) task.ease[later] = (task.ease[later] ?? 0) + step;
  }
}

function fitSkills(memory: Memory, task: TaskMemory): void {
  for (const pairing of task.pairings) {
    const pull = { surplus: 0, evidence: 0 };
    for (let stage = 0; stage < STAGES; stage++) addTally(pull, task, pairing, stage);
    pairing.evidence = pull.evidence;
    addPrior(pull, agentOf(memory, pairing.agent).skill - pairing.skill, memory.spread);
    pairing.skill += stepOf(pull);
  }
}

export function fitTask(memory: Memory, task: TaskMemory): void {
  fitEase(memory, task);
  fitSkills(memory, task);
}

function forgetOldAttempts({ pairings }: TaskMemory): void {
  let attempts = 0;
  for (const { tallies } of pairings) attempts += tallies[0]?.[0] ?? 0;
  if (attempts <= REMEMBERED_ATTEMPTS) return;
  for (const tally of pairings.flatMap(({ tallies }) => tallies)) {
    tally[0] *= 0.9;
    tally[1] *= 0.9;
  }
}

/** An agent's general skill, from its pairings; then the spread, from how far they lie from it. */
function fitAgents(memory: Memory, pairings: Pairing[]): void {
  const pulls = new Map<AgentMemory, Pull>();
  let squares = SPREAD_WEIGHT * PRIOR.spread;
  let known = SPREAD_WEIGHT;
  for (const { agent: name, skill, evidence } of pairings) {
    const agent = agentOf(memory, name);
    const pull = pulls.get(agent) ?? { surplus: -agent.skill / PRIOR.skill, evidence: 1 / PRIOR.skill };
    const settled = (evidence * memory.spread) / (1 + evidence * memory.spread);
    pull.surplus += (skill - agent.skill) / memory.spread;
    pull.evidence += settled / memory.spread;
    pulls.set(agent, pull);
    squares += (skill - agent.skill) ** 2;
    known += settled * (1 - (settled * agent.variance) / memory.spread);
  }
  const steps = new Map([...pulls].map(([agent, pull]) => [agent.name, stepOf(pull)]));
  for (const pairing of pairings) {
    pairing.skill += (steps.get(pairing.agent) ?? 0) / (1 + pairing.evidence * memory.spread);
  }
  for (const [agent, pull] of pulls) {
    agent.skill += stepOf(pull);
    agent.variance = 1 / pull.evidence;
  }
  memory.spread = squares / max(known, SPREAD_WEIGHT);
}

function fitDrops(memory: Memory, tasks: TaskMemory[]): void {
  for (let stage = 1; stage < STAGES; stage++) {
    const seen = tasks.filter((task) => task.pairings.some(({ tallies }) => tallies[stage]?.[0]));
    const total = seen.reduce((sum, task) => sum + dropAt(task, stage), 0);
    memory.drops[stage] = total / (seen.length + PRIOR.drop / PRIOR.usualDrop);
  }
}

/** Fits what tasks share. It runs more rarely as the memory grows, so that its cost for each outcome stays the same. */
export function fitShared(memory: Memory): void {
  // Where an agent has no rival, its skill cannot be told from the task's ease.
  const tasks = [...memory.tasks.values()].filter((task) => task.pairings.length > 1);
  const pairings: Pairing[] = [];
  for (const task of tasks) {
    fitTask(memory, task);
    pairings.push(...task.pairings);
  }
  fitAgents(memory, pairings);
  fitDrops(memory, tasks);
  for (const task of memory.tasks.values()) forgetOldAttempts(task);
  memory.untilRefit = memory.tasks.size;
}
