import { guard, source } from 'countersign';
import { z } from 'zod';
import { Order, shop } from '../refund/shop.js';

const input = z.object({ orderId: z.string(), amount: z.int().positive() });

export const refund = guard({
  name: 'refund',
  description: 'Refund an order',
  input,
  sources: { order: source({ name: 'read_order', input, output: Order, read: ({ orderId }) => shop.order(orderId) }) },
  checks: { amount_exceeds_paid: ({ order, draft }) => draft.amount > order.paid && `Only ${order.paid} was paid.` },
  lock: ({ draft }) => `order:${draft.orderId}`,
  confirm: { ask: ({ draft }) => `Refund ${draft.amount} for order ${draft.orderId}?` },
  action: { idempotent: true, run: ({ draft, idempotencyKey }) => shop.refund(draft, idempotencyKey) },
});
