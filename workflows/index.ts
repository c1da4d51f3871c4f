export { type Confirmation, type ConfirmOptions, confirm } from './approval/confirm.js';
export type { Notice, Problem, Round } from './core/protocol/record.js';
export { countersignJob } from './job/job.js';
export { countersignDescribe, countersignPrepare } from './job/prepare.js';
export { countersignKeeper } from './keeper/keeper.js';
export { countersignNotices } from './notices/last-notices.js';
export { countersignReview, planExecuteReview, type ReviewResult } from './review/review.js';
export { runTask, type TaskResult } from './review/run-task.js';
export { countersignMemory } from './routing/memory.js';
