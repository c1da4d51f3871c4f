/** A shop's files, in the form of τ-bench's retail domain. */

import { z } from 'zod';

export const Order = z.object({
  user_id: z.string(),
  status: z.string(),
  items: z.array(z.object({ item_id: z.string(), price: z.number() })),
  payment_history: z.array(
    z.object({ transaction_type: z.string(), amount: z.number(), payment_method_id: z.string() }),
  ),
});

export const Customer = z.object({ payment_methods: z.record(z.string(), z.object({ source: z.string() })) });

const ids = { id: z.string(), user_id: z.string().trim(), order_id: z.string().trim() };

export const Request = z.discriminatedUnion('kind', [
  z.object({ ...ids, kind: z.literal('cancel'), reason: z.string().trim().toLowerCase() }),
  z.object({
    ...ids,
    kind: z.literal('return'),
    item_ids: z.array(z.string().trim()),
    payment_method_id: z.string().trim(),
  }),
]);

export const Refund = z.object({ refund_cents: z.int().nonnegative(), refund_to: z.string().nullable() });

export type Order = z.infer<typeof Order>;
export type Customer = z.infer<typeof Customer>;
export type Request = z.infer<typeof Request>;
export type Refund = z.infer<typeof Refund>;

export interface Shop {
  orders: Map<string, Order>;
  customers: Map<string, Customer>;
}
