/** Payments against one balance, read as a table and approved together through the calls that the page makes. */

import { setTimeout as sleep } from 'node:timers/promises';
import { guard, source } from 'countersign';
import { startWorker } from 'countersign/worker';
import { z } from 'zod';
import { MOST_AT_ONCE } from '../../../client/inbox/api-types.js';
import { openInbox } from '../../inbox/visitors.js';
import { newSigner } from '../../support/signing.js';
import { until } from './fill.js';

const Payment = z.object({ invoice: z.int() });

async function readTable(lead, job) {
  const rows = [];
  for (let pageToken = ''; pageToken !== undefined; ) {
    const { json } = await lead.call(`/api/drafts?${new URLSearchParams({ job, pageSize: 500, pageToken })}`);
    rows.push(...json.items);
    pageToken = json.nextPageToken;
  }
  return rows;
}

async function approveAll(lead, rows) {
  const verdicts = [];
  for (let from = 0; from < rows.length; from += MOST_AT_ONCE) {
    const answers = rows
      .slice(from, from + MOST_AT_ONCE)
      .map(({ runId, id, shown }) => ({ runId, requestId: id, shown, answer: 'approve' }));
    const post = { method: 'POST', body: JSON.stringify(answers), headers: { 'content-type': 'application/json' } };
    verdicts.push(...(await lead.call('/api/answers/many', post)).json.items);
  }
  return verdicts;
}

/** Milliseconds to read the table, and from the confirmation to the last verdict and to the last payment. */
export async function answerTogether(address, count) {
  const paid = [];
  const balance = source({
    name: 'balance',
    input: Payment,
    output: z.int(),
    lapses: false,
    read: () => count - paid.length,
  });
  const pay = guard({
    name: 'pay',
    input: Payment,
    sources: { balance },
    checks: { overdraws: ({ balance }) => balance < 1 },
    confirm: { ask: () => 'Pay?', decideMany: true },
    action: { run: ({ draft }) => void paid.push(draft.invoice) },
  });
  const { privateKey, publicKey } = newSigner();
  const worker = await startWorker({ jobs: [pay], address, publicKeys: [publicKey] });
  const { lead, stop } = await openInbox(worker.client, { COUNTERSIGN_SIGNING_KEY: privateKey }, ['lead']);
  try {
    for (let invoice = 0; invoice < count; invoice++) await worker.client.start(pay, { invoice });
    await until(async () => (await lead.call('/api/requests?job=pay')).json.total === count);
    const began = performance.now();
    const rows = await readTable(lead, pay.name);
    const confirmed = performance.now();
    const verdicts = await approveAll(lead, rows);
    const verdictsMs = performance.now() - confirmed;
    const counted = verdicts.filter(({ status }) => status === 'counted').length;
    if (counted !== count) throw new Error(`Only ${counted} of ${count} answers were counted.`);
    for (const deadline = Date.now() + 600_000; paid.length < count && Date.now() < deadline; ) await sleep(10);
    if (paid.length !== count || new Set(paid).size !== count) throw new Error(`${paid.length} of ${count} were paid.`);
    return { tableMs: confirmed - began, verdictsMs, paidMs: performance.now() - confirmed };
  } finally {
    await stop();
    await worker.stop();
  }
}
