/**
 * Health is how much of its usual success an agent delivers right now. It is kept apart from skill, so that an outage
 * is noticed within a few attempts and leaves no mark once it is over.
 */

/** The share of its usual successes that an agent delivers when it is well, ailing, failing and down. */
const LEVELS = [1, 0.65, 0.35, 0.01];
/** The belief in each level of trouble when nothing recent is known: on all of an agent's tasks, and on one alone. */
const TROUBLE = { agent: 0.03, task: 0.005 };
/** How much of what is recent fades with each piece of work. */
export const FADING = 0.003;

/** The belief in each level. It adds up to 1. */
export type Health = number[];
type Scope = keyof typeof TROUBLE;

export const newHealth = (): Health => LEVELS.map((_, i) => Number(i === 0));

/** Old evidence fades, so a well agent is never above suspicion and one that was down gets another chance. */
export function fade(health: Health, scope: Scope, steps: number): void {
  let well = 1;
  for (let i = 1; i < health.length; i++) {
    const belief = health[i] ?? 0;
    health[i] = belief + (TROUBLE[scope] - belief) * FADING * steps;
    well -= health[i] ?? 0;
  }
  health[0] = well;
}

/** Bayes' rule, given the chance that an attempt had of succeeding at each level. */
export function observe(health: Health, succeeded: boolean, chanceAt: (level: number) => number): void {
  let total = 0;
  for (let i = 0; i < health.length; i++) {
    const chance = chanceAt(LEVELS[i] ?? 1);
    const belief = (health[i] ?? 0) * (succeeded ? chance : 1 - chance);
    health[i] = belief;
    total += belief;
  }
  for (let i = 0; i < health.length; i++) health[i] = (health[i] ?? 0) / total;
}

export const chanceOfWell = (health: Health): number => health[0] ?? 1;

/** The expected level. `hope` multiplies the odds of being well, for choices that can afford to find out. */
export function levelOf(health: Health, hope = 1): number {
  let level = 0;
  for (let i = 0; i < health.length; i++) level += (health[i] ?? 0) * (LEVELS[i] ?? 1);
  const extra = (hope - 1) * chanceOfWell(health);
  return (level + extra) / (1 + extra);
}

/** Where an agent's health rests for lack of news alone. */
export const IDLE_HEALTH = 1 - (TROUBLE.agent + TROUBLE.task) * LEVELS.reduce((lost, level) => lost + 1 - level, 0);
