import { Client } from '@temporalio/client';
import type { JobHandle } from '../workflows/core/protocol/start.js';
import { onlyKnown, refuse } from '../workflows/core/values/options.js';
import { readLimits, withQueues } from './keepers/limits.js';
import { listPending, listRuns, runOf } from './lists/lists.js';
import { approvalReader } from './routing/approvals.js';
import { readStats, steerAgent } from './routing/stats.js';
import { readVerdict, sendAnswer } from './runs/answer.js';
import { cancelRun } from './runs/cancel.js';
import { readExecution } from './runs/executions.js';
import { awaitResult, watchRun } from './runs/follow.js';
import { preparer } from './runs/prepare.js';
import { readRecord } from './runs/read.js';
import { checkStartOptions, startRun } from './runs/start.js';
import { ClientContext } from './temporal/context.js';
import { explained } from './temporal/faults.js';
import { openConnection } from './temporal/open-connection.js';
import { readSettings } from './temporal/settings.js';
import type { ConnectOptions, Countersign, StartedRun, StartOptions } from './types.js';

function explaining<Args extends unknown[], Result>(
  call: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    try {
      return await call(...args);
    } catch (error) {
      throw explained(error);
    }
  };
}

function checkRunId(runId: string): string {
  const fits = typeof runId === 'string' && runId.trim() !== '' && runId.length <= 255;
  return fits ? runId.trim() : refuse("A run's id", 'text of 1 to 255 characters', runId);
}

/** The client on top of one of Temporal's. Runs of `localJobs` are handed straight to the worker on its connection. */
export function clientOn(
  temporal: Client,
  { localJobs, close = async () => {} }: { localJobs?: JobHandle[]; close?(): Promise<void> } = {},
): Countersign {
  const context = new ClientContext(temporal, localJobs);
  const prepareByName = preparer(context);

  async function start(job: JobHandle | string, input: unknown, options: StartOptions = {}): Promise<StartedRun> {
    const checked = checkStartOptions(options);
    const name = typeof job === 'string' ? job.trim() : job.name;
    const handle = typeof job === 'string' ? context.localJobs.get(name) : job;
    const prepared = handle
      ? { queue: handle.queue, ...(await handle.prepare(input as never)) }
      : await prepareByName(name, input);
    const started = await startRun(context, name, prepared, checked);
    return { ...started, result: explaining(() => awaitResult(context, started.runId, name)) };
  }

  const client: Countersign = {
    start: explaining(start) as Countersign['start'],
    get: explaining(async (given, { executionId } = {}) => {
      const runId = checkRunId(given);
      const reading = executionId ? readExecution(context, runId, executionId) : readRecord(context, runId);
      return withQueues(context, await reading);
    }),
    async *watch(runId, options) {
      try {
        yield* watchRun(context, checkRunId(runId), options);
      } catch (error) {
        throw explained(error);
      }
    },
    pending: explaining((filter) => listPending(context, filter)),
    runs: explaining((filter) => listRuns(context, filter)),
    runOf: explaining((requestId) => runOf(context, requestId)),
    answer: explaining((answer) => sendAnswer(context, answer)),
    verdict: explaining(({ runId, requestId, answerId: id }) =>
      readVerdict(context, { runId: checkRunId(runId) }, { requestId, id }),
    ),
    cancel: explaining((runId, { by } = {}) => cancelRun(context, checkRunId(runId), by)),
    limits: explaining(() => readLimits(context)),
    stats: explaining(async (name) => {
      const jobs = await readStats(temporal, name);
      return Promise.all(jobs.map(async (stats) => ({ ...stats, approvals: await approvalsOf(stats.job) })));
    }),
    steer: explaining((options) => steerAgent(temporal, options)),
    async *audit(options) {
      yield* (await import('./audit/audit.js')).audit(client, options);
    },
    temporal,
    close,
  };
  const approvalsOf = approvalReader(client);
  return client;
}

/** Connects to Temporal. Its usual `TEMPORAL_…` variables and its configuration file apply. */
export async function connect(options: ConnectOptions = {}): Promise<Countersign> {
  onlyKnown('connect', options, ['address', 'namespace', 'connection', 'codec']);
  const { connectionOptions, namespace, payloadCodecs } = await readSettings(options);
  const connection = options.connection ?? (await openConnection(connectionOptions));
  const temporal = new Client({ connection, namespace, dataConverter: { payloadCodecs } });
  return clientOn(temporal, options.connection ? {} : { close: () => connection.close() });
}
