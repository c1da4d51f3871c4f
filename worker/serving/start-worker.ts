import { Client } from '@temporalio/client';
import type { DataConverter } from '@temporalio/common';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { invalid } from '../../activities/definitions/checking.js';
import { isJob, type Job } from '../../activities/definitions/job.js';
import { Registry } from '../../activities/definitions/registry.js';
import { HEARTBEAT_INTERVAL_MS } from '../../activities/heartbeats.js';
import { clientOn } from '../../client/connect.js';
import { unreachable } from '../../client/temporal/faults.js';
import { readSettings } from '../../client/temporal/settings.js';
import type { ConnectOptions, Countersign } from '../../client/types.js';
import { taskQueueOf } from '../../workflows/core/protocol/names.js';
import { onlyKnown, wholeNumber } from '../../workflows/core/values/options.js';
import { serve } from './attach.js';
import { builtFile, stockWorkflows } from './bundle.js';
import { ensureSearchAttributes } from './search-attributes.js';

export interface StartWorkerOptions extends Omit<ConnectOptions, 'connection'> {
  jobs: Job[];
  /** A connection that you already have. It stays yours to close. */
  connection?: NativeConnection;
  /** How many of a job's tasks, notices and actions run at once. The default is 100. */
  slots?: number;
}

export interface RunningWorker {
  /** A client on the worker's connection, whose runs start sooner. It closes with the worker. */
  client: Countersign;
  /** Takes no more work, and waits for what is under way: ten seconds for tasks, and for actions until they end. */
  stop(): Promise<void>;
  /** Resolves once the worker has stopped, and rejects if it failed. */
  stopped: Promise<void>;
}

const TUNING = {
  shutdownGraceTime: '10 seconds',
  // A run whose worker died goes to another this soon.
  stickyQueueScheduleToStartTimeout: '3 seconds',
  // A cancellation reaches a task with the reply to a heartbeat.
  maxHeartbeatThrottleInterval: HEARTBEAT_INTERVAL_MS,
  // Runs wait for days. One that has left the cache is replayed when its answer comes.
  maxCachedWorkflows: 500,
  // A task that finds no poller waiting is written to the database and read back.
  maxConcurrentWorkflowTaskPolls: 48,
  maxConcurrentWorkflowTaskExecutions: 64,
} satisfies Partial<WorkerOptions>;

function checkJobs(jobs: Job[]): Job[] {
  if (!Array.isArray(jobs) || jobs.length === 0 || !jobs.every(isJob)) invalid('jobs must list at least one job().');
  // Refuses two jobs of one name.
  new Registry(jobs);
  return [...new Set(jobs)];
}

/** Serves jobs until it is stopped. Each job has a task queue and a strategy memory of its own. */
export async function startWorker(options: StartWorkerOptions): Promise<RunningWorker> {
  onlyKnown('startWorker', options, ['jobs', 'address', 'namespace', 'connection', 'codec', 'slots']);
  const jobs = checkJobs(options.jobs);
  const slots = wholeNumber('slots', options.slots ?? 100, 10_000);
  const { connectionOptions, namespace, payloadCodecs } = await readSettings(options);
  const dataConverter: DataConverter = {
    payloadCodecs,
    failureConverterPath: payloadCodecs.length > 0 ? builtFile('worker/serving/failure-converter.js') : undefined,
  };
  const connection =
    options.connection ??
    (await NativeConnection.connect(connectionOptions).catch((cause: unknown) => {
      throw unreachable(connectionOptions, cause);
    }));
  const temporal = new Client({ connection, namespace, dataConverter });

  const workers: Worker[] = [];
  const runs: Promise<void>[] = [];
  const served: ReturnType<typeof serve>[] = [];
  const shutDown = (): void => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const release = async (): Promise<void> => {
    shutDown();
    await Promise.allSettled(runs);
    await Promise.all(served.map(({ close }) => close()));
    if (!options.connection) await connection.close();
  };

  try {
    await ensureSearchAttributes(connection, namespace);
    for (const job of jobs) {
      const taskQueue = taskQueueOf(job.name);
      const attachment = serve({ definitions: [job], client: temporal, taskQueue });
      served.push(attachment);
      const worker = await Worker.create({
        ...{ ...TUNING, ...stockWorkflows(), connection, namespace, dataConverter, taskQueue },
        activities: attachment.activities,
        maxConcurrentActivityTaskExecutions: slots,
      });
      workers.push(worker);
      runs.push(worker.run());
    }
  } catch (error) {
    await release();
    throw error;
  }

  const stopped = Promise.race(runs).finally(release);
  // A caller that only ever stops the worker hears of a failure then.
  stopped.catch(() => {});
  const stop = (): Promise<void> => {
    shutDown();
    return stopped;
  };
  return { client: clientOn(temporal, { localJobs: jobs }), stop, stopped };
}
