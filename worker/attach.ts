import type { Client } from '@temporalio/client';
import { type Activities, createActivities } from '../activities/index.js';
import { cachedStrategy } from '../activities/memory/cached-strategy.js';
import { type Definition, Registry } from '../activities/registry.js';
import { ensureSearchAttributes } from './search-attributes.js';

export interface AttachOptions {
  /** The jobs and tasks that your workflows name. */
  definitions: Definition[];
  /** Your Temporal client, with the same namespace and data converter as your worker. */
  client: Client;
  /** Your worker's task queue, where the strategy memory then runs too. */
  taskQueue: string;
}

export interface Attachment {
  /** Add these to your worker's activities. */
  activities: Activities;
  /** Call it once your worker has stopped. It sends the last outcomes, and closes the agents' connections. */
  close(): Promise<void>;
}

export function serve({ definitions, client, taskQueue }: AttachOptions): Attachment {
  const registry = new Registry(definitions);
  const strategy = cachedStrategy(client, taskQueue);
  return {
    activities: createActivities(registry, strategy),
    async close() {
      await Promise.all([strategy.close(), registry.close()]);
    },
  };
}

/** What a worker of your own needs, so that its workflows can use the building blocks. */
export async function attach(options: AttachOptions): Promise<Attachment> {
  await ensureSearchAttributes(options.client.connection, options.client.options.namespace);
  const { activities, close } = serve(options);
  return { activities, close };
}
