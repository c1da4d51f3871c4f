import { confirm, planExecuteReview, runTask } from 'countersign/workflow';

export { countersignMemory, countersignReview } from 'countersign/workflow';

export const confirming = (options) => confirm({ question: 'Delete it?', ...options });
export const confirmingTwo = () => Promise.all(['One?', 'Two?'].map((question) => confirm({ question })));
export const confirmingAll = (each) => Promise.all(each.map((options) => confirm(options)));

export const confirmingAtOnce = (count, bytes) =>
  confirmingAll(Array.from({ length: count }, (_, index) => ({ question: `${index}?`, details: 'x'.repeat(bytes) })));

export async function confirmingInTurn(count, bytes) {
  const details = 'x'.repeat(bytes);
  for (let index = 0; index < count; index++) await confirm({ question: `${index}?`, details });
}

export const reviewing = (...args) => planExecuteReview(...args);
export const running = (...args) => runTask(...args);
