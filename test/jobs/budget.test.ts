/** The server's work follows a run's events, so the benchmark's run has a budget of them. */

import { installRuntime, startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { refundJob } from '../bench/sides/job.mjs';
import { noticeOf } from '../bench/sides/shop.mjs';
import { temporalAddress, uniqueName } from '../support/server.js';

installRuntime({ level: 'error' });

// The events of workflow tasks are left out: how many tasks a run gets depends on timing.
test.each([
  [true, { activities: 2, otherEvents: 22 }],
  [false, { activities: 8, otherEvents: 43 }],
])('quick: %s', async (quick, budget) => {
  const refund = refundJob({ name: uniqueName('budget'), quick });
  const { client, stop } = await startWorker({ jobs: [refund], address: temporalAddress() });
  onTestFinished(stop);
  const notice = noticeOf(refund.name);
  const { runId, result } = await client.start(refund, { orderId: refund.name, amount: 150 });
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
  expect({ activities: count(/^activityTaskScheduled/), otherEvents: kinds.length - count(/^workflowTask/) }).toEqual(
    budget,
  );
});
