import type { Client } from '@temporalio/client';

/** A poll lasts a minute, so a worker that has not begun one for longer than this is gone. */
export const POLLER_SILENCE_MS = 75_000;

/** The identities of a queue's workers. */
export async function pollersOf({ workflowService, options }: Client, name: string): Promise<string[]> {
  const request = { namespace: options.namespace, taskQueue: { name }, taskQueueType: 1 };
  return (await workflowService.describeTaskQueue(request)).pollers
    .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds ?? 0) * 1000 < POLLER_SILENCE_MS)
    .map(({ identity }) => identity ?? '');
}
