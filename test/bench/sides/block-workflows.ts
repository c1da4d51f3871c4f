import { proxyActivities } from '@temporalio/workflow';
import { confirm, runTask } from 'countersign/workflow';

export { countersignMemory } from 'countersign/workflow';

const { notify } = proxyActivities({ startToCloseTimeout: '1 minute' });

export const loneConfirmation = async ({ orderId }) =>
  (await confirm({ question: 'Refund?', notify: ({ request }) => notify(orderId, request.id) })).status;

export const loneTask = async (input) => (await runTask('read_order', input)).output;
