export type { Action, ActionContext, Agent, AgentContext } from './activities/definitions/agent.js';
export { ActionRefused, TaskError } from './activities/definitions/errors.js';
export { type Guard, guard } from './activities/definitions/guard.js';
export { type Job, job } from './activities/definitions/job.js';
export type { Policy } from './activities/definitions/job-options.js';
export type { Notifier } from './activities/definitions/notifier.js';
export { optional, source, type Task, task } from './activities/definitions/task.js';
export type { Notice, Problem, RunRecord } from './workflows/core/protocol/record.js';
export { CountersignError } from './workflows/core/values/error.js';
