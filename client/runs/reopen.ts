import type { WorkflowExecutionDescription } from '@temporalio/client';
import { ATTRIBUTES, MEMO } from '../../workflows/core/protocol/names.js';
import type { RequestRecord, RunRecord } from '../../workflows/core/protocol/record.js';
import type { StartMemo } from '../../workflows/core/protocol/start.js';
import { peopleTokens, requestIds, summarise } from '../../workflows/core/record/listing.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import type { ClientContext } from '../temporal/context.js';
import { readInterrupted } from './interrupted.js';
import { replay } from './read.js';
import { startJobWorkflow } from './start.js';

export async function reopenTerminated(context: ClientContext, run: WorkflowExecutionDescription): Promise<void> {
  // The new workflow's result replaces the record, so that must be whole wherever a worker can make it so.
  const replayed = await replay(context, run).catch((cause: unknown) => {
    if (!(cause instanceof CountersignError)) return undefined;
    throw new CountersignError('no_worker', `Settling a terminated run needs a worker. ${cause.message}`, { cause });
  });
  await reopen(context, run, await readInterrupted(context, run, replayed));
}

/** Gives a closed run a workflow again, which only asks the record's open question about the outcome. */
export async function reopen(
  context: ClientContext,
  run: WorkflowExecutionDescription,
  record: RunRecord,
): Promise<void> {
  const { runId, job, key = '', input = null, requester, requests } = record;
  const open = requests.at(-1) as RequestRecord;
  const settle = { record: { ...record, requests: requests.slice(0, -1) }, requestId: open.id };
  await startJobWorkflow(
    context,
    { job, key, input, requester, settle },
    {
      workflowId: runId,
      taskQueue: run.taskQueue,
      workflowIdReusePolicy: run.status.name === 'COMPLETED' ? 'ALLOW_DUPLICATE' : 'ALLOW_DUPLICATE_FAILED_ONLY',
      // It is listed from its start, whether or not a worker takes it up.
      memo: {
        [MEMO.start]: { ...(run.memo?.[MEMO.start] as StartMemo), settles: true },
        [MEMO.open]: [summarise(open, record)],
      },
      attributes: [
        { key: ATTRIBUTES.state, value: open.kind },
        { key: ATTRIBUTES.requests, value: requestIds(requests) },
        { key: ATTRIBUTES.people, value: peopleTokens(open.approvers, requests, requester) },
      ],
    },
  );
}
