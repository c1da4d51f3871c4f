/** The states in which a deploy can find a run: how to get there, and how the run then finishes with one payment. */

import { gate, REQUEST } from '../support/refunds.js';

const approve = async (run, previous = undefined) => run.answer(await run.asked(previous), 'yes');

export const STATES = {
  waiting: (world) => ({
    world,
    input: REQUEST,
    options: { draft: { quick: true } },
    reach: (run) => run.asked(),
    finish: approve,
  }),

  'after-quick-rounds': (world) => {
    const broken = () => Promise.reject(new Error('Down.'));
    const learning = (_input, { problems }) => ({ amount: problems.length > 0 ? REQUEST.amount : 5000 });
    return {
      world,
      input: REQUEST,
      options: { order: { quick: true }, draft: { quick: true, maxAttempts: 1, agents: { broken, learning } } },
      reach: (run) => run.asked(),
      finish: approve,
    };
  },

  'half-a-quorum': (world) => ({
    world,
    input: REQUEST,
    options: { confirm: { quorum: 2 } },
    async reach(run) {
      const request = await run.asked();
      await run.answer(request, 'abc', 'first');
      await run.answer(request, 'yes', 'first');
    },
    finish: approve,
  }),

  'mid-fallback': (world) => {
    const [called, released] = [gate(), gate()];
    const broken = () => Promise.reject(new Error('Down.'));
    const fallback = ({ amount }) => {
      called.open();
      return released.opened.then(() => ({ amount }));
    };
    return {
      world,
      input: REQUEST,
      options: { draft: { maxAttempts: 2, agents: { broken, fallback } } },
      reach: () => called.opened,
      finish: (run) => approve(run, released.open()),
    };
  },

  'needs-a-person': (world) => ({
    world,
    input: { ...REQUEST, amount: 5000 },
    reach: (run) => run.asked(),
    async finish(run) {
      const first = await run.asked();
      await run.answer(first, 'send_back', 'lead', { note: 'Less' });
      const second = await run.asked(first);
      await run.answer(second, 'edit', 'lead', { draft: { amount: 100 } });
      await approve(run, second);
    },
  }),

  'unknown-outcome': (world) => {
    const run = ({ draft }) => Promise.reject(new Error('Reset.', world.ledger.push(draft)));
    return {
      world,
      input: REQUEST,
      options: { action: { idempotent: false, run, lookup: () => false } },
      async reach(run) {
        const request = await run.asked();
        await run.answer(request, 'yes');
        await run.asked(request);
      },
      finish: async (run) => run.answer(await run.asked(), 'done'),
    };
  },
};
