/**
 * Fallbacks do most of the exploring, at no cost to first attempts. Where the best agent hardly ever fails there are
 * no fallbacks, so now and then a first attempt has to.
 */

import { healthOf } from './learn.js';
import type { Choice } from './outcome.js';
import { IDLE_HEALTH, type Prospect, type Situation, successesToTie } from './prospects.js';
import { type AgentMemory, agentOf, type Pairing } from './state.js';
import { attemptsOf } from './usage.js';

/** An untried agent gets a trial each time that the task has made this many attempts for each of its agents. */
const TRIAL_EVERY = 10;
/** The gaps between an idle agent's check-ups, in pieces of work. They grow for as long as it does not succeed. */
const SHORTEST_GAP = 25;
const LONGEST_GAP = 500;
/** A check-up comes sooner once passing the agent over would have cost this many successes, were it well. */
const BEARABLE_LOSS = 8;
const DOWN = 0.6;

/** A newcomer, or one that has come back from a single spell of errors, works its way up to a tie. */
function needsTrial(pairing: Pairing, health: number, trialsSoFar: number): boolean {
  const { successes, badSpells, failing } = pairing.usage;
  const isPromising = !failing && badSpells <= 1 && health >= IDLE_HEALTH;
  return isPromising && successes < Math.min(successesToTie(pairing), trialsSoFar);
}

/** `gain` is by how much it would beat the best agent if it were well. */
function needsCheckUp({ idle, sinceSuccess }: AgentMemory, seemsDown: boolean, gain: number): boolean {
  const gap = Math.min(Math.max(sinceSuccess / 2, SHORTEST_GAP), LONGEST_GAP);
  return (idle >= gap && (gain > 0 || seemsDown)) || idle * gain >= BEARABLE_LOSS;
}

/** An agent to put before the best one, if any is due. */
export function explore({ memory, task }: Situation, best: Prospect, prospects: Prospect[]): Choice | undefined {
  const trialsSoFar = Math.floor(attemptsOf(task) / (TRIAL_EVERY * prospects.length));
  for (const { pairing, scoreIfWell } of prospects) {
    const { agent, usage } = pairing;
    const own = agentOf(memory, agent);
    // One at a time: the answer to the last one is still to come.
    if (pairing === best.pairing || own.underWay >= 0.5) continue;
    const health = healthOf(memory, pairing);
    if (needsTrial(pairing, health, trialsSoFar))
      return { agent, why: 'It has hardly been tried, and this is a trial.' };
    if (needsCheckUp(own, health < DOWN || usage.failing === 'error', scoreIfWell - best.score)) {
      return { agent, why: 'It has had no work for a while, and this shows whether it is well.' };
    }
  }
  return undefined;
}
