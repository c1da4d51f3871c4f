/** Waits on a run, and says so when nothing can move it. */

import { setTimeout as sleep } from 'node:timers/promises';
import { taskQueueOf } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { withQueues } from '../keepers/limits.js';
import type { ClientContext } from '../temporal/context.js';
import { noWorker, SilentWorker } from '../temporal/faults.js';
import type { WatchOptions } from '../types.js';
import { readClosed, readRecord } from './read.js';

const POLL_MS = { first: 50, longest: 1000 };
const WORKER_CHECK_MS = 5000;
/** A deploy may leave a job without workers for a while. */
const WORKER_PATIENCE_MS = 60_000;

export async function* watchRun(
  context: ClientContext,
  runId: string,
  options: WatchOptions = {},
): AsyncGenerator<RunRecord> {
  const { signal, onSilence } = options;
  let shown = '';
  for (let waitMs = POLL_MS.first; !signal?.aborted; waitMs = Math.min(waitMs * 1.5, POLL_MS.longest)) {
    const askedAt = Date.now();
    const reading = readRecord(context, runId).then((read) => withQueues(context, read));
    const record = await reading.catch((error: unknown) => {
      if (!(error instanceof SilentWorker)) throw error;
      if (onSilence) shown = '';
      onSilence?.();
    });
    if (!record) continue;
    // Watching a busy worker must not make it busier.
    const leastMs = Math.min(2 * (Date.now() - askedAt), POLL_MS.longest);
    const text = JSON.stringify(record);
    if (text !== shown) {
      [shown, waitMs] = [text, POLL_MS.first];
      yield record;
    }
    if (record.endedAt) return;
    await sleep(Math.max(waitMs, leastMs), undefined, { signal }).catch(() => {});
  }
}

async function failWithoutWorker(context: ClientContext, job: string, signal: AbortSignal): Promise<never> {
  for (let giveUpAt = 0; ; ) {
    await sleep(WORKER_CHECK_MS, undefined, { signal, ref: false });
    if (await context.queueOf(job)) giveUpAt = Date.now() + WORKER_PATIENCE_MS;
    else if (Date.now() > giveUpAt) throw noWorker(taskQueueOf(job));
  }
}

async function closedWhileServed(context: ClientContext, runId: string, job: string): Promise<RunRecord> {
  if (context.localJobs.has(job)) return readClosed(context, { runId });
  const over = new AbortController();
  try {
    return await Promise.race([
      context.temporal.withAbortSignal(over.signal, () => readClosed(context, { runId })),
      failWithoutWorker(context, job, over.signal),
    ]);
  } finally {
    over.abort();
  }
}

export async function awaitResult(context: ClientContext, runId: string, job: string): Promise<RunRecord> {
  for (;;) {
    const record = await closedWhileServed(context, runId, job);
    if (record.endedAt) return record;
    // It was terminated in mid-action, and is over only once a person has settled that.
    await sleep(WORKER_CHECK_MS);
  }
}
