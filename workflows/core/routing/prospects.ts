/** How good each agent looks for the next attempt. */

import { healthOf, stageOf } from './learn.js';
import type { Failure, Weights } from './outcome.js';
import { chanceOf, doubtOf, usualChance } from './skill.js';
import { agentOf, type Memory, type Pairing, type TaskMemory } from './state.js';

const HOPE = {
  /** The benefit of the doubt, in standard deviations. A fallback gets more, since trying it costs least. */
  first: 0.7,
  fallback: 2,
  /** How much a fallback's odds of being well are raised, which is how most recoveries are noticed. */
  recovery: 8,
};

/** For lack of news alone, an idle agent's health drifts down to a little above this. */
export const IDLE_HEALTH = 0.9;
const DEFAULT_WEIGHTS = { time: 0.003, cost: 0.003 };
/** A difference below these is noise. They also keep an agent that costs nothing from winning by infinity. */
const NOTICEABLE_MS = 10;
const NOTICEABLE_COST_SHARE = 0.01;
const NOTICEABLE_CHANCE = 0.001;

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

/**
 * Rates near 100% take thousands of attempts to tell apart. So an agent with this many successes, for its few bad
 * spells, ties with the best, and time and cost decide. That also lets an outage be forgiven.
 */
export const successesToTie = ({ usage }: Pairing): number => Math.max(3, 5 ** usage.badSpells);

/** How often each value is double the least. One with no record is taken to be the least. */
function doublings(values: (number | undefined)[], noise: number): number[] {
  const least = Math.min(...values.map((value) => value ?? Infinity));
  return values.map((value) => (value && value > least ? Math.log2((value + noise) / (least + noise)) : 0));
}

/** The chance of success that each agent gives up for its time and cost, and for not being declared first. */
function handicaps(pairings: Pairing[], weights?: Weights): number[] {
  const times = pairings.map(({ usage }) => usage.usualMs);
  const costs = pairings.map(({ usage }) => usage.usualCost ?? (usage.successes > 0 ? 0 : undefined));
  const dearer = doublings(costs, NOTICEABLE_COST_SHARE * Math.max(...costs.map((cost) => cost ?? 0)));
  return doublings(times, NOTICEABLE_MS).map(
    (slower, i) =>
      slower * (weights?.time ?? DEFAULT_WEIGHTS.time) +
      (dearer[i] ?? 0) * (weights?.cost ?? DEFAULT_WEIGHTS.cost) +
      (i > 0 ? NOTICEABLE_CHANCE : 0),
  );
}

export function prospectsOf({ memory, task, after, weights }: Situation, pairings: Pairing[]): Prospect[] {
  const stage = stageOf(after);
  const isFallback = after.length > 0;
  const given = handicaps(pairings, weights);
  const chancesIfWell = pairings.map((pairing) => {
    const benefit = (isFallback ? HOPE.fallback : HOPE.first) * doubtOf(memory, pairing);
    return chanceOf((task.ease[stage] ?? 0) + pairing.skill + benefit);
  });
  const top = Math.max(...chancesIfWell);
  return pairings.map((pairing, i) => {
    const ownChance = chancesIfWell[i] ?? 0;
    const isTied = pairing.usage.successes >= successesToTie(pairing);
    const hope = isFallback ? 1 + (HOPE.recovery - 1) / (1 + agentOf(memory, pairing.agent).underWay) : 1;
    const health = healthOf(memory, pairing, hope);
    const hopeful = isTied && !pairing.usage.failing ? top * Math.min(1, health / IDLE_HEALTH) : ownChance * health;
    const handicap = given[i] ?? 0;
    const expected = usualChance(task, pairing, stage) * healthOf(memory, pairing);
    return {
      pairing,
      expected,
      hopeful,
      score: hopeful - handicap,
      scoreIfWell: (isTied ? top : ownChance) - handicap,
    };
  });
}

/** The earliest of the highest, so that the declared order breaks ties. There must be one. */
export const highest = (prospects: Prospect[], by: Exclude<keyof Prospect, 'pairing'>): Prospect =>
  prospects.reduce((best, next) => (next[by] > best[by] ? next : best));
