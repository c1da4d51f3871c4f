/** How one outcome changes the memory. */

import { chanceOfWell, FADING, fade, levelOf, observe } from './health.js';
import type { Failure, Outcome } from './outcome.js';
import { fitAgent, fitTask, usualChance } from './skill.js';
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
  type Usage,
} from './state.js';
import { countAttempt, noteError, takeBackSuccess } from './usage.js';

/**
 * The attempts that a tally holds, so that lasting change wins in the end. Fallbacks' tallies are short because the
 * best agent on hard work need not be the best on fresh work: however many there are, first attempts can outweigh them.
 */
const REMEMBERED = { first: 2000, fallback: 60 };
/** How many attempts of a fallback's tally the model is worth. */
const MODEL_ATTEMPTS = 20;
/** A quiet minute counts as a piece of work, up to this many. */
const QUIET_MINUTES = 50;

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

/** Tallies learn from an attempt only as far as the agent looks well, so an outage does not spoil them. */
const wellness = (memory: Memory, pairing: Pairing): number =>
  chanceOfWell(agentOf(memory, pairing.agent).health) * chanceOfWell(pairing.health);

function scale(tally: Tally, factor: number): void {
  tally[0] *= factor;
  tally[1] *= factor;
}

function add(tally: Tally, weight: number, succeeded: boolean): void {
  tally[0] += weight;
  if (succeeded) tally[1] += weight;
}

/**
 * Work that an ill agent failed is no harder for it, so a fallback's success casts doubt on the first agent's health.
 * Returns the chance that the work was hard.
 */
function judgeFirstAgent(memory: Memory, task: TaskMemory, fallback: Pairing, { result, after }: Outcome): number {
  const first = findPairing(task, after.find(({ kind }) => kind === 'wrong')?.agent ?? '');
  if (!first) return 1;
  const firstUsual = usualChance(task, first, 0);
  const wasHard = (level: number): number => ((1 - firstUsual) * level) / (1 - firstUsual * level);
  const believed = wasHard(healthOf(memory, first));
  if (first !== fallback && stageOf(after) === 1) {
    const [fresh, hard] = [usualChance(task, fallback, 0), usualChance(task, fallback, 1)];
    const own = healthOf(memory, fallback);
    judgeHealth(memory, first, result === 'success', (level) => own * (fresh + wasHard(level) * (hard - fresh)));
  }
  return believed;
}

/** An agent's very first error, or one that follows another, tells against its health alone. */
const mayBeOutage = ({ attempts, successes, failing }: Usage): boolean => attempts === successes || failing === 'error';

function learnFromAttempt(memory: Memory, task: TaskMemory, pairing: Pairing, outcome: Outcome): void {
  const succeeded = outcome.result === 'success';
  const stage = stageOf(outcome.after);
  const tally = pairing.tallies[stage] as Tally;
  const modelled = usualChance(task, pairing, stage);
  // An agent that is always poor at hard work must not look ill for it, so as a fallback it is held to its own tally.
  const usual = stage === 0 ? modelled : (tally[1] + MODEL_ATTEMPTS * modelled) / (tally[0] + MODEL_ATTEMPTS);
  const belongsToStage = judgeFirstAgent(memory, task, pairing, outcome);
  judgeHealth(memory, pairing, succeeded, (level) => level * usual);
  if (outcome.result === 'error' && mayBeOutage(pairing.usage)) return;
  add(tally, belongsToStage * wellness(memory, pairing), succeeded);
  scale(tally, Math.min(1, (stage === 0 ? REMEMBERED.first : REMEMBERED.fallback) / tally[0]));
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
    agent.underWay *= 1 - FADING * steps;
    scale(pairing.retries, 1 - FADING);
  }
}

export function learn(memory: Memory, outcome: Outcome, at: number): void {
  const { result, after } = outcome;
  const task = taskOf(memory, outcome.task);
  const pairing = pairingOf(memory, task, outcome.agent);
  const agent = agentOf(memory, outcome.agent);
  if (result === 'overruled') {
    // The success may have been forgotten since, by a reset.
    if (pairing.usage.successes === 0) return;
    learnFromOverruling(memory, task, pairing);
  } else {
    if (after.length === 0) passTime(memory, task, at);
    agent.underWay = Math.max(0, agent.underWay - 1);
    agent.idle = 0;
    if (result === 'success') agent.sinceSuccess = 0;
    if (isRetry(after, agent.name)) learnFromRetry(memory, pairing, result === 'success');
    else learnFromAttempt(memory, task, pairing, outcome);
    countAttempt(task, pairing.usage, outcome, at);
  }
  if (result !== 'success') agent.hasFailed = true;
  noteError(memory, outcome, at);
  task.lastUsedAt = Math.max(task.lastUsedAt, at);
  fitTask(memory, task);
  fitAgent(memory, agent);
}
