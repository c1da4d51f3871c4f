/** The baseline: default worker options, and a client as the samples make one. */

import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { noticeOf, shopWith } from './shop.mjs';

export async function open({ address, flow = 'refund', ...settings }) {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const taskQueue = `by-hand-${process.pid}`;
  const client = new Client({ connection: await Connection.connect({ address }) });
  const { operatorService } = client.connection;
  const { customAttributes } = await operatorService.listSearchAttributes({ namespace: 'default' });
  if (!customAttributes.RefundState) {
    await operatorService.addSearchAttributes({ namespace: 'default', searchAttributes: { RefundState: 2 } });
  }
  const askForLock = async (workflowId, holder) =>
    void (await client.workflow.signalWithStart('mutex', {
      taskQueue,
      workflowId,
      signal: 'lock',
      signalArgs: [holder],
    }));
  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue,
    workflowsPath: fileURLToPath(new URL('by-hand-workflows.ts', import.meta.url)),
    activities: { ...shopWith(settings), askForLock },
  });
  void worker.run();

  return async (input) => {
    const notice = ['refund', 'loneConfirmation'].includes(flow) && noticeOf(input.orderId);
    const handle = await client.workflow.start(flow, { taskQueue, workflowId: input.orderId, args: [input] });
    if (notice) await notice.then(() => handle.signal('answer', true));
    const result = await handle.result();
    assert.equal(
      result.id ?? result,
      { refund: 'completed', guardedRefund: 'completed', loneConfirmation: 'approved', loneTask: input.orderId }[flow],
    );
  };
}
