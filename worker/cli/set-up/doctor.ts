/** What `countersign doctor` checks. It changes nothing unless asked to repair, and each fault comes with its fix. */

import { messageOf } from '../../../activities/secrets.js';
import { connect } from '../../../client/connect.js';
import { createJobNames } from '../../../client/lists/job-names.js';
import { listStuck } from '../../../client/lists/stuck.js';
import { ClientContext } from '../../../client/temporal/context.js';
import { explained } from '../../../client/temporal/faults.js';
import type { Roster } from '../../../client/temporal/rosters.js';
import { among, literal, queuesWith, search } from '../../../client/temporal/search.js';
import type { ConnectOptions } from '../../../client/types.js';
import { isShared, taskQueueOf, WORKFLOWS } from '../../../workflows/core/protocol/names.js';
import { count } from '../../../workflows/core/record/wording.js';
import {
  assertNamespace,
  howToAdd,
  missingSearchAttributes,
  removeSpareColumns,
} from '../../serving/search-attributes.js';
import type { Finding, Result } from './finding.js';
import { checkSigning, LINGERING } from './signing-modes.js';

const CHECK_MS = 20_000;
const DAY_SECONDS = 86_400;
/** The most that Temporal Cloud keeps. */
const SHORT_RETENTION_DAYS = 90;

function failed(error: unknown): Result[] {
  const fault = explained(error) as Error;
  return [{ status: 'fail', message: fault.name === 'CountersignError' ? fault.message : messageOf(fault) }];
}

async function checkConnection({ temporal }: ClientContext): Promise<Result[]> {
  const { namespace } = temporal.options;
  await assertNamespace(temporal.connection, namespace);
  const { serverVersion } = await temporal.workflowService.getSystemInfo({});
  return [{ status: 'ok', message: `Temporal ${serverVersion} answers, and has the namespace "${namespace}".` }];
}

async function checkAttributes({ temporal: { connection, options } }: ClientContext): Promise<Result[]> {
  const missing = await missingSearchAttributes(connection, options.namespace);
  if (missing.length === 0) return [{ status: 'ok', message: 'All are there.' }];
  return [{ status: 'fail', message: howToAdd(missing, options.namespace) }];
}

async function repairAttributes(context: ClientContext): Promise<Result[]> {
  const removed = await removeSpareColumns(context.temporal.connection, context.temporal.options.namespace);
  const message = `Removed ${removed.join(', ')}. A run that was indexed there is missing from lists until it next writes that attribute. Its run id still finds it.`;
  const repairs: Result[] = removed.length > 0 ? [{ status: 'warn', message }] : [];
  return [...repairs, ...(await checkAttributes(context).catch(failed))];
}

async function checkRetention({ temporal }: ClientContext): Promise<Result[]> {
  const { namespace } = temporal.options;
  const { config } = await temporal.workflowService.describeNamespace({ namespace });
  const days = Math.floor(Number(config?.workflowExecutionRetentionTtl?.seconds ?? 0) / DAY_SECONDS);
  const kept = `Finished runs are kept for ${count(days, 'day')}.`;
  if (days > SHORT_RETENTION_DAYS) return [{ status: 'ok', message: kept }];
  const message = [
    `${kept} After that a run's record is gone, and its key can run and act again. Raise it with:`,
    `  temporal operator namespace update --namespace ${namespace} --retention 3653d`,
    'Temporal Cloud keeps 90 days at most: there, save "countersign audit" in time, and make actions idempotent.',
  ];
  return [{ status: 'warn', message: message.join('\n') }];
}

const open = (workflowType: string): string =>
  `WorkflowType = ${literal(workflowType)} AND ExecutionStatus = 'Running'`;

const queuesOf = (context: ClientContext, workflowType: string): Promise<string[]> =>
  queuesWith(context, [open(workflowType)]);

interface Queues {
  queues: string[];
  /** Those that were named, or have open runs. */
  needed: Set<string>;
}

async function findQueues(context: ClientContext, jobs: string[]): Promise<Queues> {
  const named = await Promise.all(
    jobs.map(async (job) => (await context.queueOf(job.trim())) ?? taskQueueOf(job.trim())),
  );
  const needed = new Set([...named, ...(await queuesOf(context, WORKFLOWS.job))]);
  const shared = (await context.rosters()).map(({ taskQueue }) => taskQueue);
  return {
    needed,
    queues: [...new Set([...needed, ...shared, ...(await queuesOf(context, WORKFLOWS.memory))])].sort(),
  };
}

