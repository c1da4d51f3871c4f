/** Stands in for your shop and your payment provider. */

const orders = new Map([['O-17', { id: 'O-17', paid: 120, shipped: false }]]);

/** Payments by idempotency key, so that one that is sent again is made once. */
export const ledger = new Map<string, { orderId: string; amount: number }>();

export const shop = {
  order: (id: string): { id: string; paid: number; shipped: boolean } | null => orders.get(id) ?? null,
  rule: (): { id: string; text: string } => ({ id: 'R-1', text: 'An unshipped order may be refunded what was paid.' }),
  refund(refund: { orderId: string; amount: number }, idempotencyKey: string): { payment: number } {
    ledger.set(idempotencyKey, refund);
    return { payment: [...ledger.keys()].indexOf(idempotencyKey) + 1 };
  },
};
