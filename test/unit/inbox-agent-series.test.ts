import fc from 'fast-check';
import { expect, test } from 'vitest';
import { meanSoFar, recentShare } from '../../client/inbox/web/agents/agent-series.js';
import { declareAgents, newMemory, pairingOf, taskOf } from '../../workflows/core/routing/state.js';
import { statistics } from '../../workflows/core/routing/statistics.js';
import { countAttempt } from '../../workflows/core/routing/usage.js';

function agentsAfter(attempts: [agent: string, succeeded: boolean, durationMs?: number][]) {
  const memory = newMemory();
  const task = taskOf(memory, 'write');
  declareAgents(memory, task, ['a', 'b']);
  for (const [at, [agent, succeeded, durationMs = 10]] of attempts.entries()) {
    const outcome = { task: 'write', agent, result: succeeded ? 'success' : 'wrong', durationMs };
    countAttempt(task, pairingOf(memory, task, agent).usage, outcome as never, at);
  }
  return statistics(memory).tasks[0].agents;
}

test("every line ends at the table's figure, and stays on the plot", () => {
  const attempt = fc.tuple(fc.constantFrom('a', 'b'), fc.boolean(), fc.nat(5000));
  const agrees = fc.property(fc.array(attempt, { minLength: 1, maxLength: 3000, size: 'max' }), (attempts) => {
    const agents = agentsAfter(attempts);
    for (const one of agents) {
      const [success, share] = [meanSoFar(one, 'successRate'), recentShare(one, agents)];
      const ends = [success, meanSoFar(one, 'meanMs'), share].map((line) => line.at(-1));
      expect(ends).toEqual([one.successRate, one.meanMs, one.share]);
      expect([...success, ...share].filter((value) => value < 0 || value > 1 + 1e-9)).toEqual([]);
    }
  });
  fc.assert(agrees, { seed: 1, numRuns: 25 });
});

test('a point is the rate up to then, and luck in the first attempts is not drawn', () => {
  const own = [true, true, true, true, false, false, true].map((succeeded) => ['a', succeeded]);
  // Stretches of five, in which its attempts are one, five and one.
  const [one] = agentsAfter([...Array(4).fill(['b', true]), ...own]);
  expect(meanSoFar(one, 'successRate').map((rate) => rate && Math.round(rate * 100))).toEqual([undefined, 67, 71]);
});
