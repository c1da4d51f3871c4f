import { addAbortListener } from 'node:events';
import { Client } from '@temporalio/client';
import type { DataConverter } from '@temporalio/common';
import { NativeConnection, type Worker, type WorkerOptions } from '@temporalio/worker';
import { countersignAct } from '../../activities/action/format-1.js';
import { keeperActivities, needsKeepers, sharedLimits } from '../../activities/action/keepers.js';
import { invalid } from '../../activities/definitions/checking.js';
import { isJob, type Job } from '../../activities/definitions/job.js';
import { Registry } from '../../activities/definitions/registry.js';
import { HEARTBEAT_INTERVAL_MS } from '../../activities/heartbeats.js';
import { jobRouters } from '../../activities/routing/job-routers.js';
import { clientOn } from '../../client/connect.js';
import { readPublicKeys } from '../../client/signing/keys.js';
import { identityWith } from '../../client/signing/worker-identity.js';
import { unreachable } from '../../client/temporal/faults.js';
import { markOf } from '../../client/temporal/rosters.js';
import { readSettings, type Settings } from '../../client/temporal/settings.js';
import type { ConnectOptions, Countersign } from '../../client/types.js';
import { KEEPERS } from '../../workflows/core/protocol/keeper.js';
import { isShared } from '../../workflows/core/protocol/names.js';
import { onlyKnown, wholeNumber } from '../../workflows/core/values/options.js';
import { serve } from './attach.js';
import { builtFile } from './bundle.js';
import { serverAt, watchStalls } from './deliver.js';
import { leavingForeignActivities } from './foreign-work.js';
import { ensureSearchAttributes } from './search-attributes.js';
import { servicesOn } from './services.js';
import { followMoves, joinSharedQueues, rostersOf } from './shared-queues.js';
import { WorkflowThread } from './workflow-thread.js';

export interface StartWorkerOptions extends Omit<ConnectOptions, 'connection'> {
  jobs: Job[];
  /** A connection that you already have. It stays yours to close. Give its `address` too, or code that blocks gets no heartbeats. */
  connection?: NativeConnection;
  /** How many of a queue's tasks, notices and actions run at once. The default is 100. */
  slots?: number;
  /**
   * Each is a file's path or a key's text. With any, only answers that one of them has signed count. The default is
   * `COUNTERSIGN_PUBLIC_KEYS`, and an empty list takes plain signals.
   */
  publicKeys?: string[];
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
  maxConcurrentWorkflowTaskExecutions: 64,
} satisfies Partial<WorkerOptions>;

/**
 * A task that finds no poller waiting is written to the database and read back. But Temporal refuses a namespace's polls
 * past a limit, and runs then stand still, so a worker's queues share about as many as four would have.
 */
function pollsForEach(queues: number, slots: number): Partial<WorkerOptions> {
  const share = Math.min(1, 4 / queues);
  return {
    maxConcurrentWorkflowTaskPolls: Math.max(2, Math.round(48 * share)),
    maxConcurrentActivityTaskPolls: Math.min(slots, Math.ceil(10 * share)),
  };
}

/** There are few keepers, and each poll that a paused worker leaves open can hold one of them up. */
const KEEPER_TUNING = {
  maxConcurrentWorkflowTaskPolls: 4,
  maxConcurrentActivityTaskPolls: 1,
} satisfies Partial<WorkerOptions>;

/** Hundreds of jobs can have moved in one deploy. */
const FORMER_QUEUE_TUNING = {
  maxConcurrentWorkflowTaskPolls: 2,
  maxConcurrentActivityTaskPolls: 1,
} satisfies Partial<WorkerOptions>;

/** Without TLS the server is near, and compressing each small message costs both ends more than it saves. */
function openNativeConnection(options: Settings['connectionOptions']): Promise<NativeConnection> {
  const grpcCompression = { codec: options.tls || options.apiKey ? 'gzip' : 'none' } as const;
  return NativeConnection.connect({ ...options, grpcCompression }).catch((cause: unknown) => {
    throw unreachable(options, cause);
  });
}

function checkJobs(jobs: Job[]): Job[] {
  if (!Array.isArray(jobs) || jobs.length === 0 || !jobs.every(isJob)) invalid('jobs must list at least one job().');
  // Refuses two jobs of one name.
  new Registry(jobs);
  return [...new Set(jobs)];
}

