/**
 * A worker for two refund jobs: one whose payment is safe to repeat, and one whose payment is not.
 * With `changed`, it serves them as a later deploy would: more fields, one more check and agent, and other wording.
 */

import { randomUUID } from 'node:crypto';
import { job, source, task } from 'countersign';
import { installRuntime, startWorker } from 'countersign/worker';
import { z } from 'zod';

const { address, bankUrl, suffix, approvers, cap, breakKey, changed } = JSON.parse(process.argv[2]);
const Refund = z.object({
  ticket: z.string(),
  generation: z.int(),
  orderId: z.string(),
  account: z.string(),
  amount: z.int(),
});
const input = Refund.extend({
  quorum: z.int(),
  hold: z.boolean().optional(),
  ...(changed && { currency: z.string().default('EUR') }),
});
const output = changed ? Refund.extend({ memo: z.string().optional() }) : Refund;

async function bank(operation, body) {
  const options = { method: 'POST', body: JSON.stringify({ ...body, pid: process.pid }) };
  return (await fetch(`${bankUrl}/${operation}`, options)).json();
}

async function write(given) {
  if (given.hold) await bank('think', { ticket: given.ticket });
  return Refund.parse(given);
}

function refund(kind, idempotent) {
  const reading = (field, options) =>
    source({
      name: `read_${field}`,
      input,
      output: z.int(),
      quick: idempotent,
      read: async ({ ticket, orderId }) => (await bank('read', { ticket, orderId }))[field],
      ...options,
    });
  const revision = reading('revision');
  const balance = reading('balance', { lapses: false });
  const agents = changed ? { write, rewrite: write } : { write };
  const draft = task({ name: 'write_draft', input, needs: { revision }, output, agents });
  const pay = ({ draft, idempotencyKey }) =>
    bank('pay', { ...draft, job: kind, key: idempotent ? (breakKey ? randomUUID() : idempotencyKey) : undefined });
  return job({
    name: kind + suffix,
    input,
    key: ({ ticket }) => ticket,
    steps: { revision, balance, draft },
    review: {
      checks: {
        too_much: { when: ({ balance, draft }) => draft.amount > balance, unfixable: true },
        ...(changed && { nothing_to_pay: ({ draft }) => draft.amount <= 0 }),
      },
    },
    lock: ({ draft }) => `order${suffix}:${draft.orderId}`,
    limits: {
      daily: { amount: ({ draft }) => draft.amount, max: cap, per: '1 day', by: ({ draft }) => draft.account },
    },
    confirm: {
      ask: ({ draft, revision }) => `${changed ? 'Pay back' : 'Refund'} ${draft.amount} at revision ${revision}?`,
      approvers,
      policy: ({ input }) => ({ quorum: input.quorum }),
    },
    action: { idempotent, run: pay },
  });
}

// A worker must not outlive the process that kills it.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
installRuntime({ level: 'silent' });
await startWorker({ jobs: [refund('guarded', true), refund('unguarded', false)], address });
process.send('ready');
