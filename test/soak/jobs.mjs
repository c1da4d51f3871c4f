/**
 * A worker for two refund jobs, of which one has a payment that is safe to repeat, and for a procedure of four actions.
 * With `changed`, it serves the refunds as a later deploy would: more fields, one more check and agent, and other wording.
 */

import { randomUUID } from 'node:crypto';
import { ActionRefused, guard, job, source, task } from 'countersign';
import { installRuntime, startWorker } from 'countersign/worker';
import { z } from 'zod';

const { address, publicKey, bankUrl, suffix, approvers, cap, breakKey, changed } = JSON.parse(process.argv[2]);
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

/** Each action and undo is made safe in another way: by its key, by a lookup, or only by the people who settle it. */
function procedure() {
  const calling = (name, undo, safety) => ({
    idempotent: safety === 'key',
    lookup: safety === 'lookup' ? ({ draft }) => bank('find', { ...draft, name, undo }) : undefined,
    async run({ draft, idempotencyKey }) {
      const key = safety === 'key' ? (breakKey ? randomUUID() : idempotencyKey) : undefined;
      if ((await bank('step', { ...draft, name, undo, key })).refused) throw new ActionRefused('Not now.');
    },
  });
  const undoable = (name, safety) => ({ ...calling(name, false, safety), undo: calling(name, true, safety) });
  return guard({
    name: `procedure${suffix}`,
    input: z.object({ ticket: z.string(), refuses: z.string() }),
    key: ({ ticket }) => ticket,
    lock: ({ draft }) => `procedure${suffix}:${draft.ticket}`,
    confirm: { ask: ({ draft }) => `Carry out ${draft.ticket}?`, stages: [{ approvers }, { approvers }] },
    actions: {
      sso: undoable('sso', 'key'),
      repo: undoable('repo', 'lookup'),
      laptop: undoable('laptop'),
      mail: calling('mail', false),
    },
  });
}

// A worker must not outlive the process that kills it.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
installRuntime({ level: 'silent' });
await startWorker({
  jobs: [refund('guarded', true), refund('unguarded', false), procedure()],
  address,
  publicKeys: publicKey ? [publicKey] : [],
});
process.send('ready');
