/** A worker of activities alone, so that a pause swallows no workflow task. It tells its parent what it does. */

import { Client, Connection } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { attach, installRuntime } from 'countersign/worker';
import { payoutJob } from './job.mjs';

const [address, name, taskQueue] = process.argv.slice(2);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
installRuntime({ level: 'silent' });

const client = new Client({ connection: await Connection.connect({ address }) });
const definitions = [payoutJob(name, () => void process.send('paid'))];
const { activities } = await attach({ definitions, client, taskQueue });
const countersignAttemptAction = (...given) =>
  activities.countersignAttemptAction(...given).finally(() => process.send('attempted'));
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue,
  activities: { ...activities, countersignAttemptAction },
  // Each open poll would swallow an attempt, for ten seconds.
  maxConcurrentActivityTaskPolls: 1,
});
await worker.run();
