import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { CountersignError } from '../../workflows/core/values/error.js';
import { freePort, LOOPBACK } from '../ports.js';
import { type Claim, claimDirectory } from './claim-directory.js';
import { closeDatabase, DATABASE_FILE, hasDatabase, removeLog } from './database-file.js';
import { launch, type ServerExit, type ServerProcess } from './launch.js';
import { resolveTemporal } from './resolve-temporal.js';
import { ensureRetention } from './retention.js';
import { trimIndexes } from './trim-indexes.js';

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
  /** Stop your workers first. Afterwards `temporal.db` holds everything, and can be copied. */
  stop(): Promise<void>;
  /** Resolves when the server is gone, whether it was stopped or died. */
  exited: Promise<ServerExit>;
}

type Serving = ServerProcess & { port: number; uiPort?: number };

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
    const folder = join(directory, 'temporal');
    const start = async (): Promise<Serving> => {
      if (!hasDatabase(folder)) await createDatabase(program, folder);
      const port = await freePort(wantedPort, 'Temporal');
      const uiPort = wantedUiPort === false ? undefined : await freePort(wantedUiPort, "Temporal's Web UI");
      const launchThere = (): Promise<ServerProcess> => launch(program, folder, port, uiPort);
      const server = await launchThere();
      const { raised } = await ensureRetention(port).catch(async (error: unknown) => {
        await server.kill();
        throw error;
      });
      return { ...(raised ? await server.kill().then(launchThere) : server), port, uiPort };
    };
    // The server picks five more ports and reserves none, so now and then one is taken before it listens there.
    const server = await start().catch(start);
    await claim.handTo({ pid: server.pid, port: server.port });
    return embed(server, folder, claim);
  } catch (error) {
    await claim.release();
    throw error;
  }
}

function embed({ port, uiPort, pid, ...server }: Serving, folder: string, claim: Claim): EmbeddedServer {
  let stopping: Promise<void> | undefined;
  const shutDown = async (): Promise<void> => {
    try {
      // A folder that can no longer be written must not keep the server alive.
      await claim.takeBack().catch(() => {});
      await server.kill();
      closeDatabase(folder);
    } finally {
      await claim.release();
    }
  };
  const exited = server.exited.finally(async () => {
    // Once a server has died, the folder may be another's.
    stopping ??= claim.release();
    await stopping.catch(() => {});
  });
  return {
    address: `${LOOPBACK}:${port}`,
    uiUrl: uiPort ? `http://${LOOPBACK}:${uiPort}` : undefined,
    pid,
    exited,
    stop: () => (stopping ??= shutDown()),
  };
}

/** A server of its own makes the database, which then moves into place. So an interruption leaves no half schema. */
async function createDatabase(program: string, folder: string): Promise<void> {
  const partial = `${folder}.partial`;
  await rm(partial, { recursive: true, force: true });
  for (const each of [folder, partial]) {
    await mkdir(each, { recursive: true, mode: 0o700 });
    await writeFile(join(each, '.gitignore'), '*\n');
  }
  const port = await freePort(0, 'Temporal');
  const server = await launch(program, partial, port);
  const { attributeNames } = await ensureRetention(port).finally(server.kill);
  closeDatabase(partial, (database) => trimIndexes(database, attributeNames));
  removeLog(folder);
  await rename(join(partial, DATABASE_FILE), join(folder, DATABASE_FILE));
  await rm(partial, { recursive: true });
}
