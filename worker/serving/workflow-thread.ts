/**
 * The SDK gives each of its workers a thread for workflows, which costs most of a second and tens of megabytes.
 * Here all the queues of one `startWorker` share a thread, and the next `startWorker` takes it over.
 */

import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Worker as NodeThread } from 'node:worker_threads';
import type { Client } from '@temporalio/client';
import { Worker, type WorkerOptions } from '@temporalio/worker';
import { Spares } from '../spares.js';
import { stockWorkflows } from './bundle.js';
import { refusingForeignRun } from './foreign-work.js';
import { refusingOvertakenQueries } from './overtaken-queries.js';
import { withRefusals } from './refusals.js';

type Bundle = ReturnType<(typeof Worker)['getOrCreateBundle']>;
type Sandbox = ReturnType<(typeof Worker)['createWorkflowCreator']>;

/** A thread holds a run once, so two workers of one queue can never share it. */
export class WorkflowThread {
  static readonly #spares = new Spares<WorkflowThread>();
  #bundle?: Bundle;
  #sandbox?: Sandbox;
  #thread?: NodeThread;

  static take(): WorkflowThread {
    const taken = WorkflowThread.#spares.take() ?? new WorkflowThread();
    taken.#thread?.ref();
    return taken;
  }

  /** Workflows can call locally only the activities of a thread's first worker, so that must be a job's. */
  createWorker(options: WorkerOptions, temporal: Client, jobs: Set<string>): Promise<Worker> {
    const shared = this;
    class Sharing extends Worker {
      protected static override getOrCreateBundle: (typeof Worker)['getOrCreateBundle'] = (compiled, logger) =>
        // As when the package was built: the bundle depends on no worker's converters.
        (shared.#bundle ??= super.getOrCreateBundle({ ...compiled, dataConverter: undefined }, logger));

      protected static override createWorkflowCreator: (typeof Worker)['createWorkflowCreator'] = async (
        bundle,
        compiled,
        logger,
      ) => {
        // Node starts a thread for each call that has a time limit, and no user's code runs in here.
        const untimed = { ...compiled, isolateExecutionTimeoutMs: undefined as never };
        shared.#sandbox ??= shared.#watching(() => super.createWorkflowCreator(bundle, untimed, logger));
        const sandbox = await shared.#sandbox;
        // A worker removes its own runs from the thread as it stops.
        return {
          createWorkflow: async (run) =>
            withRefusals(await sandbox.createWorkflow(run), [
              refusingOvertakenQueries(run.info, temporal),
              refusingForeignRun(run.info, jobs),
            ]),
          destroy: async () => {},
        };
      };
    }
    return Sharing.create({ ...stockWorkflows(), ...options });
  }

  /** Once its workers have stopped cleanly. An idle thread does not keep the process alive. */
  passOn(): void {
    this.#thread?.unref();
    WorkflowThread.#spares.keep(this);
  }

  async end(): Promise<void> {
    // A thread that has failed has told its workers so.
    await this.#sandbox?.then((sandbox) => sandbox.destroy()).catch(() => {});
  }

  /** The SDK keeps its thread to itself, but Node announces each one as it is made. */
  #watching(create: () => Sandbox): Sandbox {
    const note = (message: unknown): void => {
      this.#thread = (message as { worker: NodeThread }).worker;
      this.#thread.once('exit', () => WorkflowThread.#spares.forget(this));
    };
    subscribe('worker_threads', note);
    try {
      return create();
    } finally {
      unsubscribe('worker_threads', note);
    }
  }
}
