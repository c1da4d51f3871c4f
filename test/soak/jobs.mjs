/** A worker for two refund jobs: one whose payment is safe to repeat, and one whose payment is not. */

import { randomUUID } from 'node:crypto';
import { job, source, task } from 'countersign';
import { installRuntime, startWorker } from 'countersign/worker';
import { z } from 'zod';

const { address, bankUrl, suffix, breakKey } = JSON.parse(process.argv[2]);
const input = z.object({ orderId: z.string(), amount: z.int(), quorum: z.int(), hold: z.boolean().optional() });

async function bank(path, body) {
  const response = await fetch(`${bankUrl}/${path}`, { method: 'POST', body: JSON.stringify(body) });
  return response.json();
}

function refund(kind, idempotent) {
  const order = source({ name: 'read_order', input, output: z.int(), quick: idempotent, read: () => 1000 });
  const write = async ({ orderId, amount, hold }) => {
    if (hold) await bank('think', { orderId });
    return { orderId, amount };
  };
  const output = z.object({ orderId: z.string(), amount: z.int() });
  const draft = task({ name: 'write_draft', input, needs: { order }, output, agents: { write } });
  const pay = ({ draft, idempotencyKey }) =>
    bank('pay', { ...draft, key: idempotent ? (breakKey ? randomUUID() : idempotencyKey) : undefined });
  return job({
    name: kind + suffix,
    input,
    key: ({ orderId }) => orderId,
    steps: { order, draft },
    review: { checks: { too_much: ({ order, draft }) => draft.amount > order } },
    confirm: {
      ask: ({ draft }) => `Refund ${draft.amount}?`,
      approvers: ['ann', 'bo', 'cy'],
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
