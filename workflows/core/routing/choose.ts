/** Who goes next, and why. It draws no random numbers: the same records give the same choice. */

import { explore } from './explore.js';
import { healthOf, isRetry, retryChance } from './learn.js';
import type { Choice, ChoiceQuestion, Failure } from './outcome.js';
import { highest, type Prospect, prospectsOf, type Situation } from './prospects.js';
import { agentOf, type Memory, type Pairing, pairingOf, taskOf } from './state.js';
import { attemptsOf } from './usage.js';

/** Fewer than these are too few to overrule the declared order, or to stop retrying. */
const FEW_ATTEMPTS = 10;
const FEW_RETRIES = 3;
/** How much better another agent must be than a retry. */
const SWITCH_MARGIN = 0.1;
const ILL = 0.8;

const percent = (share: number): string => `${Math.min(99, Math.round(share * 100))}%`;
const chosen = ({ agent }: Pairing, why: string): Choice => ({ agent, why });

function explain({ memory }: Situation, best: Prospect, prospects: Prospect[]): string {
  const favourite = highest(prospects, 'scoreIfWell');
  if (favourite !== best && healthOf(memory, favourite.pairing) < ILL) {
    return `${favourite.pairing.agent} would go first, but has been failing lately.`;
  }
  const others = prospects.filter((prospect) => prospect !== best);
  if (others.length === 0) return 'It is the only agent left.';
  const rival = highest(others, 'expected');
  const odds = `${percent(best.expected)} against ${percent(rival.expected)} for ${rival.pairing.agent}`;
  if (best.expected >= rival.expected) return `It is the likeliest to succeed: ${odds}.`;
  if (best.hopeful > rival.hopeful) return `Too little is known of it to rule it out, at ${odds}.`;
  return `Time, cost and the declared order favour it, at ${odds}.`;
}

function byRecords(situation: Situation, pairings: Pairing[]): Choice {
  const prospects = prospectsOf(situation, pairings);
  const best = highest(prospects, 'score');
  const choice =
    (situation.after.length === 0 && explore(situation, best, prospects)) ||
    chosen(best.pairing, explain(situation, best, prospects));
  agentOf(situation.memory, choice.agent).underWay++;
  return choice;
}

/** After an error the same agent goes again, unless the records of both show that another one does better. */
function retryOrSwitch(situation: Situation, erring: Pairing, pairings: Pairing[]): Choice {
  const health = healthOf(situation.memory, erring);
  const retry = retryChance(erring) * health;
  const isKnown = erring.usage.attempts >= FEW_ATTEMPTS && (erring.retries[0] >= FEW_RETRIES || health < ILL);
  const better = prospectsOf(situation, pairings).filter(
    ({ pairing, expected }) => pairing !== erring && pairing.usage.successes > 0 && expected > retry + SWITCH_MARGIN,
  );
  if (!isKnown || better.length === 0) return chosen(erring, 'Its error may pass.');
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
  if (attempts === 0) return healthOf(memory, first) > 0.5;
  return attempts < FEW_ATTEMPTS && !agentOf(memory, first.agent).hasFailed;
}

/** Nothing where every agent on offer is disabled. */
export function choose(memory: Memory, { task: name, agents, after, weights }: ChoiceQuestion): Choice | undefined {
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
