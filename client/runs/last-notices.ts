/** A run's result cannot change, so what became of the notices that outlived it is read beside it. It needs no worker. */

import type { Client } from '@temporalio/client';
import type { NoticeOutcome } from '../../workflows/core/protocol/notices.js';
import type { NoticeRecord, RunRecord } from '../../workflows/core/protocol/record.js';
import { unlessNotFound } from '../temporal/faults.js';

async function settle({ workflow }: Client, workflowId: string, notices: NoticeRecord[]): Promise<void> {
  const handle = workflow.getHandle(workflowId);
  const status = (await handle.describe().catch(unlessNotFound))?.status.name;
  if (status === 'RUNNING') return;
  const outcomes: NoticeOutcome[] = status === 'COMPLETED' ? await handle.result() : [];
  const stopped = { status: 'failed', error: 'The workflow that took it over ended without saying that it arrived.' };
  for (const [index, notice] of notices.entries()) Object.assign(notice, outcomes[index] ?? stopped);
}

export async function withLastNotices(temporal: Client, result: RunRecord): Promise<RunRecord> {
  const copy = structuredClone({ requests: result.requests, ...(result.notices && { notices: result.notices }) });
  const notices = [...copy.requests, copy].flatMap((subject) => subject.notices ?? []);
  for (const workflowId of new Set(notices.flatMap(({ handedTo }) => handedTo ?? []))) {
    await settle(
      temporal,
      workflowId,
      notices.filter(({ handedTo }) => handedTo === workflowId),
    );
  }
  return { ...result, ...copy };
}
