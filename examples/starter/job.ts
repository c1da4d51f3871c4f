import { job, source, task } from 'countersign';
import { z } from 'zod';

// Stand-ins for your own systems.
const orders = new Map([['O-17', { paid: 120, shipped: false }]]);
export const payments = new Map<string, { orderId: string; amount: number }>();

const input = z.object({ orderId: z.string(), amount: z.int().positive() });

const order = source({
  name: 'read_order',
  input,
  output: z.object({ paid: z.int(), shipped: z.boolean() }).nullable(),
  read: ({ orderId }) => orders.get(orderId) ?? null,
});

const draft = task({
  name: 'write_draft',
  input,
  needs: { order },
  output: z.object({ orderId: z.string(), amount: z.int().positive() }),
  agents: {
    // Any function is an agent, and so are llm() and mcp(). This one trusts the customer until the review objects.
    rules: ({ orderId, amount }, { order, problems }) => ({
      orderId,
      amount: order && problems.length > 0 ? order.paid : amount,
    }),
  },
});

export const refund = job({
  name: 'refund',
  input,
  key: ({ orderId }) => orderId,
  steps: { order, draft },
  review: {
    checks: {
      not_refundable: { when: ({ order }) => !order || order.shipped, unfixable: true },
      wrong_order: ({ input, draft }) => draft.orderId !== input.orderId,
      amount_exceeds_paid: ({ order, draft }) => draft.amount > (order?.paid ?? 0),
    },
  },
  // Runs for one order act one at a time, each on facts that it has just read.
  lock: ({ draft }) => `order:${draft.orderId}`,
  confirm: { ask: ({ draft }) => `Refund ${draft.amount} for order ${draft.orderId}?`, timeout: '1 day' },
  action: {
    // Safe to repeat, because the same key never pays twice.
    idempotent: true,
    run: ({ draft, idempotencyKey }) => {
      payments.set(idempotencyKey, draft);
      return { paid: draft.amount };
    },
  },
});
