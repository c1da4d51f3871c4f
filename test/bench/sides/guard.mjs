/** A guard that needs nobody, on the stock worker, with nothing switched off. */

import assert from 'node:assert/strict';
import { installRuntime, startWorker } from 'countersign/worker';
import { refundGuard } from './job.mjs';

export async function open({ address }) {
  installRuntime({ level: 'error' });
  const refund = refundGuard();
  const { client } = await startWorker({ jobs: [refund], address });

  return async (input) => {
    const { result } = await client.start(refund, input, { requester: 'agent' });
    assert.equal((await result()).status, 'completed');
  };
}
