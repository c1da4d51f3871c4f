// Made-up outcomes, in worlds that each trouble a policy in another way. All spreads are in log-odds.
import { randomLcg, randomNormal } from 'd3-random';

const AGENTS = 12;
const FAMILIES = 3;
const PIECES = 240;
const TRIALS = 2;

const USUAL = {
  types: 1,
  /** How well an average agent does on average work. */
  level: 0,
  /** How far agents differ, over all types and on each type alone. */
  skill: 0.9,
  speciality: 0.3,
  /** How far pieces of work differ, and how unequally agents suffer from hard ones. */
  difficulty: 2,
  steepness: 0.2,
  /** How much the agents of one family fail on the same pieces. */
  kinship: 0,
};

export const WORLDS = {
  'even work': { difficulty: 0, skill: 0.6 },
  'uneven work': { level: -0.8, difficulty: 3 },
  'skill depends on difficulty': { level: -0.6, difficulty: 2.5, steepness: 0.6 },
  'agents in families': { level: -0.4, kinship: 2 },
  'weak agents': { level: -2.5, types: 2 },
  'strong agents': { level: 3.5, types: 2 },
  'a few types': { types: 4, level: 0.5, speciality: 0.5 },
  'many types': { types: 20 },
  specialists: { types: 6, skill: 0.3, speciality: 1.3 },
};

const times = (length, make) => Array.from({ length }, (_, i) => make(i));

/** The attempts of every agent on every piece of work, as `readOutcomes` gives them. */
export function attemptsIn(world, seed) {
  const { types, level, skill, speciality, difficulty, steepness, kinship } = { ...USUAL, ...world };
  const random = randomLcg((Math.sin(seed + 1) * 1e4 + 1e4) % 1);
  const normal = randomNormal.source(random)();
  const eases = times(types, () => level + normal() / 2);
  const agents = times(AGENTS, () => {
    const general = skill * normal();
    return { skills: times(types, () => general + speciality * normal()), slope: Math.exp(steepness * normal()) };
  });
  return times(PIECES, (work) => {
    const type = work % types;
    const hardness = difficulty * normal();
    const quirks = times(FAMILIES, () => kinship * normal());
    return agents.flatMap(({ skills, slope }, i) => {
      const chance = 1 / (1 + Math.exp(slope * hardness - eases[type] - skills[type] - quirks[i % FAMILIES]));
      return times(TRIALS, () => ({ work, type: `type_${type}`, agent: `agent_${i}`, success: random() < chance }));
    });
  }).flat();
}
