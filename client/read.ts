/** Reads a run's record, whatever state the run is in. */

import {
  QueryNotRegisteredError,
  WorkflowContinuedAsNewError,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
} from '@temporalio/client';
import { CountersignError } from '../workflows/core/error.js';
import { isObject } from '../workflows/core/json.js';
import { QUERIES, reviewIdOf, WORKFLOWS } from '../workflows/core/names.js';
import type { Round, RunRecord, RunStatus } from '../workflows/core/record.js';
import { closeRequest } from '../workflows/core/request.js';
import { unlessNotFound } from './faults.js';
import { readInterrupted } from './interrupted.js';
import { CLOSED, type Link, type RunRef } from './link.js';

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

export function replay(link: Link, { workflowId, runId }: WorkflowExecutionDescription): Promise<RunRecord> {
  return link.patiently(workflowId, () =>
    link.temporal.workflow.getHandle(workflowId, runId).query<RunRecord>(QUERIES.record),
  );
}

/** A workflow of a team's own returns what it likes, so its record has to be replayed by a worker. */
async function readOwn(link: Link, run: WorkflowExecutionDescription): Promise<RunRecord> {
  const record = await replay(link, run).catch(notOurs(run.workflowId));
  const endedAt = run.closeTime ?? new Date();
  const requests = record.requests.map((request) =>
    request.status === 'open' ? closeRequest(request, 'terminated', 'withdrawn', endedAt.getTime()) : request,
  );
  return { ...record, requests, status: OWN_ENDINGS[run.status.name] ?? 'failed', endedAt: endedAt.toISOString() };
}

/** Waits for the workflow to close, if it has not. */
export async function readClosed(link: Link, { runId, executionId }: RunRef): Promise<RunRecord> {
  const handle = link.temporal.workflow.getHandle(runId, executionId, { followRuns: false });
  const result: unknown = await handle.result().catch((error: unknown) => {
    if (!(error instanceof WorkflowFailedError || error instanceof WorkflowContinuedAsNewError)) throw error;
  });
  if (isObject(result) && result.format === 1 && result.runId === runId) return result as unknown as RunRecord;
  const run = await handle.describe();
  // Someone has reopened it meanwhile, to settle its outcome.
  if (run.status.name === 'RUNNING') return readRecord(link, runId);
  if (run.type !== WORKFLOWS.job) return readOwn(link, run);
  return readInterrupted(link, run, await replay(link, run).catch(() => undefined));
}

/** The rounds of a review that is under way are still with the child. */
async function withReviewSoFar(link: Link, record: RunRecord): Promise<RunRecord> {
  const reviewId = reviewIdOf(record.runId, record.rounds.length + 1);
  const rounds = await link.queryOpen<Round[]>({ runId: reviewId }, QUERIES.rounds).catch((error: unknown) => {
    unlessNotFound(error);
    return [];
  });
  return rounds === CLOSED ? record : { ...record, rounds: [...record.rounds, ...rounds] };
}

export async function readRecord(link: Link, runId: string): Promise<RunRecord> {
  const record = await link.queryOpen<RunRecord>({ runId }, QUERIES.record).catch(notOurs(runId));
  if (record === CLOSED) return readClosed(link, { runId });
  return record.status === 'working' && record.key !== undefined ? withReviewSoFar(link, record) : record;
}
