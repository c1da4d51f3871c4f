/** A worker as Temporal's samples write it: it bundles its workflows as it starts. */
import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: 'bare',
  workflowsPath: fileURLToPath(new URL('command-bare-workflow.js', import.meta.url)),
  activities: { pay: async () => 'paid' },
});
await worker.run();
