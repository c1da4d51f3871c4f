import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { jobOfWorkflow, taskQueueOf } from '../../workflows/core/protocol/names.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import { cachedRouter } from './cached-router.js';
import type { Router } from './router.js';

const UNUSED_MS = 5 * 60_000;

/**
 * Hands each call to the router of the job whose activity makes it. A router asks Temporal for news every two seconds,
 * so on a shared queue, which can have hundreds of jobs, only those that are in use have one.
 */
export function jobRouters(client: Client, jobs: JobHandle[]): Router {
  const queues = new Map(jobs.map(({ name, queue }) => [name, queue]));
  const routers = new Map<string, { router: Router; unused?: NodeJS.Timeout }>();

  function routerOf(job: string): Router {
    const queue = queues.get(job);
    const kept = routers.get(job) ?? {
      router: cachedRouter(client, taskQueueOf(job), taskQueueOf(job, queue)),
      unused: queue === undefined ? undefined : setTimeout(drop, UNUSED_MS, job).unref(),
    };
    routers.set(job, kept);
    kept.unused?.refresh();
    return kept.router;
  }

  async function drop(job: string): Promise<void> {
    const kept = routers.get(job);
    routers.delete(job);
    clearTimeout(kept?.unused);
    await kept?.router.close();
  }

  function current(): Router {
    const { taskQueue, workflowExecution } = Context.current().info;
    return routerOf(jobOfWorkflow({ taskQueue, workflowId: workflowExecution?.workflowId ?? '' }));
  }

  for (const { name, queue } of jobs) if (queue === undefined) routerOf(name);
  return {
    ready: () => current().ready(),
    choose: (question) => current().choose(question),
    report: (outcome) => current().report(outcome),
    expectedMs: (task) => current().expectedMs(task),
    close: async () => void (await Promise.all([...routers.keys()].map(drop))),
  };
}
