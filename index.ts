export type { Action, ActionContext, Agent, AgentContext } from './activities/define/agent.js';
export { ActionRefused, TaskError } from './activities/define/errors.js';
export { type Job, job } from './activities/define/job.js';
export type { Policy } from './activities/define/job-options.js';
export type { Notifier } from './activities/define/notifier.js';
export { source, type Task, task } from './activities/define/task.js';
export { CountersignError } from './workflows/core/error.js';
export type { Notice, Problem, RunRecord } from './workflows/core/record.js';
