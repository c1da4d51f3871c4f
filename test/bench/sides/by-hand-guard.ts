/** A guarded call by hand, under a mutex that is a workflow for each order, as in Temporal's samples. */

import {
  condition,
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';

const { askForLock, readOrder, readRule, review, pay } = proxyActivities({ startToCloseTimeout: '1 minute' });

export async function mutex(queue = []) {
  let released;
  setHandler(defineSignal('lock'), (workflowId) => void queue.push(workflowId));
  setHandler(defineSignal('unlock'), (workflowId) => {
    released = workflowId;
  });
  while (!workflowInfo().continueAsNewSuggested) {
    await condition(() => queue.length > 0);
    const holder = queue.shift();
    await getExternalWorkflowHandle(holder).signal('locked');
    await condition(() => released === holder, '1 minute');
  }
  await continueAsNew(queue);
}

export async function guardedRefund(draft) {
  const { workflowId } = workflowInfo();
  const mutexId = `mutex:${draft.orderId}`;
  let locked = false;
  setHandler(defineSignal('locked'), () => {
    locked = true;
  });
  await askForLock(mutexId, workflowId);
  await condition(() => locked);
  try {
    const order = await readOrder(draft);
    await readRule(draft);
    if ((await review(order, draft)).length > 0) return 'refused';
    await pay(draft);
    return 'completed';
  } finally {
    await getExternalWorkflowHandle(mutexId).signal('unlock', workflowId);
  }
}
