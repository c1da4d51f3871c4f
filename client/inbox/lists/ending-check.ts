import { LRUCache } from 'lru-cache';
import { ATTRIBUTES } from '../../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../../workflows/core/protocol/record.js';
import { FULLY_LISTED, involvedIn } from '../../../workflows/core/record/listing.js';
import { normalise } from '../../../workflows/core/values/people.js';
import type { Listed } from '../../temporal/search.js';
import type { Countersign } from '../../types.js';
import { asRefused } from '../refused.js';
import type { ListFilter } from './query.js';

const isTold = ({ completed, searchAttributes }: Listed): boolean =>
  completed && [searchAttributes[ATTRIBUTES.people.name]].flat().includes(FULLY_LISTED);

/**
 * Whether a run that the index has found has the filter's status and person. Where the index could not tell, the run's
 * result does, and is read once. One that no worker can read is not ruled out.
 */
export function createEndingCheck(client: Countersign): (run: Listed, filter: ListFilter) => Promise<boolean> {
  const untold = new LRUCache<string, Pick<RunRecord, 'status'> & { involved: string[] }, Listed>({
    max: 50_000,
    async fetchMethod(executionId, _stale, { context: run }) {
      const record = await client.get(run.workflowId, { executionId });
      return { status: record.status, involved: involvedIn(record) };
    },
  });

  return async (run, { status, person }) => {
    if (!(status || person) || isTold(run)) return true;
    try {
      const told = await untold.forceFetch(run.runId, { context: run });
      // A person can still settle a run that was terminated in mid-action.
      if (told.status === 'action_unknown') untold.delete(run.runId);
      return (!status || told.status === status) && (!person || told.involved.includes(normalise(person)));
    } catch (error) {
      const { code } = asRefused(error);
      if (code !== 'no_worker' && code !== 'not_found') throw error;
      return code === 'no_worker';
    }
  };
}