/** As they do while a deploy adds or removes a job. */
function differenceOn(queue: string, rosters: Roster[]): Result | undefined {
  const lists = rosters.flatMap(({ taskQueue, jobs }) => (taskQueue === queue ? [jobs] : []));
  const uneven = [...new Set(lists.flat())].filter((job) => !lists.every((jobs) => jobs.includes(job)));
  if (uneven.length === 0) return undefined;
  const message = `Only some workers of ${queue} have ${uneven.sort().join(', ')}, so that work is slow and can lose attempts. Give them all the same jobs. ${LINGERING}`;
  return { status: 'warn', message };
}

/** A run that waits for people fails at nothing until it is answered, so Temporal does not report it. */
async function missingOn(context: ClientContext, queue: string): Promise<Result | undefined> {
  if (!isShared(queue)) return undefined;
  const here = [open(WORKFLOWS.job), among('TaskQueue', [queue])];
  const jobs = await createJobNames((conditions, paging) => search(context, [...here, ...conditions], paging))();
  const places = await Promise.all(jobs.map((job) => context.queueOf(job)));
  const missing = jobs.filter((_, index) => !places[index]);
  if (missing.length === 0) return undefined;
  const message = `Runs of ${missing.sort().join(', ')} are open on ${queue}, but no worker has their job. Keep a job in its workers until its runs are over.`;
  return { status: 'fail', message };
}

async function checkWorkers(context: ClientContext, { queues, needed }: Queues): Promise<Result[]> {
  if (queues.length === 0) {
    return [{ status: 'warn', message: 'No job has run here yet. To check one, name it: countersign doctor JOB' }];
  }
  // A client gives workers the benefit of the doubt where the server will not say. Here that is a finding.
  const { workflowService, options } = context.temporal;
  await workflowService.describeTaskQueue({ namespace: options.namespace, taskQueue: { name: queues[0] } });
  const rosters = await context.rosters();
  const check = async (queue: string): Promise<Result> => {
    if (await context.isServed(queue)) {
      const fault = (await missingOn(context, queue)) ?? differenceOn(queue, rosters);
      return fault ?? { status: 'ok', message: `A worker serves ${queue}.` };
    }
    if (needed.has(queue)) {
      return { status: 'fail', message: `No worker serves ${queue}. Start one with: countersign worker FILE` };
    }
    return { status: 'warn', message: `No worker serves ${queue}, which has no open runs. Start one if it is in use.` };
  };
  return Promise.all(queues.map(check));
}

async function checkRuns(context: ClientContext): Promise<Result[]> {
  const { items, more } = await listStuck(context);
  if (items.length === 0) return [{ status: 'ok', message: 'Temporal reports none that cannot go on.' }];
  const stuck = items.map(({ runId, workflowId, cause }) =>
    workflowId === runId
      ? `${runId} cannot go on. ${cause}`
      : `${runId} is held up by its review ${workflowId}. ${cause}`,
  );
  const advice = 'Each goes on by itself once its cause is fixed. Terminating a review makes its run a case.';
  return [{ status: 'fail', message: [...stuck, ...(more ? ['There are more.'] : []), advice].join('\n') }];
}

export async function examine(options: ConnectOptions, jobs: string[], repair = false): Promise<Finding[]> {
  const under = (check: Finding['check'], results: Result[]): Finding[] =>
    results.map((result) => ({ check, ...result }));
  const client = await connect(options).catch(failed);
  if (Array.isArray(client)) return under('connection', client);

  const context = new ClientContext(client.temporal);
  const run = async (check: Finding['check'], work: (context: ClientContext) => Promise<Result[]>) =>
    under(check, await context.temporal.withDeadline(Date.now() + CHECK_MS, () => work(context)).catch(failed));
  try {
    const connection = await run('connection', checkConnection);
    if (connection[0]?.status === 'fail') return connection;
    const found = context.temporal.withDeadline(Date.now() + CHECK_MS, () => findQueues(context, jobs));
    const others = await Promise.all([
      run('search attributes', repair ? repairAttributes : checkAttributes),
      run('retention', checkRetention),
      run('workers', async () => checkWorkers(context, await found)),
      // The check of the workers reports a server that will not say.
      run('signing', () => found.then(({ queues }) => checkSigning(context, queues)).catch(() => [])),
      run('runs', checkRuns),
    ]);
    return [...connection, ...others.flat()];
  } finally {
    await client.close();
  }
}
