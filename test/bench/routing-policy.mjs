// The product's policy, as built in dist/, behind the replay's interface: ({ agents }) => ({ pick, observe }).
import { choose } from '../../dist/workflows/core/routing/choose.js';
import { learn } from '../../dist/workflows/core/routing/learn.js';
import { newMemory } from '../../dist/workflows/core/routing/state.js';

// Recorded outcomes do not say why an attempt failed, so each failure is a wrong answer.
const failures = (failed) => failed.map((agent) => ({ agent, kind: 'wrong' }));

export default function countersignPolicy({ agents }) {
  const memory = newMemory();
  return {
    pick: ({ type, failed, offered = agents }) =>
      choose(memory, { task: type, agents: offered, after: failures(failed) }).agent,
    observe({ type, agent, failed, success, seconds, cost }) {
      const outcome = {
        task: type,
        agent,
        result: success ? 'success' : 'wrong',
        after: failures(failed),
        durationMs: typeof seconds === 'number' ? seconds * 1000 : undefined,
        cost: cost ?? undefined,
      };
      learn(memory, outcome, 0);
    },
  };
}