/** Serves jobs until it is stopped. Each has a strategy memory of its own, and a task queue too unless it names one to share. */
export async function startWorker(options: StartWorkerOptions): Promise<RunningWorker> {
  onlyKnown('startWorker', options, ['jobs', 'address', 'namespace', 'connection', 'codec', 'slots', 'publicKeys']);
  const jobs = checkJobs(options.jobs);
  const shared = sharedLimits(jobs);
  const keys = readPublicKeys('publicKeys', options.publicKeys);
  const slots = wholeNumber('slots', options.slots ?? 100, 10_000);
  const { connectionOptions, namespace, payloadCodecs } = await readSettings(options);
  const dataConverter: DataConverter = {
    payloadCodecs,
    failureConverterPath: payloadCodecs.length > 0 ? builtFile('worker/serving/failure-converter.js') : undefined,
  };
  const connection = options.connection ?? (await openNativeConnection(connectionOptions));
  const temporal = new Client({ connection, namespace, dataConverter });
  const server = options.connection ? options.address && (await serverAt(options.address)) : connectionOptions;
  const watch = server ? watchStalls(server) : undefined;

  const services = servicesOn(temporal, keys);
  const attachment = serve(temporal, new Registry(jobs), jobRouters(temporal, jobs), services, watch);
  const names = new Set(jobs.map(({ name }) => name));
  const rosters = rostersOf(jobs);
  const thread = WorkflowThread.take();
  const workers: { worker: Worker; run: Promise<void> }[] = [];
  // Also when one of the SDK's workers ends by itself.
  const stopping = new AbortController();
  let following: Promise<void> | undefined;

  async function start(own: Partial<WorkerOptions> & { taskQueue: string }): Promise<void> {
    const options = { ...TUNING, connection, namespace, identity: identityWith(keys), ...own };
    const worker = await thread.createWorker(options, temporal, names);
    const run = worker.run();
    run.finally(() => stopping.abort()).catch(() => {});
    workers.push({ worker, run });
  }
  const serveQueue = (taskQueue: string, more: Partial<WorkerOptions>): Promise<void> =>
    start({
      ...{ taskQueue, dataConverter, maxConcurrentActivityTaskExecutions: slots, ...more },
      activities: { ...attachment.activities, countersignAct },
      interceptors: { activity: isShared(taskQueue) ? [leavingForeignActivities(names)] : [] },
    });
  function shutDown(some: typeof workers): Promise<PromiseSettledResult<void>[]> {
    for (const { worker } of some) if (worker.getState() === 'RUNNING') worker.shutdown();
    return Promise.allSettled(some.map(({ run }) => run));
  }
  /** Rejects if a worker has failed. */
  async function release(): Promise<void> {
    // The keepers' worker serves until the jobs have given their locks back.
    const ofJobs = (): typeof workers => workers.filter(({ worker }) => worker.options.taskQueue !== KEEPERS.queue);
    await Promise.all([shutDown(ofJobs()), following?.then(() => shutDown(ofJobs()))]);
    await attachment.close();
    const failed = (await shutDown(workers)).find((end) => end.status === 'rejected');
    if (following && !failed) thread.passOn();
    else await thread.end();
    await watch?.close();
    if (!options.connection) await connection.close();
    if (failed) throw failed.reason;
  }

  try {
    await ensureSearchAttributes(connection, namespace);
    await joinSharedQueues(temporal, jobs);
    for (const roster of rosters) {
      const identity = identityWith(keys, isShared(roster.taskQueue) ? markOf(roster) : '');
      await serveQueue(roster.taskQueue, { ...pollsForEach(rosters.length, slots), identity });
    }
    if (jobs.some(needsKeepers))
      await start({ ...KEEPER_TUNING, taskQueue: KEEPERS.queue, activities: keeperActivities(services) });
    // Runs bring their job's definition too. This is for a deploy that changes it in several jobs at once.
    for (const rule of shared) services.keepers.define(rule).catch(() => {});
    following = followMoves(temporal, jobs, (former) => serveQueue(former, FORMER_QUEUE_TUNING), stopping.signal);
  } catch (error) {
    await release().catch(() => {});
    throw error;
  }

  const stopped = new Promise<void>((resolve) => addAbortListener(stopping.signal, () => resolve(release())));
  // A caller that only ever stops the worker hears of a failure then.
  stopped.catch(() => {});
  const stop = (): Promise<void> => {
    stopping.abort();
    return stopped;
  };
  return { client: clientOn(temporal, { localJobs: jobs }), stop, stopped };
}
