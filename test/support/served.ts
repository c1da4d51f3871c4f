import { connect } from 'countersign/client';
import { installRuntime, startWorker } from 'countersign/worker';
import { onTestFinished } from 'vitest';
import { newWorld, openRequest, REQUEST, refundJob } from './refunds.js';
import { temporalAddress, uniqueName } from './server.js';

installRuntime({ level: 'error' });

/** A run, with what a person would do to it. */
export function runOn(client, runId) {
  async function until(isReached) {
    let last;
    for await (last of client.watch(runId)) if (isReached(last)) return last;
    throw new Error(`The run ended as ${last.status}: ${last.reason}`);
  }
  const answer = ({ id }, answer, by = 'lead', more = {}) =>
    client.answer({ runId, requestId: id, answer, by, ...more });
  /** The open request, once it is not `previous`. */
  const asked = async (previous = undefined) =>
    openRequest(await until((record) => ![undefined, previous?.id].includes(openRequest(record)?.id)));
  return {
    runId,
    until,
    answer,
    asked,
    approve: async () => answer(await asked(), 'yes'),
    get: () => client.get(runId),
    ended: () => until(({ endedAt }) => endedAt),
    handle: client.temporal.workflow.getHandle(runId),
  };
}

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
