/**
 * Health is how much of its usual success an agent delivers right now. It is kept apart from skill, so that an outage
 * is noticed within a few attempts and leaves no mark once it is over.
 */

/** The share of its usual successes that an agent delivers when it is well, ailing, failing and down. */
const LEVELS = [1, 0.65, 0.35, 0.01];

/** The belief in each level. It adds up to 1. */
export type Health = number[];

/** An agent can be in trouble everywhere, or on one task alone. */
export type Scope = 'agent' | 'task';

const HEALTH = {
  /** The belief in each kind of trouble when nothing recent is known. */
  agent: 0.03,
  task: 0.005,
  /** How much of a belief fades with each piece of work. */
  fading: 0.003,
  /** The share of that belief which a new agent begins with. */
  start: 0.1,
};

export function newHealth(scope: Scope): Health {
  const trouble = HEALTH[scope] * HEALTH.start;
  return LEVELS.map((_, i) => (i === 0 ? 1 - trouble * (LEVELS.length - 1) : trouble));
}

/** Old evidence fades, so a well agent is never above suspicion and one that was down gets another chance. */
export function fade(health: Health, scope: Scope, steps: number): void {
  const faded = Math.min(1, HEALTH.fading * steps);
  let well = 1;
  for (let i = 1; i < health.length; i++) {
    const belief = (health[i] ?? 0) * (1 - faded) + HEALTH[scope] * faded;
    health[i] = belief;
    well -= belief;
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
