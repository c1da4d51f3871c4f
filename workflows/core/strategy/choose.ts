/** Who goes next, and why. It draws no random numbers: the same records give the same choice. */

import type { Choice, ChoiceQuestion, Failure, Weights } from '../outcome.js';
import { healthOf, isRetry, retryChance, stageOf } from './learn.js';
import { chanceOf, doubtOf, usualChance } from './skill.js';
import { agentOf, type Memory, type Pairing, pairingOf, type TaskMemory, taskOf } from './state.js';

export const CHOOSE = {
  /** The benefit of the doubt, in standard deviations. A fallback gets more, since trying it costs least. */
  firstOptimism: 0.5,
  fallbackOptimism: 2,
  /** How much a fallback's odds of being well are raised, which is how a recovery is noticed. */
  fallbackHope: 8,
  /** Fewer attempts than this are too few to overrule the declared order, or to stop retrying. */
  fewAttempts: 10,
  /** How much better another agent must be than a retry. */
  switchMargin: 0.1,
  time: 0.003,
  cost: 0.003,
  strict: 1,
};

/** A difference below these is noise. They also keep an agent that costs nothing from winning by infinity. */
const NOTICEABLE_MS = 10;
const NOTICEABLE_COST_SHARE = 0.01;

interface Situation {
  memory: Memory;
  task: TaskMemory;
  after: Failure[];
  weights?: Weights;
}

const percent = (share: number): string => `${Math.min(99, Math.round(share * 100))}%`;

const expectedChance = ({ memory, task, after }: Situation, pairing: Pairing): number =>
  usualChance(task, pairing, stageOf(after)) * healthOf(memory, pairing);

function hopefulChance({ memory, task, after }: Situation, pairing: Pairing): number {
  const isFallback = after.length > 0;
  const optimism = isFallback ? CHOOSE.fallbackOptimism : CHOOSE.firstOptimism;
  const hope = isFallback ? 1 + (CHOOSE.fallbackHope - 1) / (1 + pairing.unanswered) : 1;
  const skill = pairing.skill + optimism * doubtOf(memory, pairing, pairing.unanswered);
  return chanceOf((task.ease[stageOf(after)] ?? 0) + skill) * healthOf(memory, pairing, hope);
}

/** The chance of success that each agent gives up for its time and cost. One with no record is taken to be the best. */
function handicaps(pairings: Pairing[], weights?: Weights): number[] {
  const doublings = (values: (number | undefined)[], floor: number): number[] => {
    const least = Math.min(...values.map((value) => value ?? Infinity));
    return values.map((value) => (value && value > least ? Math.log2((value + floor) / (least + floor)) : 0));
  };
  const costs = pairings.map(({ usage }) => usage.usualCost ?? (usage.successes > 0 ? 0 : undefined));
  const dearer = doublings(costs, NOTICEABLE_COST_SHARE * Math.max(...costs.map((cost) => cost ?? 0)));
  const slower = doublings(
    pairings.map(({ usage }) => usage.usualMs),
    NOTICEABLE_MS,
  );
  return slower.map(
    (time, i) => time * (weights?.time ?? CHOOSE.time) + (dearer[i] ?? 0) * (weights?.cost ?? CHOOSE.cost),
  );
}

/** The earliest of the highest, so that the declared order breaks ties. */
function best(pairings: Pairing[], scores: number[]): Pairing {
  return pairings[scores.indexOf(Math.max(...scores))] as Pairing;
}

function mostPromising(situation: Situation, pairings: Pairing[]): Pairing {
  const given = handicaps(pairings, situation.weights);
  return best(
    pairings,
    pairings.map((pairing, i) => hopefulChance(situation, pairing) - (given[i] ?? 0)),
  );
}

function explain(situation: Situation, chosen: Pairing, pairings: Pairing[]): string {
  const { memory, task } = situation;
  const rivals = pairings.filter((pairing) => pairing !== chosen);
  const usual = (pairing: Pairing): number => usualChance(task, pairing, 0);
  const favourite = best(rivals, rivals.map(usual));
  if (usual(favourite) > usual(chosen) && healthOf(memory, favourite) < 0.8) {
    return `${favourite.agent} is usually better, but has been failing lately.`;
  }
  const chances = rivals.map((rival) => expectedChance(situation, rival));
  const [rival, theirs, own] = [best(rivals, chances), Math.max(...chances), expectedChance(situation, chosen)];
  const odds = `${percent(own)} against ${percent(theirs)} for ${rival.agent}`;
  if (own >= theirs) return `It is the likeliest to succeed: ${odds}.`;
  if (hopefulChance(situation, chosen) < hopefulChance(situation, rival))
    return `It is quicker or cheaper, at ${odds}.`;
  return `Too little is known of it to rule it out, at ${odds}.`;
}

