/** A refund job around a world that tests can change. Effects are counted in its ledger, never from a run's status. */

import { job, requestsOnly, source, task } from 'countersign';
import { z } from 'zod';

export const Input = z.object({ orderId: z.string(), amount: z.int().positive() });
export const Draft = z.object({ amount: z.int().positive(), memo: z.string().optional() });
export const REQUEST = { orderId: 'O-1', amount: 100 };

export function newWorld() {
  return { order: { paid: 1000, shipped: false }, reads: 0, ledger: [], notices: [] };
}

/** `order` and `draft` hold options of those steps; the rest are the job's, merged one level deep. */
export function refundJob(
  name,
  world,
  { order: orderOptions, draft: draftOptions, review, confirm, action, ...options } = {},
) {
  const order = source({
    name: 'read_order',
    input: Input,
    output: z.object({ paid: z.int(), shipped: z.boolean() }),
    read() {
      world.reads++;
      return world.order;
    },
    evidence: (_order, { orderId }) => `order:${orderId}`,
    ...orderOptions,
  });
  const draft = task({
    name: 'write_draft',
    input: Input,
    needs: { order },
    output: Draft,
    backoff: 1,
    agents: { plain: ({ amount }) => ({ amount }) },
    ...draftOptions,
  });
  return job({
    name,
    input: Input,
    key: ({ orderId }) => orderId,
    steps: { order, draft },
    review: {
      checks: {
        too_much: ({ order, draft }) => draft.amount > order.paid,
        shipped: { when: ({ order }) => order.shipped, unfixable: true },
      },
      ...review,
    },
    confirm: { ask: ({ draft }) => `Refund ${draft.amount}?`, ...confirm },
    action: {
      idempotent: true,
      run: ({ draft, idempotencyKey }) => void world.ledger.push({ ...draft, idempotencyKey }),
      ...action,
    },
    notify: [requestsOnly((notice) => void world.notices.push(notice))],
    ...options,
  });
}

export const paid = ({ ledger }) => ledger.map(({ amount }) => amount);

export const openRequest = ({ requests }) => requests.find(({ status }) => status === 'open');

/** A promise that the test settles, to hold users' code at a known point. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
