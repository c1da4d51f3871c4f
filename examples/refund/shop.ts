/** Stands in for your shop and your payment provider. */

import { z } from 'zod';

export const Order = z.object({ id: z.string(), paid: z.int(), shipped: z.boolean().nullable() });
export const Rule = z.object({ id: z.string(), text: z.string() });
export const Refund = z.object({ orderId: z.string(), amount: z.number() });

const orders = new Map([['O-17', { id: 'O-17', paid: 120, shipped: false }]]);

/** Payments by idempotency key, so that one that is sent again is made once. */
export const ledger = new Map<string, z.infer<typeof Refund>>();

export const shop = {
  order(id: string): z.infer<typeof Order> {
    return orders.get(id) ?? { id, paid: 0, shipped: null };
  },
  rule(): z.infer<typeof Rule> {
    return { id: 'R-1', text: 'An unshipped order may be refunded what was paid.' };
  },
  refund(refund: z.infer<typeof Refund>, idempotencyKey: string): { payment: number } {
    ledger.set(idempotencyKey, refund);
    return { payment: [...ledger.keys()].indexOf(idempotencyKey) + 1 };
  },
};
