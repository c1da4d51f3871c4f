/**
 * A query can reach a worker after the run has had new events that no workflow task has completed on. The SDK then runs
 * the workflow on them, and keeps it in that state. The real task goes on from there, so events that belong together
 * are handled apart and at the wrong time, and the history that it writes may never replay.
 * Failing the query is the one way to make the SDK forget the run. Clients ask again.
 */

import type { Client } from '@temporalio/client';
import { OVERTAKEN_QUERY } from '../../client/temporal/faults.js';
import type { Refusal } from './refusals.js';

/** The id of a query that comes without a workflow task. */
const LONE_QUERY = 'legacy_query';

export function refusingOvertakenQueries(
  { workflowId, runId }: { workflowId: string; runId: string },
  temporal: Client,
): Refusal {
  let replayedUpTo: number | null | undefined;

  /** A task that completes without commands leaves one event, which the SDK does not count. A closed run writes no more. */
  async function isOvertaken(events: number): Promise<boolean> {
    const { status, raw, historyLength } = await temporal.workflow.getHandle(workflowId, runId).describe();
    return status.name === 'RUNNING' && (!!raw.pendingWorkflowTask || historyLength > events + 1);
  }

  return async ({ jobs, historyLength, isReplaying }) => {
    const queryId = jobs?.[0]?.queryWorkflow?.queryId;
    const endsInTask = queryId === LONE_QUERY && historyLength === replayedUpTo;
    if (endsInTask && (await isOvertaken(historyLength ?? 0).catch(() => true))) return OVERTAKEN_QUERY;
    replayedUpTo = isReplaying && !queryId ? historyLength : undefined;
    return undefined;
  };
}
