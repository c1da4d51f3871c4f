import { setTimeout as delay } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { jobOfWorkflow, STEERED, taskQueueOf } from '../../workflows/core/protocol/names.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import { type CachedStrategy, cachedRouter, IDLE_INTERVAL_MS } from './cached-router.js';
import { remoteMemory } from './remote-memory.js';
import type { Router } from './router.js';

const STEERING_INTERVAL_MS = 1000;

/**
 * Hands each call to the router of the job whose activity makes it. Idle routers together ask Temporal for news no more
 * often than one would. Only steering cannot wait that long, so they watch one sign of it for all.
 */
export function jobRouters(client: Client, jobs: JobHandle[]): Router {
  const queues = new Map(jobs.map(({ name, queue }) => [name, queue]));
  const routers = new Map<string, CachedStrategy>();
  const idleMs = IDLE_INTERVAL_MS * jobs.length;
  const closing = new AbortController();

  function routerOf(job: string): Router {
    const router =
      routers.get(job) ??
      cachedRouter(client, taskQueueOf(job), { taskQueue: taskQueueOf(job, queues.get(job)), idleMs });
    routers.set(job, router);
    return router;
  }

  function current(): Router {
    const { taskQueue, workflowExecution } = Context.current().info;
    return routerOf(jobOfWorkflow({ taskQueue, workflowId: workflowExecution?.workflowId ?? '' }));
  }

  async function watchSteering(): Promise<void> {
    const sign = remoteMemory(client, STEERED, closing.signal);
    for (let seen = ''; !closing.signal.aborted; await delay(STEERING_INTERVAL_MS, undefined, { ref: false })) {
      const version = await sign.version().catch(() => seen);
      if (version !== seen) for (const router of routers.values()) router.readSoon();
      seen = version;
    }
  }

  // A shared queue can have hundreds of jobs, so their memories are read when they are first needed.
  for (const { name, queue } of jobs) if (queue === undefined) routerOf(name);
  if (jobs.length > 1) void watchSteering();
  return {
    ready: () => current().ready(),
    choose: (question) => current().choose(question),
    report: (outcome) => current().report(outcome),
    expectedMs: (task) => current().expectedMs(task),
    async close() {
      closing.abort();
      await Promise.all([...routers.values()].map((router) => router.close()));
    },
  };
}
