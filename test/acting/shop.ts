/** Refunds by ticket against balances that the action changes. Effects are counted in the shop's own ledger. */

import { job, source, task } from 'countersign';
import { installRuntime, startWorker } from 'countersign/worker';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';

installRuntime({ level: 'silent' });

export const Ticket = z.object({ ticket: z.string(), order: z.string(), amount: z.number() });
export const Refund = z.object({ order: z.string(), amount: z.number() });
export const AUTO = { approvers: ['lead'], policy: () => 'auto' };

/** Every order was paid 120, unless `paid` says otherwise. Locks are shared by all jobs, so a shop's orders have its id. */
export function newShop(paid = 120) {
  const ledger = [];
  const refunded = (order) => ledger.reduce((sum, entry) => sum + (entry.order === order ? entry.amount : 0), 0);
  return {
    id: uniqueName('shop'),
    ledger,
    left: (order) => paid - refunded(order),
    pay: ({ draft }) => void ledger.push(draft),
  };
}

export function ticketJob(shop, { name = shop.id, balance, draft: drafting, steps, confirm, action, ...options } = {}) {
  const left = source({
    name: 'left',
    input: Ticket,
    output: z.number(),
    read: ({ order }) => shop.left(order),
    ...balance,
  });
  const draft = task({
    name: 'draft',
    input: Ticket,
    output: Refund,
    agents: { copy: (ticket) => ticket },
    ...drafting,
  });
  return job({
    name,
    input: Ticket,
    key: ({ ticket }) => ticket,
    steps: { left, draft, ...steps },
    review: { maxRounds: 1, checks: { too_much: ({ left, draft }) => draft.amount > left } },
    confirm: { ask: ({ draft }) => `Refund ${draft.amount}?`, ...confirm },
    action: options.actions ? undefined : { run: shop.pay, ...action },
    ...options,
  });
}

/** A worker for these jobs, which ends with the test. `deploy` replaces it. */
export async function serve(jobs, connection = {}) {
  const start = (served, more = connection) =>
    startWorker({ jobs: [served].flat(), address: temporalAddress(), ...more });
  let worker = await start(jobs);
  onTestFinished(() => worker.stop());
  const client = new Proxy({}, { get: (_none, method) => worker.client[method] });
  let tickets = 0;
  return {
    client,
    async ticket(amount, { order = 'A', ticket = `T-${++tickets}`, job = [jobs].flat()[0], ...options } = {}) {
      return runOn(client, (await client.start(job.name, { ticket, order, amount }, options)).runId);
    },
    async deploy(changed, more = connection) {
      await worker.stop();
      worker = await start(changed, more);
    },
  };
}

/** The record once the run is over or asks for something new. */
export const atRest = (run, previous = undefined) =>
  run.until(
    ({ endedAt, requests }) => endedAt || requests.some(({ status, id }) => status === 'open' && id !== previous?.id),
  );

export const statusesOf = async (runs) =>
  (await Promise.all(runs.map((run) => atRest(run)))).map(({ status }) => status).sort();
