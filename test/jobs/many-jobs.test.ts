import { installRuntime, startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { newWorld, paid, REQUEST, refundJob } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { placeApart } from '../support/server.js';

installRuntime({ level: 'error' });

test("a worker with sixty jobs stays under Temporal's limit on polls, and its last job acts", async () => {
  const world = newWorld();
  const jobs = Array.from({ length: 60 }, (_, index) => refundJob(`refund_${index}`, world));
  const { client, stop } = await startWorker({ jobs, ...(await placeApart()) });
  onTestFinished(stop);
  const run = runOn(client, (await client.start(jobs.at(-1), REQUEST)).runId);
  await run.approve();
  expect([(await run.ended()).status, paid(world)]).toEqual(['completed', [100]]);
});
