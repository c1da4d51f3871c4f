import { proxyActivities } from '@temporalio/workflow';
import { type Confirmation, confirm } from 'countersign/workflow';

const { deleteRecords } = proxyActivities<{ deleteRecords(): Promise<void> }>({ startToCloseTimeout: '1 minute' });

export async function deleteProductionRecords(): Promise<Confirmation> {
  const confirmation = await confirm({
    question: 'Delete the production records?',
    requester: 'cleanup-agent',
    maxAttempts: 4,
    timeout: '5 seconds',
  });
  if (confirmation.status === 'approved') await deleteRecords();
  return confirmation;
}
