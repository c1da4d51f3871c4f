import { stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { isJob, type Job } from '../../activities/definitions/job.js';
import { messageOf } from '../../activities/secrets.js';
import { importProjectFile } from '../../client/import-project-file.js';
import { CountersignError } from '../../workflows/core/values/error.js';

const require = createRequire(import.meta.url);

/** A job file works where nothing is installed: what it cannot find by itself, it gets from this package. */
function lentModules(file: string): Record<string, string> {
  const { exports } = require('countersign/package.json') as { exports: Record<string, string> };
  const root = dirname(require.resolve('countersign/package.json'));
  const own = Object.entries(exports).map(([path, target]): [string, string] => [
    `countersign${path.slice(1)}`,
    resolve(root, target),
  ]);
  const isMissing = ([name]: [string, string]): boolean => {
    try {
      return !createRequire(file).resolve(name);
    } catch {
      return true;
    }
  };
  const zod: [string, string] = ['zod', dirname(require.resolve('zod/package.json'))];
  return Object.fromEntries([...own, zod].filter(isMissing));
}

/** Loads a TypeScript or JavaScript file, and returns the jobs that it exports. */
export async function loadJobs(file: string): Promise<Job[]> {
  const path = resolve(file);
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) throw new CountersignError('not_found', `There is no job file at ${file}.`);
  const exported = await importProjectFile<Record<string, unknown>>(path, {
    alias: lentModules(path),
    interopDefault: false,
  }).catch((cause: unknown) => {
    const message = messageOf(cause).split('\nRequire stack:')[0];
    throw new CountersignError('invalid_definition', `${file} did not load. ${message}`, { cause });
  });
  const jobs = [...new Set(Object.values(exported).flat().filter(isJob))];
  if (jobs.length > 0) return jobs;
  throw new CountersignError('invalid_definition', `${file} exports no job. Write: export const name = job({ … }).`);
}
