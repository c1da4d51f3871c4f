import { randomUUID } from 'node:crypto';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { memoryIdOf, SIGNALS, STEERED, taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import {
  type Batch,
  MEMORY_QUERIES,
  MEMORY_SIGNALS,
  type StatisticsPage,
} from '../../workflows/core/routing/messages.js';
import type { JobStats, Steered, Steering, SteerOptions, TaskStats } from '../../workflows/core/routing/types.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { normalise } from '../../workflows/core/values/people.js';
import { isUnanswered, untilCurrent } from '../temporal/faults.js';

const QUERY_MS = 8000;

const DONE: Record<Steering['change'], string> = {
  pin: 'Pinned',
  unpin: 'Unpinned',
  disable: 'Disabled',
  enable: 'Enabled',
  reset: 'Reset',
};

const jobOf = (taskQueue: string): string =>
  taskQueue.startsWith(taskQueueOf('')) ? taskQueue.slice(taskQueueOf('').length) : taskQueue;

/** The queues that the memories are named after, which a job keeps when it shares another. */
async function listQueues(temporal: Client): Promise<string[]> {
  const query = `WorkflowType = '${WORKFLOWS.memory}' AND ExecutionStatus = 'Running'`;
  const queues = new Set<string>();
  for await (const { workflowId } of temporal.workflow.list({ query }))
    queues.add(workflowId.slice(memoryIdOf('').length));
  return [...queues].sort();
}

async function hasMemory(temporal: Client, taskQueue: string): Promise<boolean> {
  try {
    const { status } = await temporal.workflow.getHandle(memoryIdOf(taskQueue)).describe();
    return status.name === 'RUNNING';
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}

/** The name as it is known, whatever the letter case and surrounding space in which it was typed. */
function knownName(typed: string, names: string[], missing: string): string {
  const matches = names.includes(typed) ? [typed] : names.filter((name) => normalise(name) === normalise(typed));
  if (matches[0] !== undefined && matches.length === 1) return matches[0];
  const known = names.length > 0 ? ` Known: ${names.slice(0, 30).join(', ')}${names.length > 30 ? ', …' : '.'}` : '';
  throw new CountersignError('not_found', missing + known);
}

/** A worker of a team's own has no job, so the name of its task queue serves. */
async function queueOf(temporal: Client, job: string): Promise<string> {
  if (await hasMemory(temporal, taskQueueOf(job))) return taskQueueOf(job);
  if (await hasMemory(temporal, job)) return job;
  const queues = await listQueues(temporal);
  const jobs = queues.map(jobOf);
  const name = knownName(job, jobs, `No job named "${job}" has run a task yet.`);
  return queues[jobs.indexOf(name)] ?? name;
}

async function readQueue(temporal: Client, taskQueue: string): Promise<JobStats> {
  const memory = temporal.workflow.getHandle(memoryIdOf(taskQueue));
  const readPage = (from: string): Promise<StatisticsPage> =>
    temporal.withDeadline(Date.now() + QUERY_MS, () =>
      untilCurrent(() => memory.query(MEMORY_QUERIES.statistics, from)),
    );
  const tasks: TaskStats[] = [];
  try {
    for (let from: string | undefined = ''; from !== undefined; ) {
      const page: StatisticsPage = await readPage(from);
      tasks.push(...page.tasks);
      from = page.next;
    }
  } catch (error) {
    if (!isUnanswered(error)) throw error;
    return { job: jobOf(taskQueue), tasks: [], noWorker: true };
  }
  return { job: jobOf(taskQueue), tasks };
}

async function readQueues(temporal: Client, queues: string[]): Promise<JobStats[]> {
  const jobs = await Promise.all(queues.map((queue) => readQueue(temporal, queue)));
  if (jobs.length === 0 || jobs.some(({ noWorker }) => !noWorker)) return jobs;
  const names = jobs.map(({ job }) => job).join(', ');
  throw new CountersignError(
    'no_worker',
    `No worker answers for ${names}. Statistics and steering need a running worker.`,
  );
}

/** The statistics of one job, or of every job that has run a task. */
export async function readStats(temporal: Client, job?: string): Promise<JobStats[]> {
  return readQueues(temporal, job === undefined ? await listQueues(temporal) : [await queueOf(temporal, job)]);
}

/** What an operator may not expect of a change. */
function warningOf(tasks: TaskStats[], { agent, change }: Steering): string {
  const stranded = tasks.filter(({ agents }) =>
    agents.every((one) => one.agent === agent || one.disabled || one.retired),
  );
  if (change === 'disable' && stranded.length > 0) {
    return ` No agent is left for ${stranded.map(({ task }) => task).join(', ')}, so runs will wait there as cases.`;
  }
  const isDisabled = tasks.some(({ agents }) => agents.some((one) => one.agent === agent && one.disabled));
  return change === 'pin' && isDisabled ? ' It is disabled, and gets no work until it is enabled.' : '';
}

export async function steerAgent(temporal: Client, options: SteerOptions): Promise<Steered> {
  const { change } = options;
  if (!Object.hasOwn(DONE, change)) {
    throw new CountersignError('invalid_option', `"${change}" is not one of ${Object.keys(DONE).join(', ')}.`);
  }
  const queue = await queueOf(temporal, options.job);
  const job = jobOf(queue);
  const all = (await readQueues(temporal, [queue])).flatMap(({ tasks }) => tasks);
  const taskNames = all.map(({ task }) => task);
  const task =
    options.task === undefined
      ? undefined
      : knownName(options.task, taskNames, `Job ${job} has not run a task named "${options.task}".`);
  const within = all.filter((one) => (task ?? one.task) === one.task);
  const agentNames = [...new Set(within.flatMap(({ agents }) => agents.map(({ agent }) => agent)))];
  const owner = task === undefined ? `Job ${job}` : `Task ${task}`;
  const agent = knownName(options.agent, agentNames, `${owner} has no agent named "${options.agent}".`);

  const steering = { task, agent, change };
  const batch: Batch = { sender: randomUUID(), number: 1, entries: [{ steering, at: Date.now() }] };
  await temporal.workflow.getHandle(memoryIdOf(queue)).signal(MEMORY_SIGNALS.report, batch);
  // Workers with several jobs watch this in place of each memory. It ends before its signals can reach a limit.
  const sign = { ...STEERED, signal: SIGNALS.steered, workflowExecutionTimeout: '1 hour' } as const;
  await temporal.workflow.signalWithStart(WORKFLOWS.steered, { ...sign, staticSummary: 'An operator has steered' });
  const affected = within.filter(({ agents }) => agents.some((one) => one.agent === agent));
  const tasks = affected.map((one) => one.task);
  return { tasks, message: `${DONE[change]} ${agent} for ${tasks.join(', ')}.${warningOf(affected, steering)}` };
}
