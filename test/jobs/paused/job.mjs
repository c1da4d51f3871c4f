import { job, source, task } from 'countersign';
import { z } from 'zod';

const input = z.object({ amount: z.int() });

/** No lock, limit or changed fact would stop a second payment, so only the go-ahead can. */
export const payoutJob = (name, pay) =>
  job({
    name,
    input,
    steps: {
      balance: source({ name: 'read_balance', input, output: z.int(), read: () => 1000 }),
      draft: task({ name: 'write_draft', input, output: input, agents: { copy: (given) => given } }),
    },
    review: { checks: { too_much: ({ balance, draft }) => draft.amount > balance } },
    confirm: { ask: () => 'Pay?' },
    lock: false,
    action: { run: pay },
  });
