import { addAbortListener } from 'node:events';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import { type Placed, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { count, newsOf, openJournal } from '../../workflows/core/routing/journal.js';
import {
  type Batch,
  MEMORY_QUERIES,
  MEMORY_SIGNALS,
  type News,
  type NewsQuestion,
} from '../../workflows/core/routing/messages.js';

const CALL_MS = 5000;

/** The memory workflow, as a worker calls it. */
export interface RemoteMemory {
  /** The first batch starts the workflow. */
  send(batch: Batch): Promise<unknown>;
  /** Nothing until there has been one. */
  news(question: NewsQuestion): Promise<News | undefined>;
  /** Changes whenever the memory may have. The server answers it alone, where a query would occupy a worker. */
  version(): Promise<string>;
}

/** `closing` ends reads only, since a worker sends its last outcomes as it closes. */
export function remoteMemory(client: Client, { workflowId, taskQueue }: Placed, closing: AbortSignal): RemoteMemory {
  const handle = client.workflow.getHandle(workflowId);
  const context = { type: 'workflow', namespace: client.options.namespace, workflowId } as const;
  const start = { workflowId, taskQueue, signal: MEMORY_SIGNALS.report, staticSummary: 'Strategy memory' };
  const timed = <Reply>(call: () => Promise<Reply>): Promise<Reply> => client.withDeadline(Date.now() + CALL_MS, call);
  async function read<Reply>(call: () => Promise<Reply>): Promise<Reply | undefined> {
    // The SDK never removes its listener from a signal, so each call gets one that does not outlive it.
    const own = new AbortController();
    const listening = addAbortListener(closing, () => own.abort());
    try {
      return await client.withAbortSignal(own.signal, () => timed(call));
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    } finally {
      listening[Symbol.dispose]();
    }
  }
  const query = (question: NewsQuestion): Promise<News> => handle.query(MEMORY_QUERIES.news, question);

  async function firstOf<Value>(encoded?: Payload[] | null): Promise<Value | undefined> {
    const { payloadCodecs, payloadConverter } = client.options.loadedDataConverter;
    let payloads = encoded?.slice(0, 1) ?? [];
    for (const codec of payloadCodecs.toReversed()) payloads = await codec.decode(payloads, context);
    return payloads[0] && payloadConverter.fromPayload<Value>(payloads[0], context);
  }

  /** Just after a restart, a query can wait for many seconds on the worker that is gone. The history needs none. */
  async function fromHistory(question: NewsQuestion): Promise<News> {
    const [first, ...later] = (await handle.fetchHistory()).events ?? [];
    const started = first?.workflowExecutionStartedEventAttributes;
    const journal = openJournal(started?.originalExecutionRunId ?? '', await firstOf(started?.input?.payloads));
    for (const { workflowExecutionSignaledEventAttributes: signal } of later) {
      if (signal?.signalName === MEMORY_SIGNALS.report) count(journal, await firstOf(signal.input?.payloads));
    }
    return newsOf(journal, question);
  }

  return {
    send: (batch) => timed(() => client.workflow.signalWithStart(WORKFLOWS.memory, { ...start, signalArgs: [batch] })),
    news: (question) =>
      read(() => (question.cursor ? query(question) : fromHistory(question).catch(() => query(question)))),
    async version() {
      const run = await read(() => handle.describe());
      return run ? `${run.runId}:${run.historyLength}` : 'none';
    },
  };
}
