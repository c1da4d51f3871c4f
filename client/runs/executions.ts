/** Several workflows can have had one id: another SDK's defaults allow it, and a terminated run is reopened so. */

import { openRequests } from '../../workflows/core/approval/request.js';
import { MEMO } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import type { StartMemo } from '../../workflows/core/protocol/start.js';
import { everyItem } from '../lists/paging.js';
import type { ClientContext } from '../temporal/context.js';
import { type Listed, literal, search } from '../temporal/search.js';
import { readRecord } from './read.js';

export const startMemoOf = ({ memo }: Pick<Listed, 'memo'>): StartMemo | undefined => memo?.[MEMO.start] as StartMemo;

/** The workflows that the index has under this id, newest first. */
export async function executionsOf(context: ClientContext, runId: string): Promise<Listed[]> {
  const conditions = [`WorkflowId = ${literal(runId)}`, `ExecutionStatus != 'ContinuedAsNew'`];
  const listed = new Map<string, Listed>();
  for await (const run of everyItem((paging) => search(context, conditions, paging))) listed.set(run.runId, run);
  return [...listed.values()].sort((a, b) => b.startTime.getTime() - a.startTime.getTime());
}

/** The record of one workflow, or of the later one that took up its unknown outcome. */
export async function readExecution(context: ClientContext, runId: string, executionId: string): Promise<RunRecord> {
  const own = await readRecord(context, runId, executionId);
  if (!openRequests(own).some(({ kind }) => kind === 'outcome')) return own;
  // The latest is nearly always the one, and the index may not have it yet.
  const latest = await readRecord(context, runId);
  if (latest.startedAt === own.startedAt) return latest;
  for (const run of await executionsOf(context, runId)) {
    const later = startMemoOf(run)?.settles ? await readRecord(context, runId, run.runId) : undefined;
    if (later?.startedAt === own.startedAt) return later;
  }
  return own;
}
