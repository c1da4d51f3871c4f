import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';
import { type Listed, literal } from '../temporal/search.js';
import type { Page, Paging } from '../types.js';
import { jobOf } from './lists.js';

const JOB = ATTRIBUTES.job.name;

export type Search = (conditions: (string | false | undefined)[], paging: Paging) => Promise<Page<Listed>>;

/** Every job that has a run. The index has no DISTINCT, so this asks for runs of other jobs until there are none. */
export function createJobNames(search: Search): () => Promise<string[]> {
  const known = new Set<string>();
  return async () => {
    for (let more = true; more; ) {
      const others = known.size > 0 && `${JOB} NOT IN (${[...known].map(literal).join(', ')})`;
      const { items, nextPageToken } = await search([`${JOB} IS NOT NULL`, others], { pageSize: 200 });
      for (const run of items) known.add(jobOf(run));
      more = nextPageToken !== undefined;
    }
    return [...known];
  };
}
