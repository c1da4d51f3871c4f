/**
 * The workers of a shared queue differ in their jobs while a deploy adds or removes one. A worker fails the work of a job
 * that it lacks in a way that Temporal tries again, so that the run goes on with one that has it, or else waits for one.
 */

import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { failure } from '../../activities/failure.js';
import { isShared, jobOfWorkflow, type Placed, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import type { AnyNotice } from '../../workflows/core/protocol/notices.js';
import type { Refusal } from './refusals.js';

/** The others run no code of a job's inside a workflow task, so any worker will do. */
const OF_A_JOB: string[] = [WORKFLOWS.job, WORKFLOWS.review, WORKFLOWS.prepare, WORKFLOWS.describe];

const lacks = (job: string, taskQueue: string): string =>
  `A worker on the queue "${taskQueue}" has no job "${job}". Keep a job in its workers until its runs are over.`;

/** Queries are still answered, since replay needs nothing of the job. */
export function refusingForeignRun(info: Placed & { workflowType: string }, jobs: Set<string>): Refusal {
  const { taskQueue, workflowType } = info;
  const job = jobOfWorkflow(info);
  const isForeign = isShared(taskQueue) && !jobs.has(job) && OF_A_JOB.includes(workflowType);
  return ({ isReplaying, jobs: work }) =>
    isForeign && !isReplaying && !work?.every(({ queryWorkflow }) => queryWorkflow) ? lacks(job, taskQueue) : undefined;
}

/** It fails as the SDK does for an activity that a worker lacks, by which a run knows that its action was not called. */
export const leavingForeignActivities =
  (jobs: Set<string>): ActivityInterceptorsFactory =>
  ({ info: { taskQueue, workflowExecution } }) => ({
    inbound: {
      async execute(input, next) {
        const { notice } = (input.args[0] ?? {}) as { notice?: AnyNotice };
        const job = notice?.job ?? jobOfWorkflow({ taskQueue, workflowId: workflowExecution?.workflowId ?? '' });
        if (!jobs.has(job)) throw failure({ message: lacks(job, taskQueue), type: 'NotFoundError' });
        return next(input);
      },
    },
  });
