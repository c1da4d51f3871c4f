/** Who goes next, and why. It draws no random numbers: the same records give the same choice. */

import { healthOf, isRetry, retryChance } from './learn.js';
import type { Choice, ChoiceQuestion, Failure } from './outcome.js';
import { highest, type Prospect, prospectsOf, type Situation } from './prospects.js';
import { type AgentMemory, agentOf, type Memory, type Pairing, pairingOf, taskOf } from './state.js';
import { attemptsOf } from './usage.js';

/** Until a task has made this many attempts for each agent, only a failure overrules the declared order. */
const FEW_ATTEMPTS = 10;
/** The pieces of work before an ill agent's first check-up. The gaps double for as long as it does not succeed. */
const CHECK_UP_GAP = 25;
/** The health below which an agent looks down. */
const DOWN = 0.5;

const percent = (share: number): string => `${Math.min(99, Math.round(share * 100))}%`;
const chosen = ({ agent }: Pairing, why: string): Choice => ({ agent, why });

function explain(best: Prospect, prospects: Prospect[]): string {
  const others = prospects.filter((prospect) => prospect !== best);
  if (others.length === 0) return 'It is the only agent left.';
  const rival = highest(others, 'expected');
  const odds = `${percent(best.expected)} against ${percent(rival.expected)} for ${rival.pairing.agent}`;
  if (best.expected >= rival.expected) return `It is the likeliest to succeed: ${odds}.`;
  const isTrial = best.hopeful > rival.hopeful || best.score > best.hopeful;
  if (isTrial) return `Too little is known of it to rule it out, at ${odds}.`;
  return `Time, cost and the declared order favour it, at ${odds}.`;
}

/** Where its stand-in hardly ever fails, no fallback will show that an ill agent is well again. */
const isDueCheckUp = ({ idle, sinceSuccess }: AgentMemory): boolean => idle >= Math.max(CHECK_UP_GAP, sinceSuccess / 2);

function byRecords(situation: Situation, pairings: Pairing[]): Choice {
  const { memory, after } = situation;
  const prospects = prospectsOf(situation, pairings);
  const best = highest(prospects, 'score');
  const favourite = highest(prospects, 'scoreIfWell').pairing;
  if (favourite === best.pairing) return chosen(favourite, explain(best, prospects));
  const ill = agentOf(memory, favourite.agent);
  if (after.length > 0 || !isDueCheckUp(ill)) {
    return chosen(best.pairing, `${favourite.agent} would go first, but has been failing lately.`);
  }
  // One at a time: the next is not due while this one is under way.
  ill.idle = 0;
  return chosen(favourite, 'It has had no work for a while, and this shows whether it is well.');
}

/** After an error the same agent goes again, unless the records of both show that another one does better. */
function retryOrSwitch(situation: Situation, erring: Pairing, pairings: Pairing[]): Choice {
  const health = healthOf(situation.memory, erring);
  const retry = retryChance(erring) * health;
  const [retries, passed] = erring.retries;
  const isDoubted = erring.usage.attempts >= FEW_ATTEMPTS && (health < DOWN || retries - passed > 1);
  const better = prospectsOf(situation, pairings).filter(
    ({ pairing, expected }) => pairing !== erring && pairing.usage.successes > 0 && expected > retry,
  );
  if (!isDoubted || better.length === 0) return chosen(erring, 'Its error may pass.');
  return chosen(highest(better, 'score').pairing, `A retry of ${erring.agent} succeeds ${percent(retry)} of the time.`);
}

/** Those that have failed least often on this piece of work, and not the one that just did. */
function leastTried(pairings: Pairing[], after: Failure[]): Pairing[] {
  const others = pairings.filter(({ agent }) => agent !== after.at(-1)?.agent);
  const failures = others.map(({ agent }) => after.filter((failure) => failure.agent === agent).length);
  const fewest = Math.min(...failures);
  return others.filter((_, i) => failures[i] === fewest);
}

function keepsDeclaredOrder({ memory, task }: Situation, first: Pairing): boolean {
  const attempts = attemptsOf(task);
  if (attempts === 0) return healthOf(memory, first) > DOWN;
  return attempts < FEW_ATTEMPTS * task.pairings.length && !agentOf(memory, first.agent).hasFailed;
}

function decide(memory: Memory, { task: name, agents, after, weights }: ChoiceQuestion): Choice | undefined {
  const task = taskOf(memory, name);
  const offered = agents.map((agent) => pairingOf(memory, task, agent)).filter((pairing) => !pairing.disabled);
  const [first] = offered;
  if (!first) return undefined;
  if (offered.length === 1) {
    return chosen(first, agents.length > 1 ? 'Every other agent is disabled.' : 'It is the only agent left.');
  }
  const pinned = offered.find(({ agent }) => agent === task.pinned);
  if (pinned && after.length === 0) return chosen(pinned, 'An operator pinned it.');

  const situation = { memory, task, after, weights };
  const erring = offered.find(({ agent }) => isRetry(after, agent));
  if (erring) return retryOrSwitch(situation, erring, offered);
  if (after.length > 0) return byRecords(situation, leastTried(offered, after));
  if (keepsDeclaredOrder(situation, first)) {
    return chosen(first, 'It is declared first, and there are too few records to say otherwise.');
  }
  return byRecords(situation, offered);
}

/** Nothing where every agent on offer is disabled. */
export function choose(memory: Memory, question: ChoiceQuestion): Choice | undefined {
  const choice = decide(memory, question);
  if (choice) agentOf(memory, choice.agent).underWay++;
  return choice;
}
