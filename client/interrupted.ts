/** Runs that Temporal closed without a result: terminated, timed out or failed. All of this needs no worker. */

import type { WorkflowExecutionDescription, WorkflowExecutionInfo, WorkflowHandle } from '@temporalio/client';
import type { Payload, SerializationContext } from '@temporalio/common';
import { type Call, FAILURES } from '../workflows/core/calls.js';
import { type Interruption, interruptedRecord } from '../workflows/core/interruption.js';
import { newRecord } from '../workflows/core/ledger.js';
import { MEMO } from '../workflows/core/names.js';
import type { RequestSummary, RunRecord } from '../workflows/core/record.js';
import { requestIdFrom } from '../workflows/core/request.js';
import type { JobStart } from '../workflows/core/start.js';
import type { Link } from './link.js';

export const INTERRUPTED_STATUSES = ['Terminated', 'TimedOut', 'Failed', 'Canceled'];
export const MID_ACTION_STATES = ['acting', 'outcome'];

export const listedRequests = ({ memo }: Pick<WorkflowExecutionInfo, 'memo'>): RequestSummary[] =>
  (memo?.[MEMO.open] as RequestSummary[] | undefined) ?? [];

type HistoryEvent = NonNullable<Awaited<ReturnType<WorkflowHandle['fetchHistory']>>['events']>[number];

const isAct = (event: HistoryEvent): boolean =>
  event.activityTaskScheduledEventAttributes?.activityType?.name === 'countersignAct';

const wasNotCalled = (event: HistoryEvent): boolean =>
  event.activityTaskFailedEventAttributes?.failure?.applicationFailureInfo?.type === FAILURES.stale;

/**
 * The record, from the history's own events.
 *
 * @param replayed What a worker made of the history, which also has the rounds and the answers.
 */
export async function readInterrupted(
  link: Link,
  run: WorkflowExecutionDescription,
  replayed?: RunRecord,
): Promise<RunRecord> {
  const { workflowId: runId, runId: executionId, startTime, closeTime = startTime } = run;
  const { workflow, options } = link.temporal;
  const events = (await workflow.getHandle(runId, executionId).fetchHistory()).events ?? [];
  // Imported here, since at the top it would slow the start of every command by a sixth.
  const { decodeFromPayloadsAtIndex } = await import('@temporalio/common/internal/internal-non-workflow');
  const place = { namespace: options.namespace, workflowId: runId };
  const decode = <Value>(payloads: Payload[] | null | undefined, context: SerializationContext): Promise<Value> =>
    decodeFromPayloadsAtIndex(options.loadedDataConverter, 0, payloads, context);

  const started = events[0]?.workflowExecutionStartedEventAttributes;
  const { settle, ...start } = await decode<JobStart>(started?.input?.payloads, { ...place, type: 'workflow' });
  const latest = events.findLast((event) => isAct(event) || wasNotCalled(event));
  const act = latest?.activityTaskScheduledEventAttributes;
  const activity = { ...place, type: 'activity', activityId: act?.activityId ?? undefined, isLocal: false } as const;
  const last = events.at(-1);
  const asked = listedRequests(run).find(({ kind }) => kind === 'outcome');
  const interruption: Interruption = {
    status: run.status.name === 'TERMINATED' ? 'terminated' : 'failed',
    cause:
      last?.workflowExecutionTerminatedEventAttributes?.reason ??
      last?.workflowExecutionFailedEventAttributes?.failure?.message ??
      run.status.name.toLowerCase().replace('_', ' '),
    atMs: closeTime.getTime(),
    requestId: asked?.id ?? requestIdFrom(executionId),
    acted: act ? await decode<Call<'countersignAct'>>(act.input?.payloads, activity) : undefined,
    settling: settle !== undefined,
    whole: replayed !== undefined,
  };
  const known = replayed ?? settle?.record ?? newRecord({ ...start, runId, startedAt: startTime.toISOString() });
  return interruptedRecord(known, interruption);
}
