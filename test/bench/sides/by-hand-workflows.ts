/** The refund as Temporal's samples would write it, and the twins of a lone confirmation and a lone task. */

import {
  condition,
  defineSignal,
  executeChild,
  proxyActivities,
  setHandler,
  upsertSearchAttributes,
} from '@temporalio/workflow';

export * from './by-hand-guard.js';

const { plan, readOrder, readRule, writeDraft, review, notify, pay } = proxyActivities({
  startToCloseTimeout: '1 minute',
});
const setState = (value) => upsertSearchAttributes([{ key: { name: 'RefundState', type: 'KEYWORD' }, value }]);

export async function reviewRefund(input) {
  let problems = [];
  for (let round = 1; round <= 2; round++) {
    await plan(input, problems);
    const order = await readOrder(input);
    await readRule(input);
    const draft = await writeDraft(input, order, problems);
    problems = await review(order, draft);
    if (problems.length === 0) return draft;
  }
}

async function approval(orderId) {
  let approved;
  setHandler(defineSignal('answer'), (answer) => {
    approved = answer;
  });
  setState('waiting');
  await notify(orderId);
  await condition(() => approved !== undefined, '1 day');
  setState('decided');
  return approved;
}

export async function refund(input) {
  const draft = await executeChild(reviewRefund, { args: [input] });
  if (!draft || !(await approval(input.orderId))) return 'rejected';
  const order = await readOrder(input);
  await readRule(input);
  if ((await review(order, draft)).length > 0) return 'lapsed';
  await pay(draft);
  return 'completed';
}

export const loneConfirmation = async ({ orderId }) => ((await approval(orderId)) ? 'approved' : 'rejected');

export const loneTask = (input) => readOrder(input);
