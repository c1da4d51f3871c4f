import { installRuntime, startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { taskQueueOf } from '../../workflows/core/protocol/names.js';
import { gate, newWorld, REQUEST, refundJob } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';

installRuntime({ level: 'error' });

const QUEUED = 5;
const ACTIVITY_QUEUE = 2;

test('an approved action goes ahead of every draft that was queued before it', async () => {
  const [busy, free] = [gate(), gate()];
  const done = [];
  async function write({ orderId, amount }) {
    if (orderId === 'blocker') {
      busy.open();
      await free.opened;
    }
    done.push(orderId.replace(/queued.*/, 'queued'));
    return { amount };
  }
  const name = uniqueName('backlog');
  const action = { run: () => void done.push('payment') };
  const refund = refundJob(name, newWorld(), { draft: { agents: { write } }, action, notify: [] });
  const { client, stop } = await startWorker({ jobs: [refund], address: temporalAddress(), slots: 1 });
  onTestFinished(() => Promise.all([free.open(), stop()]));
  async function backlog() {
    const { stats } = await client.temporal.workflowService.describeTaskQueue({
      namespace: 'default',
      taskQueue: { name: taskQueueOf(name) },
      taskQueueType: ACTIVITY_QUEUE,
      reportStats: true,
    });
    return Number(stats.approximateBacklogCount);
  }

  const run = runOn(client, (await client.start(refund, REQUEST)).runId);
  const request = await run.asked();
  await client.start(refund, { orderId: 'blocker', amount: 1 });
  await busy.opened;
  for (let index = 0; index < QUEUED; index++) await client.start(refund, { orderId: `queued-${index}`, amount: 1 });
  await expect.poll(backlog, { timeout: 60_000 }).toBe(QUEUED);
  await run.answer(request, 'yes');
  await expect.poll(backlog, { timeout: 60_000 }).toBe(QUEUED + 1);

  free.open();
  await expect.poll(() => done.length, { timeout: 60_000 }).toBe(QUEUED + 3);
  expect(done).toEqual([REQUEST.orderId, 'blocker', 'payment', ...Array(QUEUED).fill('queued')]);
});
