import type { Countersign } from '../../client/types.js';
import { normalise } from '../../workflows/core/values/people.js';
import { isFault } from './fault.js';
import { plain, tell } from './output/terminal.js';

/** A request's id is only letters and digits. A workflow of your own can have an id like that too. */
export const mayBeRequestId = (id: string): boolean => /^[a-z0-9]+$/.test(normalise(id));

/** The run that an id names, whether it is the run's own id or that of one of its requests. */
export async function findRun(client: Countersign, id: string): Promise<string> {
  if (!mayBeRequestId(id)) return id;
  return client.runOf(normalise(id)).catch((error: unknown) => {
    if (isFault(error, 'not_found')) return id;
    throw error;
  });
}

/** An empty list for a mistyped job would read as "all clear". */
export async function noteIfUnknown(client: Countersign, job: string | undefined): Promise<void> {
  if (job === undefined || (await client.runs({ job, pageSize: 1 })).items.length > 0) return;
  tell(`No job named "${plain(job)}" has had a run. Check its spelling and letter case.`);
}
