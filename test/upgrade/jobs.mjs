/** A job file as a user of 0.1.0 wrote it. Both versions serve it unchanged, so it uses no later option. */

import { job, source, task } from 'countersign';
import { z } from 'zod';

const input = z.object({ ticket: z.string(), orderId: z.string(), amount: z.int(), votes: z.int().default(1) });
const output = z.object({ ticket: z.string(), orderId: z.string(), amount: z.int() });

async function bank(operation, body) {
  const response = await fetch(`${process.env.BANK_URL}/${operation}`, { method: 'POST', body: JSON.stringify(body) });
  return response.json();
}

async function write({ ticket, orderId, amount }) {
  await bank('think', { ticket });
  return { ticket, orderId, amount };
}

function refundJob(name, { idempotent = true, quick, keyless, agents = { write }, confirm } = {}) {
  const order = source({
    name: 'read_order',
    input,
    output: z.object({ balance: z.int(), revision: z.int() }),
    quick,
    read: ({ ticket, orderId }) => bank('read', { ticket, orderId }),
  });
  return job({
    name,
    input,
    key: keyless ? undefined : ({ ticket }) => ticket,
    steps: { order, draft: task({ name: 'write_draft', input, needs: { order }, output, quick, agents }) },
    review: { checks: { too_much: ({ order, draft }) => draft.amount > order.balance } },
    confirm: {
      ask: ({ draft }) => `Refund ${draft.amount}?`,
      approvers: ['ann', 'bo'],
      policy: ({ input }) => (input.votes === 0 ? 'auto' : { quorum: input.votes }),
      ...confirm,
    },
    action: {
      idempotent,
      run: ({ draft, idempotencyKey }) => bank('pay', { ...draft, key: idempotent ? idempotencyKey : undefined }),
    },
  });
}

export const refund = refundJob('refund');
export const payout = refundJob('payout', { idempotent: false });
export const quick = refundJob('quick', { quick: true });
export const keyless = refundJob('keyless', { keyless: true, idempotent: false });
export const reminding = refundJob('reminding', { confirm: { timeout: '45 seconds', maxAttempts: 10 } });
export const learning = refundJob('learning', { agents: { first: write, second: write, third: write } });
