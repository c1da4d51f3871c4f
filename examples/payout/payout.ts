/** A job with every kind of rule about people: a policy, backups, limits, an overridable check, and no idempotency. */

import { ActionRefused, job, source, task } from 'countersign';
import { z } from 'zod';

/** Stands in for a bank. */
export const bank = { balance: 500_000, closed: new Set(['closed']), transfers: new Map<string, number>() };

const input = z.object({ account: z.string(), cents: z.int().positive() });
const balance = source({
  name: 'read_balance',
  input,
  output: z.int(),
  quick: true,
  read: () => bank.balance,
  // Every payout changes it, and an approver cares only that it is enough.
  lapses: false,
});
const draft = task({ name: 'write_payout', input, output: input, quick: true, agents: { copy: (asked) => asked } });

export const payout = job({
  name: 'payout',
  input,
  steps: { balance, draft },
  review: { checks: { over_balance: ({ balance, draft }) => draft.cents > balance } },
  // Every payout draws on the one balance.
  lock: () => 'balance:main',
  limits: {
    daily: { amount: ({ draft }) => draft.cents, max: 1_000_000, per: '1 day' },
    unasked: {
      amount: ({ draft }) => draft.cents,
      by: ({ draft }) => draft.account,
      max: 5000,
      per: '1 day',
      only: 'auto',
    },
  },
  confirm: {
    ask: ({ draft }) => `Pay ${draft.cents} cents to ${draft.account}?`,
    approvers: ['group:support-leads'],
    backup: { approvers: ['group:managers'], fromAttempt: 3 },
    timeout: '4 hours',
    policy({ draft }) {
      if (draft.cents <= 2000) return 'auto';
      return draft.cents <= 100_000 ? {} : { approvers: ['group:finance'], quorum: 2 };
    },
  },
  cases: { approvers: ['group:finance'], deadline: '3 days', overridable: ['over_balance'] },
  action: {
    run({ draft, idempotencyKey }) {
      if (bank.closed.has(draft.account)) throw new ActionRefused('The account is closed.');
      bank.transfers.set(idempotencyKey, draft.cents);
      bank.balance -= draft.cents;
    },
    lookup: ({ idempotencyKey }) => bank.transfers.has(idempotencyKey),
  },
});
