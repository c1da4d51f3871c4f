import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type InboxSettings, readSettings } from '../../../client/inbox/settings.js';
import { announceDevKey } from '../../../client/signing/dev-key.js';
import { keptKey } from '../../../client/signing/key-files.js';
import { publishWebUi } from '../../../client/temporal/web-ui.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { startServer } from '../../dev-server/start-server.js';
import { freePort, LOOPBACK } from '../../ports.js';
import { loadJobs } from '../../serving/load-jobs.js';
import { outliveStrayErrors } from '../../telemetry/stray-errors.js';
import { plainJson, print, tell } from '../output/terminal.js';
import { senderName } from '../sender.js';
import { stopRequested } from '../stop-signal.js';
import { devToken, secretFileOf } from './dev-token.js';
import { welcome } from './dev-welcome.js';
import { ENV_FILE, loadEnvFile } from './env-file.js';

export interface DevOptions {
  port: number;
  uiPort: number;
  inboxPort?: number;
  as?: string[];
  data: string;
  json?: boolean;
}

/** The port is settled before the job files load, so that their notices can link to the inbox. */
async function planInbox({ inboxPort, as }: DevOptions): Promise<InboxSettings> {
  const people = as ?? (process.env.COUNTERSIGN_OIDC_ISSUER?.trim() ? undefined : [senderName(undefined)]);
  // A key that is meant for production must not sign for whoever has a link from here.
  const settings = readSettings(
    { ...process.env, COUNTERSIGN_SIGNING_KEY: undefined },
    { host: LOOPBACK, port: inboxPort, as: people },
  );
  const port = await freePort(settings.port, 'the inbox');
  process.env.COUNTERSIGN_INBOX_URL = settings.url?.origin ?? `http://${LOOPBACK}:${port}`;
  return { ...settings, port };
}

/** Kept with the database, so that a restart after each change to a job signs nobody out. */
function keptSecret(data: string): string {
  const file = secretFileOf(data);
  const secret = (existsSync(file) && readFileSync(file, 'utf8')) || randomBytes(32).toString('base64');
  writeFileSync(file, secret, { mode: 0o600 });
  return secret;
}

const serverFault = (data: string, what: string): CountersignError =>
  new CountersignError('unreachable', `Temporal's server ${what}. See ${join(data, 'temporal', 'server.log')}.`);

export async function dev(files: string[], options: DevOptions): Promise<void> {
  const { port, uiPort, data, json } = options;
  const shell = { ...process.env };
  const envFile = loadEnvFile() ? ENV_FILE : undefined;
  const settings = await planInbox(options);
  const jobs = (await Promise.all(files.map((file) => loadJobs(file)))).flat();
  const [server, { NativeConnection }, { installRuntime }, { startWorker }, { connect }, { startInbox }] =
    await Promise.all([
      startServer({ directory: data, port, uiPort }),
      import('@temporalio/worker'),
      import('../../telemetry/runtime.js'),
      import('../../serving/start-worker.js'),
      import('../../../client/connect.js'),
      import('../../../client/inbox/start-inbox.js'),
    ]);

  const stops: (() => Promise<void>)[] = [server.stop];
  try {
    const stopping = stopRequested();
    const log = installRuntime({ shutdownSignals: [] });
    outliveStrayErrors(log);
    // A connection of our own, since the environment may hold the key and certificates of another server.
    const connection = await NativeConnection.connect({ address: server.address }).catch((cause: Error) => {
      throw serverFault(data, `does not answer (${cause.message})`);
    });
    stops.push(() => connection.close());
    const where = { connection, namespace: 'default' };
    const worker =
      jobs.length > 0 ? await startWorker({ jobs, ...where, address: server.address, publicKeys: [] }) : undefined;
    const client = worker?.client ?? (await connect(where));
    if (worker) stops.push(worker.stop);
    // Gateways count only what this inbox signs, while the jobs above take plain signals.
    const signingKey = keptKey('The data folder', join(data, 'temporal', 'inbox.key'));
    try {
      stops.push(announceDevKey(server.address, signingKey));
    } catch (error) {
      log.warn(`A gateway will need --public-key or --trust-signals. ${(error as Error).message}`);
    }
    const secret = settings.secret ?? keptSecret(data);
    const inbox = await startInbox({
      client,
      settings: { ...settings, secret, signingKey },
      report: (error) => log.error({ error }, 'The inbox failed to serve a request'),
    });
    stops.push(inbox.stop);
    if (server.uiUrl) await publishWebUi(client, server.uiUrl);

    const { address, uiUrl: webUi } = server;
    const names = jobs.map(({ name }) => name);
    const token = worker && (await devToken(client.temporal, secret, data, names));
    const places = { address, webUi, inbox: inbox.url, links: inbox.links, data, jobs: names, token };
    print(...(json ? [plainJson(places)] : welcome({ ...places, envFile }, shell)));

    const died = await Promise.race([stopping, server.exited, ...(worker ? [worker.stopped] : [])]);
    if (died) {
      // A worker cannot stop in good order without its server.
      stops.length = 0;
      throw serverFault(data, `ended (${died.signal ?? died.code})`);
    }
    tell('', 'Stopping. Press Ctrl-C again not to wait for work under way.');
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}
