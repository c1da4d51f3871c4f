/** Temporal's servers are too large to ship. Each is fetched on first use, and then kept in the user's cache folder. */

import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { CountersignError } from '../../workflows/core/values/error.js';

export const EXECUTABLE_SUFFIX = process.platform === 'win32' ? '.exe' : '';
/** Behind a firewall that drops packets, a package manager would never give the next supplier its turn. */
export const FETCH_TIMEOUT_MS = 300_000;

/** One way to get a program. */
export interface Supplier {
  name: string;
  /** The programs that it needs on PATH. */
  needs: string[];
  /** The name of its result in the cache, with the version. */
  entry: string;
  /** Works in an empty folder, and returns the path of the file or folder to keep. */
  fetch(scratch: string): Promise<string>;
}

export interface Program {
  name: string;
  /** In the order in which to try them. */
  suppliers: Supplier[];
  /** What to install if none of them works. */
  advice: string;
}

/** Renamed into place, so that processes that race each see a whole program. */
async function fetchInto(cache: string, { entry, fetch }: Supplier): Promise<string> {
  const path = join(cache, entry);
  await mkdir(cache, { recursive: true });
  const scratch = await mkdtemp(join(cache, 'partial-'));
  try {
    await rename(await fetch(scratch), path);
  } catch (error) {
    // Another process was first.
    if (!existsSync(path)) throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
  return path;
}

/** What a program printed says more than the command line that Node.js puts in the message. */
function reasonOf({ message, stdout = '', stderr = '' }: Error & { stdout?: string; stderr?: string }): string {
  return (`${stdout}\n${stderr}`.trim() || message).replace(/\s+/g, ' ').slice(0, 300);
}

/** The path of what a supplier fetched earlier, or else of what the first that works fetches now. */
export async function cachedProgram({ name, suppliers, advice }: Program): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'countersign');
  const usable = suppliers.filter(({ needs }) => needs.every((tool) => which.sync(tool, { nothrow: true })));
  const kept = usable.map(({ entry }) => join(cache, entry)).find(existsSync);
  if (kept) return kept;

  const failures: string[] = [];
  for (const supplier of usable) {
    process.stderr.write(`Fetching ${name} once, with ${supplier.name}.\n`);
    try {
      return await fetchInto(cache, supplier);
    } catch (error) {
      failures.push(`With ${supplier.name}: ${reasonOf(error as Error)}`);
    }
  }
  throw new CountersignError('not_set_up', [`${name} could not be fetched. ${advice}`, ...failures].join('\n'));
}
