import {
  condition,
  defineQuery,
  defineSignal,
  log,
  makeContinueAsNewFunc,
  patched,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { type Carried, carry, count, newsOf, openJournal } from '../core/routing/journal.js';
import {
  MEMORY_QUERIES,
  MEMORY_SIGNALS,
  type News,
  type NewsQuestion,
  type StatisticsPage,
} from '../core/routing/messages.js';
import { statistics } from '../core/routing/statistics.js';
import { shorten } from '../core/values/json.js';

/** A worker that starts, or takes the memory over, goes through its whole run. So runs stay short. */
const BATCHES_PER_RUN = 500;
const ENTRIES_PER_RUN = 5000;
const LOGGED_LENGTH = 200;

export interface MemoryStart extends Carried {
  /** No worker sets it, but a stored history that does must end its run where it did. */
  batchesPerRun?: number;
}

/** A name that Temporal refuses would stop the memory for good. */
const isQueueName = (value: unknown): value is string => typeof value === 'string' && /^\w[\w./-]{0,99}$/.test(value);

/** One line for a batch, however much of it is garbled. */
function warnOf(garbled: unknown[]): void {
  if (garbled.length === 0) return;
  const error = shorten(`${garbled.length} garbled, the first being ${JSON.stringify(garbled[0])}`, LOGGED_LENGTH);
  log.warn('The strategy memory skipped what it could not read. The rest stands.', { error });
}

/** Learns from the outcomes that workers report, and tells each of them what the others saw. No run waits for it. */
export async function countersignMemory(start: MemoryStart = {}): Promise<never> {
  const { batchesPerRun = BATCHES_PER_RUN } = start;
  const journal = openJournal(workflowInfo().runId, start);
  setHandler(defineSignal<[unknown]>(MEMORY_SIGNALS.report), (batch) => warnOf(count(journal, batch)));
  let taskQueue: string | undefined;
  setHandler(defineSignal<[unknown]>(MEMORY_SIGNALS.move), (to) => {
    // A worker of 0.1.0 may have passed over this signal.
    if (isQueueName(to) && to !== workflowInfo().taskQueue && patched('memory-moves')) taskQueue = to;
  });
  setHandler(defineQuery<News, [NewsQuestion]>(MEMORY_QUERIES.news), (question) => newsOf(journal, question));
  setHandler(defineQuery<StatisticsPage, [string?]>(MEMORY_QUERIES.statistics), (from) =>
    statistics(journal.memory, from ?? undefined),
  );
  setCurrentDetails('What has been learned about the agents. The `statistics` query shows it.');

  const isFull = (): boolean => journal.batches.length >= batchesPerRun || journal.entries >= ENTRIES_PER_RUN;
  await condition(() => isFull() || taskQueue !== undefined || workflowInfo().continueAsNewSuggested);
  const continueAsNew = makeContinueAsNewFunc<typeof countersignMemory>({ taskQueue });
  return continueAsNew({ ...carry(journal), batchesPerRun: start.batchesPerRun });
}
