import { job, source, task } from 'countersign';
import { z } from 'zod';

const input = z.object({ orderId: z.string(), amount: z.int().positive(), memo: z.string().optional() });
const Refund = z.object({ orderId: z.string(), amount: z.int().positive(), zip: z.string() });

/** Up to 10 needs nobody. Over 120 takes a second round, and over 1000 becomes a case. An amount of 13 fails in mid-payment. */
export function refundJob(name: string, ledger: z.infer<typeof Refund>[] = []) {
  const order = source({
    name: 'read_order',
    input,
    output: z.object({ paid: z.int() }),
    read: () => ({ paid: 120 }),
    evidence: (_order, { orderId }) => `order:${orderId}`,
  });
  const write = ({ orderId, amount }, { problems }) => ({
    orderId,
    amount: problems.length > 0 && amount <= 1000 ? 120 : amount,
    zip: '10115',
  });
  const draft = task({
    name: 'write_draft',
    input,
    needs: { order },
    output: Refund,
    agents: { model: write, rules: write },
  });
  return job({
    name,
    input,
    key: ({ orderId }) => orderId,
    steps: { order, draft },
    review: { checks: { amount_exceeds_paid: ({ order, draft }) => draft.amount > order.paid } },
    cases: { overridable: ['amount_exceeds_paid'] },
    confirm: {
      ask: ({ draft, input }) => `Refund ${draft.amount}?${input.memo ?? ''}`,
      approvers: ['anyone'],
      policy: ({ draft }) =>
        draft.amount <= 10 ? 'auto' : draft.amount === 99 ? { approvers: ['group:finance'], quorum: 2 } : {},
    },
    action: {
      run: ({ draft }) => {
        if (draft.amount === 13) throw new Error('The line went dead.');
        ledger.push(draft);
        return { paid: draft.amount };
      },
    },
  });
}

export const refund = refundJob(process.env.REFUND_JOB_NAME ?? 'refund');
