/** Runs that Temporal closed without a result: terminated, timed out or failed. All of this needs no worker. */

import type { WorkflowExecutionDescription, WorkflowExecutionInfo, WorkflowHandle } from '@temporalio/client';
import type { Payload, SerializationContext } from '@temporalio/common';
import { requestIdFrom } from '../../workflows/core/approval/request.js';
import { type Call, FAILURES } from '../../workflows/core/protocol/activities.js';
import { MEMO } from '../../workflows/core/protocol/names.js';
import type { RequestSummary, RunRecord } from '../../workflows/core/protocol/record.js';
import type { JobStart } from '../../workflows/core/protocol/start.js';
import { newRecord } from '../../workflows/core/record/entries.js';
import { type Interruption, interruptedRecord } from '../../workflows/core/record/interruption.js';
import type { ClientContext } from '../temporal/context.js';
import { decodePayload } from '../temporal/decode-payload.js';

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
  context: ClientContext,
  run: WorkflowExecutionDescription,
  replayed?: RunRecord,
): Promise<RunRecord> {
  const { workflowId: runId, runId: executionId, startTime, closeTime = startTime } = run;
  const { workflow, options } = context.temporal;
  const events = (await workflow.getHandle(runId, executionId).fetchHistory()).events ?? [];
  const place = { namespace: options.namespace, workflowId: runId };
  const decode = <Value>(payloads: Payload[] | null | undefined, where: SerializationContext): Promise<Value> =>
    decodePayload(context.temporal, payloads?.[0], where);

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
