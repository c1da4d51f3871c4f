import { lookup } from 'node:dns/promises';
import { isIPv6 } from 'node:net';
import { readPublicKeys, textOfKey } from '../../../client/signing/keys.js';
import { shortIdOf } from '../../../client/signing/worker-identity.js';
import type { Countersign } from '../../../client/types.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { freePort } from '../../ports.js';
import { loadJobs } from '../../serving/load-jobs.js';
import { rostersOf } from '../../serving/shared-queues.js';
import { startWorker } from '../../serving/start-worker.js';
import { serveHealth } from '../../telemetry/health.js';
import { installRuntime } from '../../telemetry/runtime.js';
import { outliveStrayErrors } from '../../telemetry/stray-errors.js';
import { gaugeWaiting } from '../../telemetry/waiting-gauge.js';
import type { ServerOptions } from '../options.js';
import { stopRequested } from '../stop-signal.js';

export interface ServeOptions extends ServerOptions {
  slots?: number;
  publicKey?: string[];
  host: string;
  healthPort?: number;
  metricsPort?: number;
}

const PROBE_MS = 2000;

const hostAndPort = (host: string, port: number): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** Temporal's exporter takes no host name, and does not tell which port it got. */
async function metricsAddressOn(host: string, port: number): Promise<string> {
  const free = await freePort(port, 'metrics', host);
  return hostAndPort((await lookup(host)).address, free);
}

async function probe({ temporal }: Countersign): Promise<void> {
  const { namespace } = temporal.options;
  await temporal
    .withDeadline(Date.now() + PROBE_MS, () => temporal.workflowService.describeNamespace({ namespace }))
    .catch((cause: unknown) => {
      throw new CountersignError('unreachable', 'Temporal does not answer', { cause });
    });
}

/** The `worker` command. */
export async function serveJobs(files: string[], options: ServeOptions): Promise<void> {
  const { address, namespace, slots, host, healthPort, metricsPort } = options;
  const keys = readPublicKeys('--public-key', options.publicKey);
  const publicKeys = keys.map(textOfKey);
  const jobs = (await Promise.all(files.map((file) => loadJobs(file)))).flat();
  const names = [...new Set(jobs.map(({ name }) => name))];
  const metrics = metricsPort === undefined ? undefined : await metricsAddressOn(host, metricsPort);
  const log = installRuntime({ level: 'info', metricsAddress: metrics, shutdownSignals: [] });
  outliveStrayErrors(log);

  let ready = (): Promise<void> => Promise.reject(new Error('starting'));
  const health = healthPort === undefined ? undefined : await serveHealth(host, healthPort, () => ready());
  // From before the first poll, so that no signal can cut an action short.
  const stopping = stopRequested();
  try {
    const worker = await startWorker({ jobs, address, namespace, slots, publicKeys });
    const stopGauge = metrics ? gaugeWaiting(worker.client, rostersOf(jobs), log) : undefined;
    ready = () => probe(worker.client);
    const places = { health: health && hostAndPort(host, health.port), metrics };
    log.info({ jobs: names, keys: keys.map(shortIdOf), ...places }, `Serving ${names.join(', ')}`);

    await Promise.race([stopping, worker.stopped]).finally(stopGauge);
    ready = () => Promise.reject(new Error('stopping'));
    log.info('Stopping once the work under way is done. Signal again not to wait');
    await worker.stop();
    log.info('Stopped');
  } finally {
    health?.close();
  }
}
