import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CountersignError } from '../../workflows/core/values/error.js';
import { freePort, LOOPBACK } from '../ports.js';

/** A server that listens on `port`, or a process that has until `startsBy` to start or close one. */
type Holder = { pid: number; port: number } | { pid: number; startsBy: number };

export interface Claim {
  handTo(server: { pid: number; port: number }): Promise<void>;
  /** Keeps others out while the server is gone, for work on its files. */
  takeBack(): Promise<void>;
  release(): Promise<void>;
}

const START_ALLOWANCE_MS = 150_000;

/**
 * Two servers on one database take its shard from each other. Each writes its own claim before it reads the others,
 * so a race can refuse both but never admit both, and a crash leaves nothing to clean up by hand.
 */
export async function claimDirectory(directory: string): Promise<Claim> {
  const name = `${randomUUID()}.claim`;
  const file = join(directory, name);
  const write = async (holder: Holder): Promise<void> => {
    await writeFile(`${file}.new`, JSON.stringify(holder));
    await rename(`${file}.new`, file);
  };
  const release = (): Promise<void> => rm(file, { force: true });
  const take = (): Promise<void> => write({ pid: process.pid, startsBy: Date.now() + START_ALLOWANCE_MS });
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await take();
  } catch (cause) {
    throw new CountersignError('invalid_option', `Cannot keep data in ${directory}: ${(cause as Error).message}`, {
      cause,
    });
  }

  for (const other of (await readdir(directory)).filter((entry) => entry.endsWith('.claim') && entry !== name)) {
    const holder: Holder | undefined = await readFile(join(directory, other), 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    if (holder && (await holds(holder))) {
      await release();
      const where = 'port' in holder ? `at ${LOOPBACK}:${holder.port}` : 'that is starting or stopping';
      throw new CountersignError(
        'port_in_use',
        `${directory} is in use by a server ${where} (process ${holder.pid}). Use that server, stop it, or choose another directory.`,
      );
    }
    await rm(join(directory, other), { force: true });
  }
  return { handTo: write, takeBack: take, release };
}

/** A process id alone proves little, since ids are used again. */
async function holds(holder: Holder): Promise<boolean> {
  try {
    process.kill(holder.pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return false;
  }
  if ('startsBy' in holder) return Date.now() < holder.startsBy;
  return freePort(holder.port, 'Temporal').then(
    () => false,
    () => true,
  );
}
