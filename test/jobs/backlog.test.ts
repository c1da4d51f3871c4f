import { setTimeout as sleep } from 'node:timers/promises';
import { installRuntime, startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { newWorld, paid, REQUEST, refundJob } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';

installRuntime({ level: 'error' });

test('an approved action does not wait behind the agents of other runs', async () => {
  const world = newWorld();
  let draftsBeforePaying = 0;
  // The other runs' agents keep the only slot busy for as long as nothing is paid.
  const slow = async ({ amount }) => {
    if (world.ledger.length === 0 && ++draftsBeforePaying > 1) await sleep(1000);
    return { amount };
  };
  const refund = refundJob(uniqueName('backlog'), world, { draft: { needs: {}, agents: { slow } } });
  const { client, stop } = await startWorker({ jobs: [refund], address: temporalAddress(), slots: 1 });
  onTestFinished(stop);
  const run = runOn(client, (await client.start(refund, REQUEST)).runId);
  const request = await run.asked();
  await Promise.all(
    Array.from({ length: 30 }, (_, index) => client.start(refund, { orderId: `B-${index}`, amount: 1 })),
  );
  await expect.poll(() => draftsBeforePaying, { timeout: 60_000 }).toBeGreaterThan(3);

  await run.answer(request, 'yes');
  await expect.poll(() => paid(world), { timeout: 60_000 }).toEqual([100]);
  expect(draftsBeforePaying).toBeLessThan(30);
});
