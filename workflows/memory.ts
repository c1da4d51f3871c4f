import {
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { apply } from './core/strategy/apply.js';
import {
  type Batch,
  MEMORY_QUERIES,
  MEMORY_SIGNALS,
  type News,
  type NewsQuestion,
  readBatch,
  type StatisticsPage,
} from './core/strategy/messages.js';
import { newMemory } from './core/strategy/state.js';
import { statistics } from './core/strategy/statistics.js';
import { load, type SavedMemory, save } from './core/strategy/storage.js';

/** A worker that takes the memory over replays its run, so runs stay short. */
const BATCHES_PER_RUN = 500;
const ENTRIES_PER_RUN = 10_000;
/** A worker that is further behind than this gets the whole memory instead. */
const NEWS_ENTRIES = 1000;
const REMEMBERED_SENDERS = 1000;

export interface MemoryStart {
  memory?: SavedMemory;
  /** The last batch counted from each sender, the longest silent first. */
  senders?: [sender: string, number: number][];
  batchesPerRun?: number;
}

/** Learns from the outcomes that workers report, and tells each of them what the others saw. No run waits for it. */
export async function countersignMemory(start: MemoryStart = {}): Promise<never> {
  const { batchesPerRun = BATCHES_PER_RUN } = start;
  const memory = start.memory ? load(start.memory) : newMemory();
  const senders = new Map(start.senders);
  const batches: Batch[] = [];
  let entries = 0;

  function count(signalled: unknown): void {
    const batch = readBatch(signalled);
    if (!batch || batch.number <= (senders.get(batch.sender) ?? 0)) return;
    senders.delete(batch.sender);
    senders.set(batch.sender, batch.number);
    batches.push(batch);
    entries += batch.entries.length;
    for (const entry of batch.entries) apply(memory, entry);
  }

  function news({ sender, cursor: read }: NewsQuestion): News {
    const cursor = { run: workflowInfo().runId, batches: batches.length };
    if (read?.run === cursor.run) {
      const unread = batches.slice(read.batches).flatMap((batch) => (batch.sender === sender ? [] : batch.entries));
      if (unread.length <= NEWS_ENTRIES) return { cursor, entries: unread };
    }
    return { cursor, memory: save(memory), lastCounted: senders.get(sender) ?? 0 };
  }

  setHandler(defineSignal<[unknown]>(MEMORY_SIGNALS.report), count);
  setHandler(defineQuery<News, [NewsQuestion]>(MEMORY_QUERIES.news), news);
  setHandler(defineQuery<StatisticsPage, [string?]>(MEMORY_QUERIES.statistics), (from) =>
    statistics(memory, from ?? undefined),
  );
  setCurrentDetails('What has been learned about the agents of this task queue. The `statistics` query shows it.');

  await condition(
    () => batches.length >= batchesPerRun || entries >= ENTRIES_PER_RUN || workflowInfo().continueAsNewSuggested,
  );
  return continueAsNew<typeof countersignMemory>({
    memory: save(memory),
    senders: [...senders].slice(-REMEMBERED_SENDERS),
    batchesPerRun: start.batchesPerRun,
  });
}
