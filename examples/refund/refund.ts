import { job, source, task } from 'countersign';
import { z } from 'zod';
import { Order, Refund, Rule, shop } from './shop.js';

const input = z.object({ orderId: z.string(), amount: z.int().positive() });

const order = source({
  name: 'read_order',
  input,
  output: Order,
  read: ({ orderId }) => shop.order(orderId),
  evidence: ({ id }) => `order:${id}`,
});
const rule = source({
  name: 'read_refund_rule',
  input,
  output: Rule,
  read: () => shop.rule(),
  evidence: ({ id }) => `policy:${id}`,
});
const draft = task({
  name: 'write_draft',
  input,
  needs: { order, rule },
  output: Refund,
  // Add a model or an MCP tool beside it: the better record goes first, and the other is its fallback.
  agents: { rules: (asked, { order, problems }) => (problems.length ? { ...asked, amount: order.paid } : asked) },
});

export const refund = job({
  name: 'refund',
  input,
  key: ({ orderId }) => orderId,
  steps: { order, rule, draft },
  review: {
    checks: {
      missing_evidence: ({ order, rule, evidence }) =>
        !evidence.includes(`order:${order.id}`) || !evidence.includes(`policy:${rule.id}`),
      facts_mismatch: ({ order, draft }) => draft.orderId !== order.id,
      amount_exceeds_paid: ({ order, draft: { amount } }) =>
        !(Number.isInteger(amount) && amount > 0 && amount <= order.paid) &&
        `${amount} is asked, ${order.paid} was paid.`,
      eligibility_unknown: { when: ({ order }) => order.shipped !== false && 'It may have shipped.', unfixable: true },
    },
  },
  lock: ({ draft }) => `order:${draft.orderId}`,
  confirm: { ask: ({ draft }) => `Refund ${draft.amount} for order ${draft.orderId}?` },
  action: { idempotent: true, run: ({ draft, idempotencyKey }) => shop.refund(draft, idempotencyKey) },
});
