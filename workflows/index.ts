export { type Confirmation, type ConfirmOptions, confirm } from './confirm.js';
export type { Notice, Problem, Round } from './core/record.js';
export { countersignJob } from './job/job.js';
export { countersignMemory } from './memory.js';
export { countersignPrepare } from './prepare.js';
export { countersignReview, planExecuteReview, type ReviewResult } from './review.js';
export { runTask, type TaskResult } from './task-run.js';
