/** Reaches one keeper's workflow, and starts it where none runs. */

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowClient, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { StoredBooks } from '../../workflows/core/acting/books.js';
import {
  KEEPERS,
  type KeeperCall,
  type KeeperReply,
  type KeeperReport,
  type ReportQuestion,
} from '../../workflows/core/protocol/keeper.js';
import { WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { unlessNotFound, untilCurrent } from '../temporal/faults.js';

const PATIENCE_MS = 20_000;
const RETRY_MS = 25;

export class KeeperWorkflows {
  readonly #temporal: Client;
  /** Without the codec, since every worker serves the keepers, whatever its own. */
  readonly #workflows: WorkflowClient;

  constructor(temporal: Client) {
    this.#temporal = temporal;
    this.#workflows = new WorkflowClient({ connection: temporal.connection, namespace: temporal.options.namespace });
  }

  async send(keeper: string, calls: KeeperCall[]): Promise<KeeperReply[]> {
    const handle = this.#workflows.getHandle(keeper);
    const deadline = Date.now() + PATIENCE_MS;
    const update = { args: [calls] as [KeeperCall[]], updateId: randomUUID() };
    const send = (): Promise<KeeperReply[]> => handle.executeUpdate(KEEPERS.update, update);
    const startAndSend = async (error: unknown): Promise<KeeperReply[]> => {
      unlessNotFound(error);
      await this.#start(keeper);
      return send();
    };
    for (let waitMs = RETRY_MS; ; waitMs *= 2) {
      try {
        return await this.#temporal.withDeadline(deadline, () => send().catch(startAndSend));
      } catch (error) {
        if (Date.now() + waitMs > deadline) throw error;
      }
      await sleep(waitMs);
    }
  }

  /** Nothing from a keeper that has never been needed. */
  report(keeper: string, question: ReportQuestion): Promise<KeeperReport | undefined> {
    const handle = this.#workflows.getHandle(keeper);
    return untilCurrent(() => handle.query<KeeperReport, [ReportQuestion]>(KEEPERS.report, question)).catch(
      unlessNotFound,
    );
  }

  /** A terminated keeper still answers queries, so the next one begins with its books. */
  async #start(workflowId: string): Promise<void> {
    try {
      const books = await this.#workflows.getHandle(workflowId).query<StoredBooks>(KEEPERS.books).catch(unlessNotFound);
      await this.#workflows.start(WORKFLOWS.keeper, {
        workflowId,
        taskQueue: KEEPERS.queue,
        args: books ? [books] : [],
        workflowIdReusePolicy: books ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
        // Every action behind it waits this long for a worker that has died with its task.
        workflowTaskTimeout: '5 seconds',
        staticSummary: 'Keeper of locks and limits',
      });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }
}
