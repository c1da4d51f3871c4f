// Thompson sampling: a Beta belief for each task type and agent. It learns from every attempt, and after a failure
// it samples among the agents that have not failed yet.
import { randomBeta } from 'd3-random';

export default function thompsonPolicy({ rng }) {
  const beta = randomBeta.source(rng);
  const beliefs = new Map();
  const beliefOf = (type, agent) => {
    const key = `${type}\n${agent}`;
    return beliefs.get(key) ?? beliefs.set(key, { successes: 1, failures: 1 }).get(key);
  };
  return {
    pick({ type, failed, offered }) {
      const agents = offered.filter((agent) => !failed.includes(agent));
      const draws = agents.map((agent) => beta(beliefOf(type, agent).successes, beliefOf(type, agent).failures)());
      return agents[draws.indexOf(Math.max(...draws))];
    },
    observe({ type, agent, success }) {
      beliefOf(type, agent)[success ? 'successes' : 'failures']++;
    },
  };
}
