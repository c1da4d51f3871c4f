import {
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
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

/** A worker that starts, or takes the memory over, goes through its whole run. So runs stay short. */
const BATCHES_PER_RUN = 500;
const ENTRIES_PER_RUN = 5000;

export interface MemoryStart extends Carried {
  batchesPerRun?: number;
}

/** Learns from the outcomes that workers report, and tells each of them what the others saw. No run waits for it. */
export async function countersignMemory(start: MemoryStart = {}): Promise<never> {
  const { batchesPerRun = BATCHES_PER_RUN } = start;
  const journal = openJournal(workflowInfo().runId, start);
  setHandler(defineSignal<[unknown]>(MEMORY_SIGNALS.report), (batch) => count(journal, batch));
  setHandler(defineQuery<News, [NewsQuestion]>(MEMORY_QUERIES.news), (question) => newsOf(journal, question));
  setHandler(defineQuery<StatisticsPage, [string?]>(MEMORY_QUERIES.statistics), (from) =>
    statistics(journal.memory, from ?? undefined),
  );
  setCurrentDetails('What has been learned about the agents of this task queue. The `statistics` query shows it.');

  const isFull = (): boolean => journal.batches.length >= batchesPerRun || journal.entries >= ENTRIES_PER_RUN;
  await condition(() => isFull() || workflowInfo().continueAsNewSuggested);
  return continueAsNew<typeof countersignMemory>({ ...carry(journal), batchesPerRun: start.batchesPerRun });
}
