import { confirm, planExecuteReview, runTask } from 'countersign/workflow';

export { countersignMemory, countersignReview } from 'countersign/workflow';

export const confirming = (options) => confirm({ question: 'Delete it?', ...options });
export const confirmingTwo = () => Promise.all(['One?', 'Two?'].map((question) => confirm({ question })));
export const reviewing = (...args) => planExecuteReview(...args);
export const running = (...args) => runTask(...args);
