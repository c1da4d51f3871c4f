/** A refund job on a real worker, with a ledger of its own, for the inbox's tests. */

import { job, source, task } from 'countersign';
import { installRuntime, startWorker } from 'countersign/worker';
import { expect, vi } from 'vitest';
import { z } from 'zod';
import { temporalAddress, uniqueName } from './server.js';

// These tests make notices and actions fail, which the SDK would log as warnings.
installRuntime({ level: 'error' });

const input = z.object({ orderId: z.string(), amount: z.int().positive(), reason: z.string().default('Arrived late') });
const Order = z.object({ orderId: z.string(), paid: z.int(), shipped: z.boolean() });
const Refund = z.object({
  orderId: z.string(),
  amount: z.int().positive().describe('In whole euros'),
  refundTo: z.enum(['original card', 'store credit']),
  reason: z.string(),
});

/**
 * Orders were paid 500. One whose id starts with "shipped" becomes a case, "lost" has an unknown outcome, and
 * "shrinks" is down to 400 when it is read again.
 */
export function refundJob({ name = uniqueName('refund'), confirm = {}, notify = [] } = {}) {
  const ledger = [];
  const read = new Set();
  const order = source({
    name: 'read_order',
    input,
    output: Order,
    read: ({ orderId }) => {
      const paid = orderId.startsWith('shrinks') && read.has(orderId) ? 400 : 500;
      read.add(orderId);
      return { orderId, paid, shipped: orderId.startsWith('shipped') };
    },
    evidence: ({ orderId }) => `order:${orderId}`,
  });
  const draft = task({
    name: 'write_draft',
    input,
    needs: { order },
    output: Refund,
    agents: {
      rules: ({ orderId, amount, reason }, { order, problems, notes }) => ({
        orderId,
        amount: problems.length > 0 ? order.paid : amount,
        refundTo: notes.length > 0 ? 'store credit' : 'original card',
        reason,
      }),
    },
  });
  const refund = job({
    name,
    input,
    key: ({ orderId }) => orderId,
    steps: { order, draft },
    review: {
      checks: {
        amount_exceeds_paid: ({ order, draft }) => draft.amount > order.paid && `Only ${order.paid} was paid.`,
        order_has_shipped: { when: ({ order }) => order.shipped && 'The order has shipped.', unfixable: true },
      },
    },
    confirm: {
      ask: ({ draft }) => `Refund ${draft.amount} for ${draft.orderId}?`,
      approvers: ['group:finance'],
      ...confirm,
    },
    cases: { approvers: ['group:finance'], overridable: ['order_has_shipped'] },
    notify,
    action: {
      run: ({ draft }) => {
        ledger.push(draft);
        if (draft.orderId.startsWith('lost')) throw new Error('The payment service did not reply.');
      },
    },
  });
  return { refund, ledger };
}

const PATIENCE = { timeout: 60_000, interval: 200 };

export const eventually = (read) => expect.poll(read, PATIENCE);

export async function openDesk(variants) {
  const made = Object.entries(variants).map(([key, options]) => [key, refundJob(options)]);
  const worker = await startWorker({ jobs: made.map(([, { refund }]) => refund), address: temporalAddress() });
  const { client } = worker;

  async function nextRequest(runId, afterId) {
    const requestId = await vi.waitUntil(async () => {
      const latestId = (await client.get(runId)).requests.at(-1)?.id;
      return latestId !== afterId && latestId;
    }, PATIENCE);
    return { runId, requestId };
  }

  const jobs = Object.fromEntries(made);
  return {
    client,
    jobs,
    nextRequest,
    /** Starts a run, and returns once it asks for something. */
    async ask(variant, orderId, { requester, onBehalfOf, ...rest } = {}) {
      const input = { orderId, amount: 120, ...rest };
      const { runId } = await client.start(jobs[variant].refund, input, { requester, onBehalfOf });
      return nextRequest(runId);
    },
    paid: (orderId) => made.flatMap(([, { ledger }]) => ledger).filter((entry) => entry.orderId === orderId),
    async ended(runId) {
      await eventually(async () => (await client.get(runId)).endedAt).toBeDefined();
      return client.get(runId);
    },
    stop: () => worker.stop(),
  };
}
