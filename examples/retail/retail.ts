import { type Job, job, type Notifier, source, task } from 'countersign';
import type { z } from 'zod';
import { careful, type Drafter, hasty } from './agents.js';
import { owed, whyForbidden } from './rules.js';
import { Customer, Order, Refund, Request, type Shop } from './shop.js';

export interface Surroundings {
  shop: Shop;
  pay(refund: Refund, idempotencyKey: string): unknown;
  tell: Notifier;
  /** The first is the default. */
  agents?: Record<string, Drafter>;
}

/** Cancellations and returns. */
export function retailJob({
  shop,
  pay,
  tell,
  agents = { hasty, careful },
}: Surroundings): Job<z.input<typeof Request>, Refund> {
  const order = source({
    name: 'read_order',
    input: Request,
    output: Order.nullable(),
    quick: true,
    read: ({ order_id }) => shop.orders.get(order_id) ?? null,
    evidence: (found, { order_id }) => (found ? `order:${order_id}` : []),
  });
  const customer = source({
    name: 'read_customer',
    input: Request,
    output: Customer.nullable(),
    quick: true,
    read: ({ user_id }) => shop.customers.get(user_id) ?? null,
    evidence: (found, { user_id }) => (found ? `customer:${user_id}` : []),
  });
  const draft = task({ name: 'write_refund', input: Request, needs: { order, customer }, output: Refund, agents });

  return job({
    name: 'retail',
    input: Request,
    steps: { order, customer, draft },
    review: {
      checks: {
        forbidden: { when: ({ input, order, customer }) => whyForbidden(input, order, customer), unfixable: true },
        wrong_amount: ({ input, order, draft }) =>
          draft.refund_cents !== owed(input, order).refund_cents && 'The amount is not what the shop owes.',
        wrong_destination: ({ input, order, draft }) =>
          draft.refund_to !== owed(input, order).refund_to && 'The money must go to another payment method.',
      },
    },
    lock: ({ input }) => `order:${input.order_id}`,
    confirm: {
      ask: ({ input, draft }) =>
        `Refund $${(draft.refund_cents / 100).toFixed(2)} to ${draft.refund_to} for order ${input.order_id}?`,
    },
    notify: [tell],
    action: { idempotent: true, run: ({ draft, idempotencyKey }) => pay(draft, idempotencyKey) },
  });
}
