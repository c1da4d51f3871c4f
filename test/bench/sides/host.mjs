/** Hosts one side in a process of its own, and times the batches of runs that it is sent. */

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { ledger } from './shop.mjs';

const { module, amount = 150, ...settings } = JSON.parse(process.argv[2]);
const run = await (await import(module)).open(settings);

async function timeBatch({ runs, inFlight }) {
  const ids = Array.from({ length: runs }, () => randomUUID());
  const waiting = ids.values();
  const latenciesMs = [];
  const began = performance.now();
  const work = async () => {
    for (const orderId of waiting) {
      const startedAt = performance.now();
      await run({ orderId, amount });
      latenciesMs.push(performance.now() - startedAt);
    }
  };
  await Promise.all(Array.from({ length: inFlight }, work));
  const perSecond = (1000 * runs) / (performance.now() - began);
  const payments = ledger.splice(0).map(({ orderId, amount }) => `${orderId} ${amount}`);
  if (runs > 0 && !settings.flow?.startsWith('lone'))
    assert.deepEqual(payments.sort(), ids.map((id) => `${id} 120`).sort());
  return { latenciesMs, perSecond, residentBytes: process.memoryUsage.rss() };
}

process.on('message', async (batch) => process.send(await timeBatch(batch)));
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.send('ready');
