import { guard, source } from 'countersign';
import { z } from 'zod';

const input = z.object({ order: z.string(), customer: z.string(), cents: z.int() });
const Order = z.object({ paid: z.int(), lines: z.array(z.string()) });
const read = () => ({ paid: 10_000, lines: Array.from({ length: 50 }, (_, line) => `Item ${line}`) });

/** No limit is ever reached, so that every run stays in its windows. */
export const refund = guard({
  name: 'refund',
  input,
  sources: { order: source({ name: 'order', input, output: Order, read }) },
  checks: { too_much: ({ order, draft }) => draft.cents > order.paid },
  limits: {
    daily: { amount: ({ draft }) => draft.cents, max: 1e12, per: '1 day' },
    customer: { amount: ({ draft }) => draft.cents, by: ({ draft }) => draft.customer, max: 1e12, per: '30 days' },
  },
  confirm: { ask: () => 'Refund?', approvers: ['lead'], policy: ({ draft }) => (draft.cents <= 100 ? 'auto' : {}) },
  action: { run: () => 'paid' },
});
