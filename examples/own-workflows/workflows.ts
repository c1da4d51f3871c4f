import { proxyActivities, workflowInfo } from '@temporalio/workflow';
import { confirm, planExecuteReview, runTask } from 'countersign/workflow';
import type { refund } from '../refund/refund.js';
import type { Activities } from './activities.js';
import type { readTicket } from './tasks.js';

// The review runs as a child workflow, and the strategy memory as a workflow of its own.
export { countersignMemory, countersignReview } from 'countersign/workflow';

const { tellLead, pay } = proxyActivities<Activities>({ startToCloseTimeout: '1 minute' });

export async function handleTicket(text: string): Promise<string> {
  const { output: request } = await runTask<typeof readTicket>('read_ticket', { text });

  const review = await planExecuteReview<typeof refund>('refund', request);
  if (review.status === 'needs_human') return review.status;

  const { status, requestId } = await confirm({
    question: `Refund ${review.draft.amount} for order ${review.draft.orderId}?`,
    details: review.draft,
    approvers: ['group:support-leads'],
    notify: tellLead,
  });
  if (status === 'approved') await pay(review.draft, `${workflowInfo().workflowId}/${requestId}`);
  return status;
}
