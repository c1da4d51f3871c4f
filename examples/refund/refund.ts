import { job, source, task } from 'countersign';
import { z } from 'zod';
import { shop } from './shop.js';

const input = z.object({ orderId: z.string(), amount: z.int().positive() });

const order = source({
  name: 'read_order',
  input,
  output: z.object({ id: z.string(), paid: z.int(), shipped: z.boolean() }).nullable(),
  read: ({ orderId }) => shop.order(orderId),
  evidence: (order) => (order ? `order:${order.id}` : []),
});

const draft = task({
  name: 'write_draft',
  input,
  needs: { order },
  output: z.object({ orderId: z.string(), amount: z.int().positive() }),
  agents: {
    // The better record goes first, and the other is its fallback. A model or an MCP tool fits here too.
    eager: (request) => request,
    careful: ({ orderId, amount }, { order }) => ({ orderId, amount: Math.min(amount, order?.paid ?? amount) }),
  },
});

export const refund = job({
  name: 'refund',
  input,
  key: ({ orderId }) => orderId,
  steps: { order, draft },
  review: {
    checks: {
      not_refundable: { when: ({ order }) => order?.shipped !== false, unfixable: true },
      wrong_order: ({ order, draft }) => draft.orderId !== order?.id,
      amount_exceeds_paid: ({ order, draft }) => draft.amount > (order?.paid ?? 0),
    },
  },
  confirm: { ask: ({ draft }) => `Refund ${draft.amount} for order ${draft.orderId}?` },
  action: { idempotent: true, run: ({ draft, idempotencyKey }) => shop.refund(draft, idempotencyKey) },
});
