// Streams recorded work past a policy, and counts what its first choices lose against the best agent for each type.
import { randomLcg } from 'd3-random';
import { mean, pickFrom } from './sampling.mjs';

const AGENTS_PER_STREAM = 6;
const ATTEMPTS_PER_TASK = 4;
const TASKS_PER_FEEDBACK = 16;

/** How much of its recorded success the best agent keeps, as a stream goes from 0 to 1. */
export const SCENARIOS = {
  'as recorded': () => 1,
  'outage in the middle third': (progress) => (Math.floor(progress * 3) === 1 ? 0 : 1),
  'halved from the middle on': (progress) => (progress < 0.5 ? 1 : 0.5),
};

function groupBy(items, field) {
  const groups = new Map();
  for (const item of items) (groups.get(item[field]) ?? groups.set(item[field], []).get(item[field])).push(item);
  return groups;
}

const successRate = (attempts) => mean(attempts.map(({ success }) => Number(success)));

/** The pieces of work of every type that more than one agent has tried. */
export function workOf(attempts) {
  return [...groupBy(attempts, 'type')].flatMap(([type, ofType]) => {
    const records = new Map([...groupBy(ofType, 'agent')].map(([agent, own]) => [agent, groupBy(own, 'work')]));
    if (records.size < 2) return [];
    const agents = [...records].map(([name, byWork]) => {
      const trials = [...byWork.values()];
      return { name, byWork, trials, rate: mean(trials.map(successRate)) };
    });
    const kind = { type, agents };
    return [...groupBy(ofType, 'work').keys()].map((id) => ({ id, kind }));
  });
}

/** Each stream declares the agents in an order of its own, and gives each type the first few that it has. */
function castOf(work, random) {
  const kinds = [...new Set(work.map(({ kind }) => kind))];
  const rank = new Map(kinds.flatMap(({ agents }) => agents.map(({ name }) => [name, random()])));
  const byRank = (a, b) => rank.get(a.name) - rank.get(b.name);
  const cast = new Map(kinds.map((kind) => [kind, kind.agents.toSorted(byRank).slice(0, AGENTS_PER_STREAM)]));
  const rates = [...groupBy([...cast.values()].flat(), 'name')].map(([name, parts]) => ({
    name,
    rate: mean(parts.map(({ rate }) => rate)),
  }));
  return { cast, best: rates.reduce((a, b) => (b.rate > a.rate ? b : a)).name };
}

/** After each task, the expected number of extra failed first attempts so far. One seed is one stream for any policy. */
export function replay(work, createPolicy, { scenario, tasks, seed }) {
  const [stream, luck, rng] = [1, 2, 3].map((part) => randomLcg((Math.sin(3 * seed + part) * 1e4 + 1e4) % 1));
  const { cast, best } = castOf(work, stream);
  const policy = createPolicy({ rng });
  const regrets = [];
  const unheard = [];
  for (let i = 0; i < tasks; i++) {
    const { id, kind } = pickFrom(work, stream);
    const agents = cast.get(kind);
    const offered = agents.map(({ name }) => name);
    const kept = ({ name }) => (name === best ? scenario(i / tasks) : 1);
    const chance = (agent) => agent.rate * kept(agent);
    for (let failed = []; failed.length < Math.min(ATTEMPTS_PER_TASK, agents.length); ) {
      const agent = agents[offered.indexOf(policy.pick({ type: kind.type, failed, offered }))];
      if (failed.length === 0) regrets.push((regrets.at(-1) ?? 0) + Math.max(...agents.map(chance)) - chance(agent));
      // Where this agent never tried this piece of work, another one of the same type stands in.
      const { success: recorded, seconds, cost } = pickFrom(agent.byWork.get(id) ?? pickFrom(agent.trials, luck), luck);
      const success = recorded && luck() < kept(agent);
      unheard.push({ type: kind.type, agent: agent.name, failed, success, seconds, cost });
      if (success) break;
      failed = [...failed, agent.name];
    }
    if ((i + 1) % TASKS_PER_FEEDBACK === 0) for (const outcome of unheard.splice(0)) policy.observe(outcome);
  }
  return regrets;
}

/** The mean regret after each task, and the worst stream's at the end. `works` has each stream's work. */
export function regretsOf(works, createPolicy, options) {
  const streams = works.map((work, seed) => replay(work, createPolicy, { ...options, seed }));
  return {
    regrets: streams[0].map((_, i) => mean(streams.map((regrets) => regrets[i]))),
    worst: Math.max(...streams.map((regrets) => regrets.at(-1))),
  };
}
