/** One building block in a team's own workflow, on the baseline's kind of worker and client. */

import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';
import { connect } from 'countersign/client';
import { attach, installRuntime } from 'countersign/worker';
import { refundJob } from './job.mjs';
import { noticeOf, shopWith } from './shop.mjs';

export async function open({ address, flow, quick }) {
  installRuntime({ level: 'error' });
  const taskQueue = `blocks-${process.pid}`;
  const client = await connect({ address });
  const definitions = [refundJob({ quick }).steps.order];
  const { activities } = await attach({ definitions, client: client.temporal, taskQueue });
  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue,
    workflowsPath: fileURLToPath(new URL('block-workflows.ts', import.meta.url)),
    activities: { ...activities, notify: shopWith({}).notify },
  });
  void worker.run();

  return async (input) => {
    const runId = input.orderId;
    const notice = flow === 'loneConfirmation' && noticeOf(runId);
    const handle = await client.temporal.workflow.start(flow, { taskQueue, workflowId: runId, args: [input] });
    const answering = notice && client.answer({ runId, requestId: await notice, answer: 'yes', by: 'lead' });
    const [result] = await Promise.all([handle.result(), answering]);
    assert.equal(result.id ?? result, notice ? 'approved' : runId);
  };
}
