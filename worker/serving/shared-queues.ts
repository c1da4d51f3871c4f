/** A worker's part in queues that jobs share, and in moves from one queue to another. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { Runtime } from '@temporalio/worker';
import { invalid } from '../../activities/definitions/checking.js';
import { messageOf } from '../../activities/secrets.js';
import { INTERRUPTED_IN_ACTION } from '../../client/lists/lists.js';
import { repliesOn } from '../../client/runs/prepare.js';
import { lacksIndex } from '../../client/temporal/faults.js';
import { addRosters, type Roster, readRosters, servedAmong } from '../../client/temporal/rosters.js';
import { among, literal, queuesWith, search } from '../../client/temporal/search.js';
import { untilAborted } from '../../client/temporal/until-aborted.js';
import { ATTRIBUTES, isShared, memoryIdOf, taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import { MEMORY_SIGNALS } from '../../workflows/core/routing/messages.js';

const LOOK_AGAIN_MS = 30_000;
/** Callers remember a guard's queue for 30 seconds, so just after a deploy they still start runs on the one that it left. */
const AT_FIRST = { looks: 20, againMs: 3000 };
const RUNNING = `ExecutionStatus = 'Running'`;

/** The queues that the jobs name, or have to themselves. */
export function rostersOf(jobs: JobHandle[]): Roster[] {
  const rosters = new Map<string, string[]>();
  for (const { name, queue } of new Set(jobs)) {
    const taskQueue = taskQueueOf(name, queue);
    rosters.set(taskQueue, [...(rosters.get(taskQueue) ?? []), name]);
  }
  return [...rosters].map(([taskQueue, jobs]) => ({ taskQueue, jobs }));
}

const sharedBy = (jobs: JobHandle[]): Roster[] => rostersOf(jobs).filter(({ taskQueue }) => isShared(taskQueue));

/** Workers with a job in common are two versions of one deployment. Others would take each other's work for good. */
export async function joinSharedQueues(temporal: Client, jobs: JobHandle[]): Promise<void> {
  const own = sharedBy(jobs);
  if (own.length === 0) return;
  const known = await readRosters(temporal);
  const strangers = known.filter(
    (roster) =>
      own.some(({ taskQueue }) => taskQueue === roster.taskQueue) &&
      !jobs.some(({ name }) => roster.jobs.includes(name)),
  );
  for (const { taskQueue, jobs: theirs } of await servedAmong(temporal, strangers)) {
    // Temporal still lists a worker that has just stopped.
    if (await repliesOn(temporal, taskQueue, theirs[0] as string))
      invalid(
        `Workers with other jobs, such as "${theirs[0]}", serve the queue "${taskQueue}". ` +
          'Give these jobs another queue, or serve them all in the same workers.',
      );
  }
  await addRosters(temporal, own, known);
}

/** Asks each memory that is not on its job's queue to go there, which takes a worker on the queue that it is on. */
async function callMemories(temporal: Client, jobs: JobHandle[]): Promise<string[]> {
  const places = new Map(jobs.map(({ name, queue }) => [memoryIdOf(taskQueueOf(name)), taskQueueOf(name, queue)]));
  const { items } = await search({ temporal }, [RUNNING, among('WorkflowId', [...places.keys()])], { pageSize: 1000 });
  const astray = items.filter(({ workflowId, taskQueue }) => places.get(workflowId) !== taskQueue);
  for (const { workflowId } of astray)
    await temporal.workflow.getHandle(workflowId).signal(MEMORY_SIGNALS.move, places.get(workflowId));
  return astray.map(({ taskQueue }) => taskQueue);
}

/** The other queues that hold something of these jobs': a run that waits or must be settled, last notices, a memory. */
async function formerQueues(temporal: Client, jobs: JobHandle[], known: Roster[], served: string[]): Promise<string[]> {
  const names = jobs.map(({ name }) => name);
  const isOurs = (job: string): boolean => names.includes(job);
  const own = names.map((name) => taskQueueOf(name));
  const joined = new Set(known.filter((roster) => roster.jobs.some(isOurs)).map(({ taskQueue }) => taskQueue));
  const left = [
    `${among(ATTRIBUTES.job.name, names)} AND (${RUNNING} OR (${INTERRUPTED_IN_ACTION}))`,
    `${RUNNING} AND ${among('TaskQueue', own)}`,
    `${RUNNING} AND WorkflowType = ${literal(WORKFLOWS.notices)} AND ${among('TaskQueue', [...own, ...joined])}`,
  ];
  const found = [
    ...(await callMemories(temporal, jobs)),
    ...(await queuesWith({ temporal }, [`((${left.join(') OR (')}))`], served)),
  ].filter((queue) => !served.includes(queue) && (isShared(queue) || own.includes(queue)));
  // Most of what this worker would take from such a queue is not its own.
  const foreign = known.filter((roster) => found.includes(roster.taskQueue) && !roster.jobs.every(isOurs));
  const taken = (await servedAmong(temporal, foreign)).map(({ taskQueue }) => taskQueue);
  return [...new Set(found)].filter((queue) => !taken.includes(queue));
}

/**
 * A workflow stays on the queue that it began on, so a worker also serves those that its jobs have left. It keeps looking,
 * since clients and workers of an earlier deploy can still start runs there.
 */
export async function followMoves(
  temporal: Client,
  jobs: JobHandle[],
  serve: (taskQueue: string) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const served = rostersOf(jobs).map(({ taskQueue }) => taskQueue);
  async function look(): Promise<string[]> {
    const known = await readRosters(temporal);
    // No job has ever shared a queue here, so none has moved.
    if (known.length === 0 && sharedBy(jobs).length === 0) return [];
    // Someone may have terminated the workflow that holds them.
    await addRosters(temporal, sharedBy(jobs), known);
    return formerQueues(temporal, jobs, known, served);
  }
  for (let looks = 1; !signal.aborted; looks++) {
    try {
      for (const taskQueue of await untilAborted(temporal, signal, look)) {
        if (signal.aborted) return;
        await serve(taskQueue);
        served.push(taskQueue);
      }
    } catch (error) {
      if (signal.aborted || lacksIndex(error)) return;
      Runtime.instance().logger.warn('Could not look for runs on former queues.', { cause: messageOf(error) });
    }
    const againMs = looks <= AT_FIRST.looks ? AT_FIRST.againMs : LOOK_AGAIN_MS;
    await sleep(againMs, undefined, { signal, ref: false }).catch(() => {});
  }
}
