import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { Runtime } from '@temporalio/worker';
import { memoryIdOf } from '../../workflows/core/protocol/names.js';
import { choose } from '../../workflows/core/routing/choose.js';
import { tidyOutcome } from '../../workflows/core/routing/messages.js';
import { isDeclared, type TaskMemory } from '../../workflows/core/routing/state.js';
import { expectedMs } from '../../workflows/core/routing/usage.js';
import { messageOf } from '../secrets.js';
import { MemoryCopy } from './memory-copy.js';
import { remoteMemory } from './remote-memory.js';
import type { Router } from './router.js';

const BUSY_INTERVAL_MS = 1000;
export const IDLE_INTERVAL_MS = 2000;
const READY_MS = 4000;
const FAILURES_BEFORE_WARNING = 5;

export interface CachedStrategy extends Router {
  /** Sends what is buffered now. It never rejects: what cannot be sent stays buffered. */
  flush(): Promise<void>;
  /** Looks for news at the next round, however recently it has. */
  readSoon(): void;
}

/**
 * Chooses from this worker's own copy of the memory, which it keeps in step with the workflow in the background.
 * The memory is named after `ownQueue`, and a new one starts on `taskQueue`.
 */
export function cachedRouter(
  client: Client,
  ownQueue: string,
  { taskQueue = ownQueue, idleMs = IDLE_INTERVAL_MS }: { taskQueue?: string; idleMs?: number } = {},
): CachedStrategy {
  const closing = new AbortController();
  const remote = remoteMemory(client, { workflowId: memoryIdOf(ownQueue), taskQueue }, closing.signal);
  const copy = new MemoryCopy(remote);
  const declared = new WeakSet<TaskMemory>();
  const failures = { read: 0, send: 0 };
  let versionRead = '';
  let ready: Promise<void> | undefined;
  let lastReadAt = 0;
  let sending = Promise.resolve();

  /** Tasks go on from the copy whatever happens, and the next round tries again. */
  async function tolerating(kind: keyof typeof failures, call: () => Promise<void>): Promise<void> {
    try {
      await call();
      failures[kind] = 0;
    } catch (error) {
      if (closing.signal.aborted) return;
      if (++failures[kind] !== FAILURES_BEFORE_WARNING) return;
      const details = { workflowId: memoryIdOf(ownQueue), call: kind, cause: messageOf(error) };
      Runtime.instance().logger.warn(
        "The strategy memory is out of reach. Tasks go on from this worker's copy.",
        details,
      );
    }
  }

  function flush(): Promise<void> {
    sending = sending.then(() => tolerating('send', () => copy.send()));
    return sending;
  }

  async function readIfChanged(): Promise<void> {
    if (Date.now() - lastReadAt < idleMs) return;
    lastReadAt = Date.now();
    try {
      const version = await remote.version();
      if (version !== versionRead) await copy.read();
      versionRead = version;
    } catch (error) {
      lastReadAt = 0;
      throw error;
    }
  }

  async function keepInStep(): Promise<void> {
    for (;;) {
      await delay(BUSY_INTERVAL_MS, undefined, { ref: false });
      if (closing.signal.aborted) return;
      // Reading comes first, since a query that follows a signal has to wait until the signal is handled.
      await tolerating('read', copy.unsent > 0 ? () => copy.read() : readIfChanged);
      if (!closing.signal.aborted) await flush();
    }
  }

  /** Once for each copy of a task, which keeps workers of two versions from taking turns at it. */
  function declare(task: string, agents: string[]): void {
    const known = copy.memory.tasks.get(task);
    if (known && declared.has(known)) return;
    if (!isDeclared(known, agents)) copy.record({ declared: { task, agents }, at: Date.now() });
    declared.add(copy.memory.tasks.get(task) as TaskMemory);
  }

  void tolerating('read', () => copy.read()).then(keepInStep);

  return {
    ready() {
      ready ??= Promise.race([copy.arrived, delay(READY_MS, undefined, { ref: false })]);
      return ready;
    },
    flush,
    readSoon() {
      lastReadAt = 0;
    },
    choose(question) {
      // Only a first attempt offers every agent.
      if (question.after.length === 0) declare(question.task, question.agents);
      return choose(copy.memory, question);
    },
    report: (outcome) => copy.record({ outcome: tidyOutcome(outcome), at: Date.now() }),
    expectedMs: (task) => expectedMs(copy.memory, task),
    close() {
      closing.abort();
      return flush();
    },
  };
}
