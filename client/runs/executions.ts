/** Several workflows can have had one id: another SDK's defaults allow it, and a terminated run is reopened so. */

import { mayStand } from '../../workflows/core/acting/procedure.js';
import { openRequests } from '../../workflows/core/approval/request.js';
import { MEMO, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import type { EarlierRun, StartMemo } from '../../workflows/core/protocol/start.js';
import { everyItem } from '../lists/paging.js';
import type { ClientContext } from '../temporal/context.js';
import { lacksIndex } from '../temporal/faults.js';
import { poll } from '../temporal/poll.js';
import { type Listed, literal, search } from '../temporal/search.js';
import { readClosed, readRecord } from './read.js';

const INDEX_WAITS_MS = [100, 400, 1000, 2000, 5000];

export const startMemoOf = ({ memo }: Pick<Listed, 'memo'>): StartMemo | undefined => memo?.[MEMO.start] as StartMemo;

/** The workflows that the index has under this id, newest first. */
async function executionsOf(context: ClientContext, runId: string): Promise<Listed[]> {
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

/**
 * What these closed workflows of one id, newest first, came to: an action that may have happened outweighs the rest.
 * One that has a start memo answers for all before it.
 */
async function standingRecord(
  context: ClientContext,
  runs: Pick<Listed, 'workflowId' | 'runId' | 'memo'>[],
): Promise<EarlierRun | undefined> {
  let oldest: EarlierRun | undefined;
  for (const run of runs) {
    const record = await readClosed(context, { runId: run.workflowId, executionId: run.runId });
    oldest = { record, memo: startMemoOf(run) };
    if (oldest.memo || mayStand(record)) break;
  }
  return oldest;
}

/** Once the index has this workflow, it has those that closed before it began. A server with no index knows of none. */
export async function findEarlier(
  context: ClientContext,
  runId: string,
  executionId: string,
): Promise<EarlierRun | undefined> {
  const others = await poll(INDEX_WAITS_MS, async () => {
    const runs = await executionsOf(context, runId);
    const isListed = runs.some((run) => run.runId === executionId);
    return isListed && runs.filter((run) => run.runId !== executionId && run.type === WORKFLOWS.job);
  }).catch(unlessUnindexed);
  if (!others) throw new Error(`Temporal's index does not list ${runId} yet.`);
  return standingRecord(context, others);
}

/** The record to rely on for whether an id has acted. A repeat that has not yet found the earlier run must not hide it. */
export async function readStanding(context: ClientContext, runId: string): Promise<RunRecord> {
  const run = await context.temporal.workflow.getHandle(runId).describe();
  const latest = await readRecord(context, runId, run.runId);
  const isUnderWay = !latest.endedAt && latest.rounds.length > 0;
  if (startMemoOf(run) || isUnderWay || mayStand(latest)) return latest;
  const others = (await executionsOf(context, runId).catch(unlessUnindexed)).filter(
    (other) => other.runId !== run.runId,
  );
  const earlier = await standingRecord(context, others);
  return earlier && mayStand(earlier.record) ? earlier.record : latest;
}

function unlessUnindexed(error: unknown): Listed[] {
  if (lacksIndex(error)) return [];
  throw error;
}
