import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { CountersignError } from '../../workflows/core/values/error.js';
import { freePort, LOOPBACK } from '../ports.js';
import { claimDirectory } from './claim-directory.js';
import { DATABASE_FILE, launch, type ServerExit, type ServerProcess } from './launch.js';
import { resolveTemporal } from './resolve-temporal.js';

export interface ServerOptions {
  /** Holds the database, which outlives the server. The default is `.countersign`. */
  directory?: string;
  /** The default is 7233, and 0 takes any free port. */
  port?: number;
  /** The port of Temporal's Web UI. The default is 8233, 0 takes any free port, and `false` leaves the UI out. */
  uiPort?: number | false;
}

export interface EmbeddedServer {
  address: string;
  uiUrl?: string;
  pid: number;
  /** Stop your workers first. */
  stop(): Promise<void>;
  /** Resolves when the server is gone, whether it was stopped or died. */
  exited: Promise<ServerExit>;
}

/** Starts Temporal's dev server on loopback. It ends with this process at the latest. */
export async function startServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  const { port: wantedPort = 7233, uiPort: wantedUiPort = 8233 } = options;
  if (wantedPort !== 0 && wantedPort === wantedUiPort) {
    throw new CountersignError('invalid_option', `Temporal and its Web UI cannot share port ${wantedPort}.`);
  }
  const directory = resolve(options.directory ?? '.countersign');
  const program = await resolveTemporal();
  const claim = await claimDirectory(directory);
  try {
    const database = join(directory, 'temporal');
    const start = async (): Promise<ServerProcess & { port: number; uiPort?: number }> => {
      if (!existsSync(database)) await createDatabase(program, database);
      const port = await freePort(wantedPort, 'Temporal');
      const uiPort = wantedUiPort === false ? undefined : await freePort(wantedUiPort, "Temporal's Web UI");
      return { ...(await launch(program, database, port, uiPort)), port, uiPort };
    };
    // The server picks five more ports and reserves none, so now and then one is taken before it listens there.
    const { port, uiPort, ...server } = await start().catch(start);
    await claim.handTo({ pid: server.pid, port });
    const exited = server.exited.finally(claim.release);
    return {
      address: `${LOOPBACK}:${port}`,
      uiUrl: uiPort ? `http://${LOOPBACK}:${uiPort}` : undefined,
      pid: server.pid,
      exited,
      async stop(): Promise<void> {
        await Promise.all([server.kill(), exited]);
      },
    };
  } catch (error) {
    await claim.release();
    throw error;
  }
}

/**
 * A server of its own makes the database, which then moves into place. So an interrupted first start leaves no half
 * schema, and no run can close while a server still has the stock retention of one day in its cache.
 */
async function createDatabase(program: string, database: string): Promise<void> {
  const partial = `${database}.partial`;
  await rm(partial, { recursive: true, force: true });
  await mkdir(partial, { mode: 0o700 });
  await writeFile(join(partial, '.gitignore'), '*\n');
  const port = await freePort(0, 'Temporal');
  // Only a first start needs these before the server runs.
  const [server, { Connection }, { msToTs }, { trimIndexes }] = await Promise.all([
    launch(program, partial, port),
    import('@temporalio/client'),
    import('@temporalio/common'),
    import('./trim-indexes.js'),
  ]);
  const connection = Connection.lazy({ address: `${LOOPBACK}:${port}` });
  const { config } = await connection.workflowService
    .updateNamespace({ namespace: 'default', config: { workflowExecutionRetentionTtl: msToTs('3653 days') } })
    .finally(async () => {
      await connection.close();
      await server.kill();
    });
  trimIndexes(join(partial, DATABASE_FILE), config?.customSearchAttributeAliases ?? {});
  await rename(partial, database);
}