function chooseByRecords(situation: Situation, pairings: Pairing[]): Choice {
  const chosen = mostPromising(situation, pairings);
  const why = pairings.length > 1 ? explain(situation, chosen, pairings) : 'It is the only agent left.';
  chosen.unanswered++;
  return { agent: chosen.agent, why };
}

/** After an error the same agent goes again, unless the records of both show that another one does better. */
function retryOrSwitch(situation: Situation, erring: Pairing, pairings: Pairing[]): Choice {
  const retry = retryChance(erring) * healthOf(situation.memory, erring);
  const isBetter = (other: Pairing): boolean =>
    other !== erring && other.usage.successes > 0 && expectedChance(situation, other) > retry + CHOOSE.switchMargin;
  const better = erring.usage.attempts < CHOOSE.fewAttempts ? [] : pairings.filter(isBetter);
  if (better.length === 0) return { agent: erring.agent, why: 'Its error may pass.' };
  return {
    agent: mostPromising(situation, better).agent,
    why: `A retry of ${erring.agent} succeeds ${percent(retry)} of the time.`,
  };
}

/** Those that have failed least often on this piece of work, and not the one that just did. */
function leastTried(pairings: Pairing[], after: Failure[]): Pairing[] {
  const others = pairings.filter(({ agent }) => agent !== after.at(-1)?.agent);
  const failures = others.map(({ agent }) => after.filter((failure) => failure.agent === agent).length);
  const fewest = Math.min(...failures);
  return others.length === 0 ? pairings : others.filter((_, i) => failures[i] === fewest);
}

function keepsDeclaredOrder({ memory, task }: Situation, first: Pairing): boolean {
  const attempts = task.pairings.reduce((sum, { usage }) => sum + usage.attempts, 0);
  if (attempts === 0 && CHOOSE.strict) return healthOf(memory, first) > 0.5;
  return attempts < CHOOSE.fewAttempts && !agentOf(memory, first.agent).hasFailed;
}

/** Nothing where every agent on offer is disabled. */
export function choose(memory: Memory, { task: name, agents, after, weights }: ChoiceQuestion): Choice | undefined {
  const task = taskOf(memory, name);
  const offered = agents.map((agent) => pairingOf(memory, task, agent)).filter((pairing) => !pairing.disabled);
  const [first] = offered;
  if (!first) return undefined;
  if (offered.length === 1) {
    return {
      agent: first.agent,
      why: agents.length > 1 ? 'Every other agent is disabled.' : 'It is the only agent left.',
    };
  }
  const pinned = offered.find(({ agent }) => agent === task.pinned);
  if (pinned && after.length === 0) return { agent: pinned.agent, why: 'An operator pinned it.' };

  const situation = { memory, task, after, weights };
  const erring = offered.find(({ agent }) => isRetry(after, agent));
  if (erring) return retryOrSwitch(situation, erring, offered);
  if (after.length > 0) return chooseByRecords(situation, leastTried(offered, after));
  if (keepsDeclaredOrder(situation, first)) {
    return { agent: first.agent, why: 'It is declared first, and there are too few records to say otherwise.' };
  }
  return chooseByRecords(situation, offered);
}

/** How long the task's successful attempts take, by the agents that do them. */
export function expectedMs(memory: Memory, task: string): number | undefined {
  let [total, weight] = [0, 0];
  for (const { usage, disabled, retired } of memory.tasks.get(task)?.pairings ?? []) {
    if (usage.usualMs === undefined || disabled || retired) continue;
    const recent = 1 + (usage.series.at(-1)?.[1] ?? 0) + (usage.series.at(-2)?.[1] ?? 0);
    total += recent * usage.usualMs;
    weight += recent;
  }
  return weight > 0 ? total / weight : undefined;
}
