import { normalise } from '../../workflows/core/people.js';
import type { Countersign } from '../types.js';
import { isFault } from './fault.js';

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
