/** How one outcome changes the memory. */

import { chanceOfWell, fade, levelOf, observe } from './health.js';
import type { Failure, Outcome } from './outcome.js';
import { fitShared, fitTask, usualChance } from './skill.js';
import {
  agentOf,
  findPairing,
  type Memory,
  type Pairing,
  pairingOf,
  STAGES,
  type Tally,
  type TaskMemory,
  taskOf,
} from './state.js';
import { countAttempt, noteError, takeBackSuccess } from './usage.js';

/** A quiet minute fades health as much as one piece of work does, up to this many. */
const QUIET_MINUTES = 50;
const REMEMBERED_RETRIES = 50;

/** Errors say nothing of how hard the work is, so only wrong answers count. */
export function stageOf(after: Failure[]): number {
  let wrong = 0;
  for (const { kind } of after) if (kind === 'wrong') wrong++;
  return Math.min(wrong, STAGES - 1);
}

export const healthOf = (memory: Memory, pairing: Pairing, hope = 1): number =>
  levelOf(agentOf(memory, pairing.agent).health, hope) * levelOf(pairing.health, hope);

/** Each of an agent's two healths is judged with the other taken as it is believed to be. */
function judgeHealth(memory: Memory, pairing: Pairing, succeeded: boolean, chanceAt: (level: number) => number): void {
  const everywhere = agentOf(memory, pairing.agent).health;
  const [general, local] = [levelOf(everywhere), levelOf(pairing.health)];
  observe(everywhere, succeeded, (level) => chanceAt(level * local));
  observe(pairing.health, succeeded, (level) => chanceAt(level * general));
}

function add(tally: Tally | undefined, weight: number, succeeded: boolean): void {
  if (!tally) return;
  tally[0] += weight;
  if (succeeded) tally[1] += weight;
}

/** The chance that an agent's failure on fresh work came from its health, and not from the work being hard. */
const illnessOdds = (usual: number, level: number): number => (1 - level) / (1 - usual * level);

/** Skill learns from an attempt only as far as the agent looks well, so an outage does not spoil it. */
const wellness = (memory: Memory, pairing: Pairing): number =>
  chanceOfWell(agentOf(memory, pairing.agent).health) * chanceOfWell(pairing.health);

function learnFromAttempt(memory: Memory, task: TaskMemory, pairing: Pairing, outcome: Outcome): void {
  const succeeded = outcome.result === 'success';
  const stage = stageOf(outcome.after);
  const first =
    stage > 0 ? findPairing(task, outcome.after.find(({ kind }) => kind === 'wrong')?.agent ?? '') : undefined;
  const usual = usualChance(task, pairing, stage);
  const easier = usualChance(task, pairing, Math.max(0, stage - 1));
  const firstUsual = first ? usualChance(task, first, 0) : 0;
  const chanceGiven = (ill: number): number => ill * easier + (1 - ill) * usual;

  // Work that an ill agent failed is no harder for it, and belongs to the stage before.
  const ill = first ? illnessOdds(firstUsual, healthOf(memory, first)) : 0;
  const chance = chanceGiven(ill);
  const level = healthOf(memory, pairing);
  judgeHealth(memory, pairing, succeeded, (own) => own * chance);
  // A fallback that succeeds shows that the work was not so hard, which casts doubt on the first agent's health.
  if (first && first !== pairing && stage === 1) {
    judgeHealth(memory, first, succeeded, (its) => level * chanceGiven(illnessOdds(firstUsual, its)));
  }

  const weight = wellness(memory, pairing);
  const easierShare = ill * (succeeded ? easier / chance : (1 - easier) / (1 - chance));
  add(pairing.tallies[stage - 1], weight * easierShare, succeeded);
  add(pairing.tallies[stage], weight * (1 - easierShare), succeeded);
}

/** Errors come in bursts, so retries have a tally of their own and say nothing of skill. */
function learnFromRetry(memory: Memory, pairing: Pairing, succeeded: boolean): void {
  const usual = retryChance(pairing);
  judgeHealth(memory, pairing, succeeded, (level) => level * usual);
  add(pairing.retries, wellness(memory, pairing), succeeded);
}

/** The chance that a retry succeeds while the agent is well. Until records say otherwise, errors are taken to pass. */
export const retryChance = ({ retries: [attempts, successes] }: Pairing): number => (successes + 3) / (attempts + 4);

export function isRetry(after: Failure[], agent: string): boolean {
  const last = after.at(-1);
  return last?.agent === agent && last.kind === 'error';
}

function learnFromOverruling(memory: Memory, task: TaskMemory, pairing: Pairing): void {
  const usual = usualChance(task, pairing, 0);
  // Nobody knows any more at which stage it succeeded.
  const tally = pairing.tallies.find(([, successes]) => successes >= 0.5);
  takeBackSuccess(pairing.usage);
  judgeHealth(memory, pairing, false, (level) => level * usual);
  if (tally) tally[1] = Math.max(0, tally[1] - 1);
}

function passTime(memory: Memory, task: TaskMemory, at: number): void {
  const quietMinutes = task.lastUsedAt ? Math.max(0, at - task.lastUsedAt) / 60_000 : 0;
  const steps = 1 + Math.min(quietMinutes, QUIET_MINUTES);
  for (const pairing of task.pairings) {
    const agent = agentOf(memory, pairing.agent);
    fade(agent.health, 'agent', steps);
    fade(pairing.health, 'task', steps);
    agent.idle += steps;
    agent.sinceSuccess += steps;
    // Cancelled attempts are never reported.
    agent.underWay *= 0.98 ** steps;
    const keep = pairing.retries[0] > REMEMBERED_RETRIES ? 0.9 : 0.999;
    pairing.retries[0] *= keep;
    pairing.retries[1] *= keep;
  }
}

export function learn(memory: Memory, outcome: Outcome, at: number): void {
  const { result, after, agent } = outcome;
  const task = taskOf(memory, outcome.task);
  const pairing = pairingOf(memory, task, agent);
  if (result === 'overruled') {
    // The success may have been forgotten since, by a reset.
    if (pairing.usage.successes === 0) return;
    learnFromOverruling(memory, task, pairing);
  } else {
    if (after.length === 0) passTime(memory, task, at);
    const own = agentOf(memory, agent);
    own.underWay = Math.max(0, own.underWay - 1);
    own.idle = 0;
    if (result === 'success') own.sinceSuccess = 0;
    countAttempt(task, pairing.usage, outcome, at);
    if (isRetry(after, agent)) learnFromRetry(memory, pairing, result === 'success');
    else learnFromAttempt(memory, task, pairing, outcome);
  }
  if (result !== 'success') agentOf(memory, agent).hasFailed = true;
  noteError(memory, outcome, at);
  task.lastUsedAt = Math.max(task.lastUsedAt, at);
  fitTask(memory, task);
  if (--memory.untilRefit <= 0) fitShared(memory);
}
