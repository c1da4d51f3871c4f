import { fileURLToPath } from 'node:url';
import { connect } from 'countersign/client';
import { refund } from '../refund/refund.js';
import { ledger, shop } from '../refund/shop.js';
import { TASK_QUEUE, withOwnWorker } from '../support/own-worker.js';
import { withServer } from '../support/server.js';
import type { Activities } from './activities.js';
import { readTicket } from './tasks.js';
import type { handleTicket } from './workflows.js';

const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));

export function main(): Promise<object> {
  return withServer(async ({ address }) => {
    const client = await connect({ address, namespace: 'default' });
    const activities: Activities = {
      // Stands in for a lead, who would answer from the inbox or the command.
      async tellLead({ runId, request }) {
        const answer = { runId, requestId: request.id, answer: 'yes', by: 'lead', groups: ['support-leads'] };
        console.log(request.question, (await client.answer(answer)).message);
      },
      pay: async (draft, idempotencyKey) => shop.refund(draft, idempotencyKey),
    };
    const worker = { address, workflowsPath, activities, definitions: [readTicket, refund] };
    const status = await withOwnWorker(worker, (temporal) =>
      temporal.workflow.execute<typeof handleTicket>('handleTicket', {
        workflowId: 'ticket-1',
        taskQueue: TASK_QUEUE,
        args: ['Please give back the $150 for O-17.'],
      }),
    );
    await client.close();
    console.log(`Ledger: ${JSON.stringify([...ledger.values()])}`);
    return { status, ledger: [...ledger.values()] };
  });
}
