/** Runs that Temporal closed without a result: terminated, timed out or failed. All of this needs no worker. */

import type { WorkflowExecutionDescription, WorkflowExecutionInfo } from '@temporalio/client';
import { requestIdFrom } from '../../workflows/core/approval/request.js';
import { MEMO } from '../../workflows/core/protocol/names.js';
import type { RequestSummary, RunRecord } from '../../workflows/core/protocol/record.js';
import type { JobStart } from '../../workflows/core/protocol/start.js';
import { newRecord } from '../../workflows/core/record/entries.js';
import { type Interruption, interruptedRecord } from '../../workflows/core/record/interruption.js';
import { currentRecord } from '../../workflows/format-1/stored.js';
import type { ClientContext } from '../temporal/context.js';
import { decodePayload } from '../temporal/decode-payload.js';
import { startedActionOf } from './started-action.js';

export const INTERRUPTED_STATUSES = ['Terminated', 'TimedOut', 'Failed', 'Canceled'];
export const MID_ACTION_STATES = ['acting', 'outcome', 'stopped'];

export const listedRequests = ({ memo }: Pick<WorkflowExecutionInfo, 'memo'>): RequestSummary[] =>
  (memo?.[MEMO.open] as RequestSummary[] | undefined) ?? [];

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
  const [input] = events[0]?.workflowExecutionStartedEventAttributes?.input?.payloads ?? [];
  const place = { type: 'workflow', namespace: options.namespace, workflowId: runId } as const;
  const { settle, ...start } = await decodePayload<JobStart>(context.temporal, input, place);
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
    acted: await startedActionOf(context, run, events),
    settling: settle !== undefined,
    whole: replayed !== undefined,
  };
  const known = replayed ?? settle?.record ?? newRecord({ ...start, runId, startedAt: startTime.toISOString() });
  return interruptedRecord(currentRecord(known), interruption);
}
