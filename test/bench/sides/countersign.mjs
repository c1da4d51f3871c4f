/** The stock job and the stock worker, with nothing switched off. */

import assert from 'node:assert/strict';
import { installRuntime, startWorker } from 'countersign/worker';
import { refundJob } from './job.mjs';
import { noticeOf } from './shop.mjs';

export async function open({ address, slots, ...settings }) {
  installRuntime({ level: 'error' });
  const refund = refundJob(settings);
  const { client } = await startWorker({ jobs: [refund], address, slots });

  return async (input) => {
    const notice = noticeOf(input.orderId);
    const { runId, result } = await client.start(refund, input, { requester: 'agent' });
    const answer = { runId, requestId: await notice, answer: 'yes', by: 'lead' };
    const [verdict, { status, rounds }] = await Promise.all([client.answer(answer), result()]);
    assert.deepEqual([verdict.status, status, rounds.length], ['counted', 'completed', 2]);
  };
}
