import { type Client, Connection } from '@temporalio/client';
import type { Services } from '../../activities/action/services.js';
import { type Definition, Registry } from '../../activities/definitions/registry.js';
import { type Activities, createActivities } from '../../activities/index.js';
import { cachedRouter } from '../../activities/routing/cached-router.js';
import type { Router } from '../../activities/routing/router.js';
import type { StallWatch } from '../../activities/stalls/watch.js';
import { readPublicKeys } from '../../client/signing/keys.js';
import { delivered, serverAt, watchStalls } from './deliver.js';
import { ensureSearchAttributes } from './search-attributes.js';
import { servicesOn } from './services.js';

export interface AttachOptions {
  /** The jobs and tasks that your workflows name. */
  definitions: Definition[];
  /** Your Temporal client, with the same namespace and data converter as your worker. */
  client: Client;
  /** Your worker's task queue, where the strategy memory then runs too. */
  taskQueue: string;
  /** As for `startWorker`, since these activities can carry out a job's action. The default is `COUNTERSIGN_PUBLIC_KEYS`. */
  publicKeys?: string[];
}

export interface Attachment {
  /** Add these to your worker's activities. */
  activities: Activities;
  /** Call it once your worker has stopped. It sends the last outcomes, and closes the agents' connections. */
  close(): Promise<void>;
}

export function serve(
  client: Client,
  registry: Registry,
  router: Router,
  services: Services,
  watch?: StallWatch,
): Attachment {
  return {
    activities: delivered(createActivities(registry, router, services), client, watch),
    async close() {
      await Promise.all([router.close(), registry.close(), services.close()]);
    },
  };
}

/** What a worker of your own needs, so that its workflows can use the building blocks. */
export async function attach(options: AttachOptions): Promise<Attachment> {
  const keys = readPublicKeys('publicKeys', options.publicKeys);
  await ensureSearchAttributes(options.client.connection, options.client.options.namespace);
  const { connection } = options.client;
  const watch = connection instanceof Connection ? watchStalls(await serverAt(connection.options.address)) : undefined;
  const { client, definitions, taskQueue } = options;
  const registry = new Registry(definitions);
  const { activities, close } = serve(
    client,
    registry,
    cachedRouter(client, taskQueue),
    servicesOn(client, keys),
    watch,
  );
  return { activities, close: () => close().finally(() => watch?.close()) };
}
