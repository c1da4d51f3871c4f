import { once } from 'node:events';
import { job, TaskError, task } from 'countersign';
import { z } from 'zod';

// Like a pool of connections that nobody closes.
setInterval(() => {}, 1000);

const input = z.object({ amount: z.int(), slow: z.boolean().optional() });

const draft = task({
  name: 'write_draft',
  input,
  output: input,
  agents: {
    broken: () => {
      throw new TaskError(`The key ${process.env.SHOP_API_KEY} was refused.`, { kind: 'permanent' });
    },
    rules: (request) => request,
  },
});

/** Over 100 becomes a case. A slow payment lasts until standard input ends. */
export const payout = job({
  name: process.env.JOB_NAME,
  input,
  steps: { draft },
  review: { checks: { too_much: { when: ({ draft }) => draft.amount > 100, unfixable: true } } },
  confirm: { ask: ({ draft }) => `Pay ${draft.amount}?` },
  notify: [
    () => {
      throw new TaskError(`The pager refused ${process.env.SHOP_API_KEY}.`, { kind: 'permanent' });
    },
  ],
  action: {
    async run({ draft }) {
      console.log('paying');
      if (draft.slow) await once(process.stdin.resume(), 'end');
      return 'paid';
    },
  },
});
