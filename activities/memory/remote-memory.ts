import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { memoryIdOf, WORKFLOWS } from '../../workflows/core/names.js';
import {
  type Batch,
  MEMORY_QUERIES,
  MEMORY_SIGNALS,
  type News,
  type NewsQuestion,
} from '../../workflows/core/strategy/messages.js';

const CALL_MS = 5000;

/** The memory workflow of one task queue, as a worker calls it. */
export interface RemoteMemory {
  /** The first batch starts the workflow. */
  send(batch: Batch): Promise<unknown>;
  /** Nothing until there has been one. */
  news(question: NewsQuestion): Promise<News | undefined>;
  /** Changes whenever the memory may have. The server answers it alone, where a query would occupy a worker. */
  version(): Promise<string>;
}

/** `closing` ends reads only, since a worker sends its last outcomes as it closes. */
export function remoteMemory(client: Client, taskQueue: string, closing: AbortSignal): RemoteMemory {
  const workflowId = memoryIdOf(taskQueue);
  const handle = client.workflow.getHandle(workflowId);
  const start = { workflowId, taskQueue, signal: MEMORY_SIGNALS.report, staticSummary: 'Strategy memory' };
  const timed = <Reply>(call: () => Promise<Reply>): Promise<Reply> => client.withDeadline(Date.now() + CALL_MS, call);
  async function read<Reply>(call: () => Promise<Reply>): Promise<Reply | undefined> {
    try {
      return await client.withAbortSignal(closing, () => timed(call));
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    }
  }
  return {
    send: (batch) => timed(() => client.workflow.signalWithStart(WORKFLOWS.memory, { ...start, signalArgs: [batch] })),
    news: (question) => read(() => handle.query<News, [NewsQuestion]>(MEMORY_QUERIES.news, question)),
    async version() {
      const run = await read(() => handle.describe());
      return run ? `${run.runId}:${run.historyLength}` : 'none';
    },
  };
}
