/** The server's work follows a run's events and workflow tasks, so the benchmark's run has a budget of both. */

import { installRuntime, startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { refundJob } from '../bench/sides/job.mjs';
import { noticeOf } from '../bench/sides/shop.mjs';
import { temporalAddress, uniqueName } from '../support/server.js';

installRuntime({ level: 'error' });

async function countsOfRun(client, refund, orderId) {
  const notice = noticeOf(orderId);
  const { runId, result } = await client.start(refund, { orderId, amount: 150 });
  const requestId = await notice;
  await expect
    .poll(async () => (await client.get(runId)).requests[0].notices[0].status, { timeout: 30_000 })
    .toBe('sent');
  await client.answer({ runId, requestId, answer: 'yes', by: 'lead' });
  await result();

  const histories = await Promise.all(
    [runId, `review-1:${runId}`].map((id) => client.temporal.workflow.getHandle(id).fetchHistory()),
  );
  const kinds = histories.flatMap(({ events }) => events).map(({ attributes }) => attributes);
  const count = (pattern) => kinds.filter((kind) => pattern.test(kind)).length;
  return {
    activities: count(/^activityTaskScheduled/),
    otherEvents: kinds.length - count(/^workflowTask/),
    workflowTasks: count(/^workflowTaskCompleted/),
  };
}

test.each([
  [true, { activities: 2, otherEvents: 21, mostWorkflowTasks: 7 }],
  [false, { activities: 6, otherEvents: 36, mostWorkflowTasks: 12 }],
])('quick: %s', async (quick, { mostWorkflowTasks, ...budget }) => {
  const refund = refundJob({ name: uniqueName('budget'), quick });
  const { client, stop } = await startWorker({ jobs: [refund], address: temporalAddress() });
  onTestFinished(stop);
  const runs = [];
  for (const index of [1, 2, 3]) runs.push(await countsOfRun(client, refund, `${refund.name}-${index}`));
  // The best run counts: a stalled machine can add workflow tasks, stop a worker running ahead, or outdate its reads.
  const least = (key) => Math.min(...runs.map((counts) => counts[key]));
  expect({ activities: least('activities'), otherEvents: least('otherEvents') }).toEqual(budget);
  expect(least('workflowTasks')).toBeLessThanOrEqual(mostWorkflowTasks);
});
