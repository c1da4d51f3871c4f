/** Runs that cannot go on, since Temporal retries a failing workflow task of theirs or of their review for ever. */

import type { Client } from '@temporalio/client';
import { taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { shorten } from '../../workflows/core/values/json.js';
import type { ClientContext } from '../temporal/context.js';
import { readRosters } from '../temporal/rosters.js';
import { among, type Listed, search } from '../temporal/search.js';

export interface StuckRun {
  runId: string;
  /** The run's own id, or its review's. */
  workflowId: string;
  cause: string;
}

/** Temporal 1.30 and later set it at the fifth failure in a row, and clear it at the next success. */
const PROBLEMS = 'TemporalReportedProblems';
const MOST_LISTED = 20;

const FAILING = `ExecutionStatus = 'Running' AND ${among(PROBLEMS, ['category=WorkflowTaskFailed', 'category=WorkflowTaskTimedOut'])}`;
const OURS = among('WorkflowType', Object.values(WORKFLOWS));

/** An older server refuses a query that names the attribute. */
const unlessUnreported =
  <None>(none: None) =>
  (error: Error): None => {
    if (`${error.message} ${(error.cause as Error | undefined)?.message}`.includes(PROBLEMS)) return none;
    throw error;
  };

/** The history keeps only the first failure of a series. */
async function causeOf({ temporal }: ClientContext, { workflowId, runId }: Listed): Promise<string> {
  const { history } = await temporal.workflowService.getWorkflowExecutionHistoryReverse({
    namespace: temporal.options.namespace,
    execution: { workflowId, runId },
    maximumPageSize: 100,
  });
  for (const event of history?.events ?? []) {
    const message = event.workflowTaskFailedEventAttributes?.failure?.message;
    if (message) return `Its workflow task keeps failing: ${shorten(message, 500)}`;
    if (event.workflowTaskTimedOutEventAttributes) {
      return 'Its workflow task keeps timing out. A check or a plan function may block or end the worker.';
    }
  }
  return 'Its workflow task keeps failing.';
}

/** On these queues, or on all. */
export async function countStuckOn(temporal: Client, queues?: string[]): Promise<number> {
  const scope = queues ? among('TaskQueue', queues) : OURS;
  return temporal.workflow.count(`${FAILING} AND ${scope}`).then(({ count }) => count, unlessUnreported(0));
}

/** The index does not know a review's job, so the count includes the jobs that share a queue with this one. */
export async function countStuck(temporal: Client, job?: string): Promise<number> {
  if (!job) return countStuckOn(temporal);
  const shared = (await readRosters(temporal)).filter(({ jobs }) => jobs.includes(job.trim()));
  return countStuckOn(temporal, [taskQueueOf(job.trim()), ...new Set(shared.map(({ taskQueue }) => taskQueue))]);
}

/** The newest of them. `more` says that there are others. */
export async function listStuck(context: ClientContext): Promise<{ items: StuckRun[]; more: boolean }> {
  const { items, nextPageToken } = await search(context, [FAILING, OURS], { pageSize: MOST_LISTED }).catch(
    unlessUnreported({ items: [], nextPageToken: undefined }),
  );
  const describe = async (listed: Listed): Promise<StuckRun> => {
    const { workflowId, runId, type } = listed;
    const review =
      type === WORKFLOWS.review ? await context.temporal.workflow.getHandle(workflowId, runId).describe() : undefined;
    return {
      runId: review?.parentExecution?.workflowId ?? workflowId,
      workflowId,
      cause: await causeOf(context, listed),
    };
  };
  return { items: await Promise.all(items.map(describe)), more: nextPageToken !== undefined };
}
