/** How good each agent looks for the next attempt. */

import { IDLE_HEALTH } from './health.js';
import { healthOf, stageOf } from './learn.js';
import type { Failure, Weights } from './outcome.js';
import { chanceOf, doubtOf, usualChance } from './skill.js';
import { agentOf, type Memory, type Pairing, type TaskMemory } from './state.js';
import { attemptsOf } from './usage.js';

const HOPE = {
  /** The benefit of the doubt, in standard deviations. A fallback gets more, since trying it costs least. */
  first: 0.7,
  fallback: 3,
  /** How much a fallback's odds of being well are raised, which is how most recoveries are noticed. */
  recovery: 8,
};
/** The bonus for having made few first attempts, and the head start in attempts that keeps it small in a new task. */
const TRIAL = { bonus: 0.025, headStart: 8 };
/** Rates near 100% take long to tell apart, so those above a ceiling tie. It starts at 93% and rises with attempts. */
const ceilingAfter = (attempts: number): number => 1 - 0.5 / Math.sqrt(50 + attempts);
/** An agent's time and cost are known after this many attempts. They come one at a time, and end at a failure. */
const TRIALS = 3;

const DEFAULT_WEIGHT = 0.003;
/** A difference below these is noise. They also keep an agent that costs nothing from winning by infinity. */
const NOTICEABLE = { ms: 10, costShare: 0.01, chance: 0.001 };

export interface Situation {
  memory: Memory;
  task: TaskMemory;
  after: Failure[];
  weights?: Weights;
}

export interface Prospect {
  pairing: Pairing;
  /** The best guess at its chance of success. */
  expected: number;
  /** Its chance of success, with the benefit of the doubt. */
  hopeful: number;
  /** `hopeful`, less what it gives up for its time and cost. The highest goes next. */
  score: number;
  scoreIfWell: number;
}

/** How often each value is double the least. */
function doublings(values: (number | undefined)[], noise: number): number[] {
  const least = Math.min(...values.map((value) => value ?? Infinity));
  return values.map((value) => (value && value > least ? Math.log2((value + noise) / (least + noise)) : 0));
}

/** The chance of success that each agent gives up for its time and cost, and for not being declared first. */
function handicaps({ memory, weights = {} }: Situation, pairings: Pairing[]): number[] {
  const { time = DEFAULT_WEIGHT, cost = DEFAULT_WEIGHT } = weights;
  const times = pairings.map(({ usage }) => usage.usualMs);
  const costs = pairings.map(({ usage }) => usage.usualCost ?? (usage.successes > 0 ? 0 : undefined));
  const slower = doublings(times, NOTICEABLE.ms);
  const dearer = doublings(costs, NOTICEABLE.costShare * Math.max(...costs.map((one) => one ?? 0)));
  return pairings.map(({ agent, usage }, i) => {
    // One that is on trial is taken to be twice as quick and cheap as any other, so that it gets the work that tells.
    const isWaitedFor = Math.round(agentOf(memory, agent).underWay) > 0;
    const isOnTrial = usage.attempts < TRIALS && usage.successes === usage.attempts && !isWaitedFor;
    const given = isOnTrial ? -time - cost : time * (slower[i] ?? 0) + cost * (dearer[i] ?? 0);
    return given + (i > 0 ? NOTICEABLE.chance : 0);
  });
}

/**
 * What an agent did as a fallback can mislead about fresh work, so it never rules one out. The chance is at least what
 * its own first attempts show, and has a bonus that grows for as long as it is passed over. The bonus grows with the
 * root of the task's attempts, so trials take an ever smaller share of them.
 */
function hopeOnFreshWork(chance: number, { tallies }: Pairing, underWay: number, attempts: number): number {
  const [tried = 0, won = 0] = tallies[0] ?? [];
  const bonus = (TRIAL.bonus * Math.sqrt(attempts)) / (tried + underWay + TRIAL.headStart);
  return Math.max(chance, won / (tried + underWay + 2)) + bonus;
}

export function prospectsOf(situation: Situation, pairings: Pairing[]): Prospect[] {
  const { memory, task, after } = situation;
  const stage = stageOf(after);
  const isFirst = after.length === 0;
  const attempts = attemptsOf(task);
  const ceiling = ceilingAfter(attempts);
  const given = handicaps(situation, pairings);
  return pairings.map((pairing, i) => {
    const agent = agentOf(memory, pairing.agent);
    const benefit = (isFirst ? HOPE.first : HOPE.fallback) * doubtOf(agent, pairing);
    const chance = chanceOf((task.ease[stage] ?? 0) + pairing.skill + benefit);
    const ifWell = Math.min(ceiling, isFirst ? hopeOnFreshWork(chance, pairing, agent.underWay, attempts) : chance);
    // Having been idle is not held against it.
    const hopeful = ifWell * Math.min(1, healthOf(memory, pairing, isFirst ? 1 : HOPE.recovery) / IDLE_HEALTH);
    const expected = usualChance(task, pairing, stage) * healthOf(memory, pairing);
    const handicap = given[i] ?? 0;
    return { pairing, expected, hopeful, score: hopeful - handicap, scoreIfWell: ifWell - handicap };
  });
}

/** The earliest of the highest, so that the declared order breaks ties. There must be one. */
export const highest = (prospects: Prospect[], by: Exclude<keyof Prospect, 'pairing'>): Prospect =>
  prospects.reduce((best, next) => (next[by] > best[by] ? next : best));
