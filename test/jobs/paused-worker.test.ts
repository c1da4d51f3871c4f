import { fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { connect } from 'countersign/client';
import { attach, installRuntime, startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { stockWorkflows } from '../../worker/serving/bundle.js';
import { taskQueueOf } from '../../workflows/core/protocol/names.js';
import { untilEvent } from '../support/history.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';
import { payoutJob } from './paused/job.mjs';

installRuntime({ level: 'error' });

/** Leaves every activity that goes through the server to other workers. */
async function serveWorkflows(payout, address, taskQueue) {
  const connection = await NativeConnection.connect({ address });
  const { activities, close } = await attach({ definitions: [payout], client: new Client({ connection }), taskQueue });
  const only = { ...stockWorkflows(), enableNonLocalActivities: false };
  const worker = await Worker.create({ ...only, connection, taskQueue, activities });
  const running = worker.run();
  onTestFinished(async () => {
    worker.shutdown();
    await running;
    await close();
    await connection.close();
  });
}

test('an idle worker that is paused, and wakes with an attempt that was given up, does not pay', async () => {
  const [address, name] = [temporalAddress(), uniqueName('payout')];
  const taskQueue = taskQueueOf(name);
  const happened = [];
  const payout = payoutJob(name, () => void happened.push('the other worker paid'));
  const script = fileURLToPath(new URL('paused/worker.mjs', import.meta.url));
  const sleeper = fork(script, [address, name, taskQueue], { execArgv: [] });
  sleeper.on('message', (deed) => happened.push(`the paused worker ${deed}`));
  const client = await connect({ address });
  onTestFinished(() => Promise.all([sleeper.kill('SIGKILL'), client.close()]));
  await serveWorkflows(payout, address, taskQueue);

  const run = runOn(client, (await client.start(payout, { amount: 5 })).runId);
  const request = await run.asked();
  sleeper.kill('SIGSTOP');
  await run.answer(request, 'yes');
  await untilEvent(run.handle, 'activityTaskTimedOut');
  onTestFinished((await startWorker({ jobs: [payout], address })).stop);
  expect((await run.ended()).status).toBe('completed');

  sleeper.kill('SIGCONT');
  await expect.poll(() => happened, { timeout: 60_000 }).toContain('the paused worker attempted');
  expect(happened).toEqual(['the other worker paid', 'the paused worker attempted']);
});
