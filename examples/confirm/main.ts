import { fileURLToPath } from 'node:url';
import { connect } from 'countersign/client';
import { TASK_QUEUE, withOwnWorker } from '../support/own-worker.js';
import { withServer } from '../support/server.js';
import { converse } from '../support/terminal.js';
import type { deleteProductionRecords } from './workflows.js';

const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));

export function main(): Promise<{ status: string; attempts: number; executed: boolean }> {
  let executed = false;
  const activities = {
    async deleteRecords(): Promise<void> {
      executed = true;
      console.log('Deleting production records (not really).');
    },
  };
  return withServer(({ address }) =>
    withOwnWorker({ address, workflowsPath, activities }, async (temporal) => {
      const options = { workflowId: 'delete-records', taskQueue: TASK_QUEUE };
      const run = await temporal.workflow.start<typeof deleteProductionRecords>('deleteProductionRecords', options);
      await converse(await connect({ connection: temporal.connection, namespace: 'default' }), run.workflowId);
      const { status, attempts } = await run.result();
      const reasons = attempts.map(({ reason }) => reason).join(', ');
      console.log(`${executed ? 'Done' : 'Cancelled'}: ${status} on attempt ${attempts.length} (${reasons}).`);
      return { status, attempts: attempts.length, executed };
    }),
  );
}
