/** The long poll. It waits on the run's result and looks at its memo, so that waiting gives workers no work. */

import { setTimeout as sleep } from 'node:timers/promises';
import { ATTRIBUTES, MEMO } from '../../workflows/core/protocol/names.js';
import type { RequestSummary, RunRecord } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { readClosed, readRecord } from '../runs/read.js';
import type { ClientContext } from '../temporal/context.js';
import { type CallReport, pendingReport, reportOf } from './call-report.js';
import type { Wait } from './transport.js';

const LOOK_MS = { shortest: 50, first: 150, latestFirst: 1000, longest: 2000 };
const LOOK_AFTER_STARTS = 4;

/**
 * A run takes a few times as long as its start did. Looking by that pace hears sooner that people are asked where
 * Temporal is idle, and does not make a busy one busier.
 */
export const firstLookAfter = (startMs: number): number =>
  Math.min(Math.max(LOOK_AFTER_STARTS * startMs, LOOK_MS.shortest), LOOK_MS.latestFirst);

/** The record if the run closes before the signal fires. */
async function closedBy(context: ClientContext, runId: string, signal: AbortSignal): Promise<RunRecord | undefined> {
  try {
    return await context.temporal.withAbortSignal(signal, () => readClosed(context, { runId }));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

export async function awaitReport(
  context: ClientContext,
  runId: string,
  { waitMs = 0, until = 'ended', signal, firstLookMs = LOOK_MS.first }: Wait & { firstLookMs?: number },
  onRecord: (record: RunRecord) => void,
): Promise<CallReport> {
  const endMs = Date.now() + waitMs;
  const over = new AbortController();
  const stop = signal ? AbortSignal.any([signal, over.signal]) : over.signal;
  const report = (record: RunRecord): CallReport => {
    onRecord(record);
    return reportOf(record);
  };

  async function look(): Promise<CallReport | undefined> {
    for (let pauseMs = firstLookMs; ; pauseMs = Math.min(pauseMs * 2, LOOK_MS.longest)) {
      await sleep(Math.max(0, Math.min(pauseMs, endMs - Date.now())), undefined, { signal: stop }).catch(() => {});
      if (over.signal.aborted) return undefined;
      const { status, memo, typedSearchAttributes } = await context.temporal.workflow.getHandle(runId).describe();
      // The memo keeps a request after its answer. Only the state says that it is still open.
      const state = typedSearchAttributes.get(ATTRIBUTES.state);
      const open = ((memo?.[MEMO.open] ?? []) as RequestSummary[]).find(({ kind }) => kind === state);
      if (status.name !== 'RUNNING' || open?.kind === 'outcome') return report(await readRecord(context, runId));
      if (stop.aborted || Date.now() >= endMs || (open && until === 'asked'))
        return { ...pendingReport(open?.id), runId };
    }
  }

  try {
    const looking = look();
    const closing = waitMs > 0 ? closedBy(context, runId, over.signal) : looking.then(() => undefined);
    return (await Promise.race([looking, closing.then((record) => (record ? report(record) : looking))])) as CallReport;
  } catch (error) {
    // The call is on record and may yet run, so a missing worker must not read as its failure.
    if (error instanceof CountersignError && error.code === 'no_worker') return { ...pendingReport(), runId };
    throw error;
  } finally {
    over.abort();
  }
}
