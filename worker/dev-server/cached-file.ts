import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

/**
 * A file in the user's cache folder, made on first use. `make` works in a folder of its own and its result is
 * renamed into place, so processes that race each see a whole file.
 */
export async function cachedFile(name: string, make: (scratch: string) => Promise<string>): Promise<string> {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'countersign');
  const file = join(folder, name);
  if (existsSync(file)) return file;
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(join(folder, 'partial-'));
  try {
    await rename(await make(scratch), file);
    return file;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
