import { connect } from 'countersign/client';
import { installRuntime, startWorker } from 'countersign/worker';
import { onTestFinished } from 'vitest';
import { newWorld, REQUEST, refundJob } from './refunds.js';
import { runOn } from './run-on.js';
import { temporalAddress, uniqueName } from './server.js';

installRuntime({ level: 'error' });

/** The refund job with a worker and a client of its own, which end with the test. */
export async function served(options = {}, connection = { address: temporalAddress() }) {
  const name = uniqueName('refund');
  const world = newWorld();
  const define = (given) => refundJob(name, world, typeof given === 'function' ? given(world) : given);
  const refund = define(options);
  const client = await connect(connection);
  let worker = await startWorker({ jobs: [refund], ...connection });
  onTestFinished(async () => {
    await worker.stop();
    await client.close();
  });
  return {
    name,
    world,
    refund,
    client,
    async start(input = {}, startOptions = {}) {
      const { runId, existing, result } = await client.start(refund, { ...REQUEST, ...input }, startOptions);
      return { ...runOn(client, runId), existing, result };
    },
    stopWorker: () => worker.stop(),
    /** A deploy: the job may have changed. */
    async startWorker(changed = options) {
      await worker.stop();
      worker = await startWorker({ jobs: [define(changed)], ...connection });
    },
  };
}
