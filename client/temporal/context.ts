/** What the parts of the client share: Temporal, and what is known of its workers. */

import { type Client, QueryRejectedError, WorkflowClient } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { jobOfRun, taskQueueOf } from '../../workflows/core/protocol/names.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import { Restarts } from '../runs/restarts.js';
import { isUnanswered, noWorker, SilentWorker, untilCurrent } from './faults.js';
import { pollersOf } from './pollers.js';
import { type Roster, readRosters, servedAmong } from './rosters.js';

/** How long it is believed that a worker is there, and that none is. */
const BELIEVED_MS = { served: 5000, unserved: 100 };
/** The second is enough for a worker to replay a long history, or for a dead worker's sticky queue to be given up. */
const QUERY_WAITS_MS = [2000, 8000];
/** A worker in this very process is known to be alive, and can only be busy. */
const LOCAL_QUERY_WAITS_MS = [10_000, 50_000];

export const CLOSED = Symbol('closed');

/** A run, and with `executionId` one workflow of the several that can have had its id. */
export interface RunRef {
  runId: string;
  executionId?: string;
}

export class ClientContext {
  readonly temporal: Client;
  /** The jobs of the worker that shares this connection. */
  readonly localJobs: Map<string, JobHandle>;
  readonly restarts: Restarts = new Restarts(this);
  readonly #openOnly: WorkflowClient;
  readonly #served = new LRUCache<string, boolean>({
    max: 1000,
    fetchMethod: async (taskQueue, _stale, { options }) => {
      const pollers = await pollersOf(this.temporal, taskQueue).catch(() => undefined);
      // Where the server does not say, as the time-skipping one does not, time-outs decide.
      const served = pollers?.length !== 0;
      options.ttl = served ? BELIEVED_MS.served : BELIEVED_MS.unserved;
      return served;
    },
    ttl: BELIEVED_MS.served,
  });
  /** One entry, so that questions about many jobs share a reading. */
  readonly #rosters = new LRUCache<'served', Roster[]>({
    max: 1,
    fetchMethod: async () => servedAmong(this.temporal, await readRosters(this.temporal)),
    ttl: BELIEVED_MS.unserved,
  });
  readonly #sharedBy = new LRUCache<string, string>({ max: 1000, ttl: BELIEVED_MS.served });

  constructor(temporal: Client, localJobs: JobHandle[] = []) {
    this.temporal = temporal;
    this.localJobs = new Map(localJobs.map((job) => [job.name, job]));
    const { namespace, loadedDataConverter: dataConverter } = temporal.options;
    const { connection } = temporal;
    this.#openOnly = new WorkflowClient({ connection, namespace, dataConverter, queryRejectCondition: 'NOT_OPEN' });
  }

  async isServed(taskQueue: string): Promise<boolean> {
    if ([...this.localJobs.values()].some(({ name, queue }) => taskQueueOf(name, queue) === taskQueue)) return true;
    return (await this.#served.fetch(taskQueue)) ?? false;
  }

  /** The lists of jobs that workers of shared queues have now, the newest first. */
  rosters(): Promise<Roster[]> {
    return this.#rosters.forceFetch('served');
  }

  async sharedQueuesOf(job: string): Promise<string[]> {
    return (await this.rosters()).flatMap(({ taskQueue, jobs }) => (jobs.includes(job) ? taskQueue : []));
  }

  /** A queue where a worker has the job, if any has. */
  async queueOf(job: string): Promise<string | undefined> {
    const known = this.#sharedBy.get(job);
    if (known) return known;
    if (await this.isServed(taskQueueOf(job))) return taskQueueOf(job);
    const [shared] = await this.sharedQueuesOf(job);
    this.#sharedBy.set(job, shared);
    return shared;
  }

  /** Waits for a query's reply, and throws `no_worker` if none comes. */
  async patiently<Reply>(runId: string, query: () => Promise<Reply>): Promise<Reply> {
    let taskQueue = '';
    for (const waitMs of this.localJobs.has(jobOfRun(runId)) ? LOCAL_QUERY_WAITS_MS : QUERY_WAITS_MS) {
      try {
        return await this.temporal.withDeadline(Date.now() + waitMs, () => untilCurrent(query));
      } catch (error) {
        if (!isUnanswered(error)) throw error;
      }
      taskQueue ||= (await this.temporal.workflow.getHandle(runId).describe()).taskQueue;
      if (!(await this.isServed(taskQueue))) throw noWorker(taskQueue);
    }
    throw new SilentWorker(taskQueue);
  }

  /** The server turns away a query to a closed run, so that needs no worker. */
  async queryOpen<Reply>(
    { runId, executionId }: RunRef,
    name: string,
    ...args: unknown[]
  ): Promise<Reply | typeof CLOSED> {
    try {
      return await this.patiently(runId, () =>
        this.#openOnly.getHandle(runId, executionId).query<Reply, unknown[]>(name, ...args),
      );
    } catch (error) {
      if (error instanceof QueryRejectedError) return CLOSED;
      throw error;
    }
  }
}
