import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { memoryIdOf, WORKFLOWS } from '../../workflows/core/names.js';
import { apply } from '../../workflows/core/strategy/apply.js';
import { choose, expectedMs } from '../../workflows/core/strategy/choose.js';
import {
  type Cursor,
  type Entry,
  MEMORY_QUERIES,
  MEMORY_SIGNALS,
  type News,
  type NewsQuestion,
  tidyOutcome,
} from '../../workflows/core/strategy/messages.js';
import { isDeclared, newMemory } from '../../workflows/core/strategy/state.js';
import { load } from '../../workflows/core/strategy/storage.js';
import type { Strategy } from '../strategy.js';
import { Outbox } from './outbox.js';

const BUSY_INTERVAL_MS = 1000;
const IDLE_INTERVAL_MS = 3000;
const READY_MS = 2000;
const CALL_MS = 5000;

export interface CachedStrategy extends Strategy {
  /** The first copy of the memory has arrived, or was waited for long enough. It never rejects. */
  ready: Promise<void>;
  /** Sends what is buffered now. It never rejects: what cannot be sent stays buffered. */
  flush(): Promise<void>;
}

/** Chooses from this worker's own copy of the memory, which it keeps in step with the workflow in the background. */
export function cachedStrategy(client: Client, taskQueue: string): CachedStrategy {
  const workflowId = memoryIdOf(taskQueue);
  const outbox = new Outbox();
  const closing = new AbortController();
  const declaredTasks = new Set<string>();
  let memory = newMemory();
  let cursor: Cursor | undefined;
  let lastChoiceAt = 0;
  let lastReadAt = 0;
  let sending = Promise.resolve();
  /** What the memory acknowledged while a query was under way, which its answer may or may not hold. */
  let sentSinceAsking: { number: number; entries: Entry[] }[] | undefined;

  function record(entry: Entry): void {
    apply(memory, entry);
    outbox.add(entry);
  }

  async function send(): Promise<void> {
    // Only what waits now, or a busy worker would never be done.
    for (let left = outbox.size, batch = outbox.next(); batch; batch = left > 0 ? outbox.next() : undefined) {
      const options = { workflowId, taskQueue, signal: MEMORY_SIGNALS.report, signalArgs: [batch] };
      await client.withDeadline(Date.now() + CALL_MS, () =>
        client.workflow.signalWithStart(WORKFLOWS.memory, { ...options, staticSummary: 'Strategy memory' }),
      );
      outbox.acknowledge();
      sentSinceAsking?.push(batch);
      left -= batch.entries.length;
    }
  }

  function flush(): Promise<void> {
    sending = sending.then(send).catch(() => {});
    return sending;
  }

  function take(news: News): void {
    if ('entries' in news) {
      for (const entry of news.entries) apply(memory, entry);
    } else {
      const crossed = (sentSinceAsking ?? []).flatMap(({ number, entries }) =>
        number > news.lastCounted ? entries : [],
      );
      memory = load(news.memory);
      for (const entry of [...crossed, ...outbox.after(news.lastCounted)]) apply(memory, entry);
      declaredTasks.clear();
    }
    cursor = news.cursor;
  }

  async function read(): Promise<void> {
    const question = { sender: outbox.sender, cursor };
    const ask = (): Promise<News> =>
      client.workflow.getHandle(workflowId).query<News, [NewsQuestion]>(MEMORY_QUERIES.news, question);
    lastReadAt = Date.now();
    sentSinceAsking = [];
    try {
      take(await client.withAbortSignal(closing.signal, () => client.withDeadline(Date.now() + CALL_MS, ask)));
    } catch {
      // Tasks go on from the copy, and the next read tries again.
    }
    sentSinceAsking = undefined;
  }

  async function keepInStep(firstRead: Promise<void>): Promise<void> {
    await firstRead;
    for (;;) {
      await delay(BUSY_INTERVAL_MS, undefined, { ref: false });
      if (closing.signal.aborted) return;
      // Reading comes first, since a query that follows a signal has to wait until the signal is handled.
      if (lastChoiceAt >= lastReadAt || Date.now() - lastReadAt >= IDLE_INTERVAL_MS) await read();
      if (!closing.signal.aborted) await flush();
    }
  }

  const firstRead = read();
  void keepInStep(firstRead);

  return {
    ready: Promise.race([firstRead, delay(READY_MS, undefined, { ref: false })]),
    flush,
    choose(question) {
      const { task, agents, after } = question;
      lastChoiceAt = Date.now();
      // A first attempt offers every agent. Saying so once keeps workers of two versions from taking turns at it.
      if (after.length === 0 && !declaredTasks.has(task)) {
        declaredTasks.add(task);
        if (!isDeclared(memory.tasks.get(task), agents)) record({ declared: { task, agents }, at: lastChoiceAt });
      }
      return choose(memory, question);
    },
    report: (outcome) => record({ outcome: tidyOutcome(outcome), at: Date.now() }),
    expectedMs: (task) => expectedMs(memory, task),
    close() {
      closing.abort();
      return flush();
    },
  };
}
