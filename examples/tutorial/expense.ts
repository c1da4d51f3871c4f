import { appendFile, readFile } from 'node:fs/promises';
import { job, source, task } from 'countersign';
import { z } from 'zod';

const input = z.object({ receiptId: z.string(), amount: z.int().positive() });

const receipt = source({
  name: 'read_receipt',
  input,
  output: z.object({ employee: z.string(), total: z.int() }).nullable(),
  read: async ({ receiptId }) => JSON.parse(await readFile('receipts.json', 'utf8'))[receiptId] ?? null,
});

const draft = task({
  name: 'write_payment',
  input,
  needs: { receipt },
  output: z.object({ to: z.string(), amount: z.int().positive() }),
  agents: {
    rules: ({ amount }, { receipt, problems }) => ({
      to: receipt?.employee ?? 'unknown',
      amount: receipt && problems.length > 0 ? receipt.total : amount,
    }),
  },
});

export const expense = job({
  name: 'expense',
  input,
  key: ({ receiptId }) => receiptId,
  steps: { receipt, draft },
  review: {
    checks: {
      no_receipt: { when: ({ receipt }) => receipt === null, unfixable: true },
      wrong_person: ({ receipt, draft }) => draft.to !== receipt?.employee,
      too_much: ({ receipt, draft }) => draft.amount > (receipt?.total ?? 0) && 'That is more than the receipt shows.',
    },
  },
  lock: ({ input }) => `receipt:${input.receiptId}`,
  confirm: { ask: ({ draft }) => `Pay ${draft.amount} to ${draft.to}?`, approvers: ['lead@example.com'] },
  action: { run: ({ draft }) => appendFile('payments.jsonl', `${JSON.stringify(draft)}\n`) },
});
