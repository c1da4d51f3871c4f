/** Reads a run's record, whatever state the run is in. */

import {
  QueryNotRegisteredError,
  WorkflowContinuedAsNewError,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
} from '@temporalio/client';
import { knownCall, withCall } from '../../workflows/core/acting/procedure.js';
import { closeRequest } from '../../workflows/core/approval/request.js';
import { QUERIES, reviewIdOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import type { Round, RunRecord, RunStatus } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { isObject } from '../../workflows/core/values/json.js';
import { currentRecord } from '../../workflows/format-1/stored.js';
import { CLOSED, type ClientContext, type RunRef } from '../temporal/context.js';
import { unlessNotFound } from '../temporal/faults.js';
import { pendingGoAhead } from './go-ahead.js';
import { readInterrupted } from './interrupted.js';
import { withLastNotices } from './last-notices.js';

const OWN_ENDINGS: Record<string, RunStatus> = {
  COMPLETED: 'completed',
  CONTINUED_AS_NEW: 'completed',
  CANCELLED: 'cancelled',
  TERMINATED: 'terminated',
};

function notOurs(runId: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof QueryNotRegisteredError)) throw error;
    const message = `The workflow "${runId}" is not a job's run, and has not asked for a confirmation.`;
    throw new CountersignError('not_found', message, { cause: error });
  };
}

export function replay(
  context: ClientContext,
  { workflowId, runId }: WorkflowExecutionDescription,
): Promise<RunRecord> {
  return context.patiently(workflowId, () =>
    context.temporal.workflow.getHandle(workflowId, runId).query<RunRecord>(QUERIES.record),
  );
}

/** A workflow of a team's own returns what it likes, so its record has to be replayed by a worker. */
async function readOwn(context: ClientContext, run: WorkflowExecutionDescription): Promise<RunRecord> {
  const record = await replay(context, run).catch(notOurs(run.workflowId));
  const endedAt = run.closeTime ?? new Date();
  const requests = record.requests.map((request) =>
    request.status === 'open' ? closeRequest(request, 'terminated', 'withdrawn', endedAt.getTime()) : request,
  );
  return { ...record, requests, status: OWN_ENDINGS[run.status.name] ?? 'failed', endedAt: endedAt.toISOString() };
}

/** Waits for the workflow to close, if it has not. */
export async function readClosed(context: ClientContext, { runId, executionId }: RunRef): Promise<RunRecord> {
  const handle = context.temporal.workflow.getHandle(runId, executionId, { followRuns: false });
  const result: unknown = await handle.result().catch((error: unknown) => {
    if (!(error instanceof WorkflowFailedError || error instanceof WorkflowContinuedAsNewError)) throw error;
  });
  if (isObject(result) && result.format && result.runId === runId)
    return withLastNotices(context.temporal, currentRecord(result as unknown as RunRecord));
  const run = await handle.describe();
  // Someone has reopened it meanwhile, to settle its outcome.
  if (run.status.name === 'RUNNING') return readRecord(context, runId);
  if (run.type !== WORKFLOWS.job) return readOwn(context, run);
  return readInterrupted(context, run, await replay(context, run).catch(() => undefined));
}

/** The rounds of a review that is under way are still with the child. */
async function withReviewSoFar(context: ClientContext, record: RunRecord): Promise<RunRecord> {
  const reviewId = reviewIdOf(record.runId, record.rounds.length + 1);
  const rounds = await context.queryOpen<Round[]>({ runId: reviewId }, QUERIES.rounds).catch((error: unknown) => {
    unlessNotFound(error);
    return [];
  });
  return rounds === CLOSED ? record : { ...record, rounds: [...record.rounds, ...rounds] };
}

/** The workflow hears of a go-ahead only when its attempt has ended. */
async function withGoAhead(context: ClientContext, record: RunRecord): Promise<RunRecord> {
  const goAhead = await pendingGoAhead(context, await context.temporal.workflow.getHandle(record.runId).describe());
  return goAhead
    ? withCall({ claim: goAhead.claim, ...record }, knownCall(record, goAhead.action) ?? goAhead.action)
    : record;
}

export async function readRecord(context: ClientContext, runId: string, executionId?: string): Promise<RunRecord> {
  const record = await context.queryOpen<RunRecord>({ runId, executionId }, QUERIES.record).catch(notOurs(runId));
  if (record === CLOSED) return readClosed(context, { runId, executionId });
  if (record.status === 'acting') return withGoAhead(context, record);
  return record.status === 'working' && record.key !== undefined
    ? withReviewSoFar(context, record)
    : currentRecord(record);
}
