/** What a signed-in person may learn of a run. */

import { LRUCache } from 'lru-cache';
import { mayRead } from '../../workflows/core/approval/judge.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { isAmong } from '../../workflows/core/values/people.js';
import { listedRequests } from '../runs/interrupted.js';
import type { Countersign, RunSummary } from '../types.js';
import type { DecidedRun, Me } from './api-types.js';
import { asRefused, Refused } from './refused.js';

/** A run that someone may not read looks like one that is not there. */
export async function readRun(client: Countersign, runId: string, me: Me): Promise<RunRecord> {
  const record = await client.get(runId).catch((error: unknown) => {
    const { code } = asRefused(error);
    if (code === 'no_worker') throw new Refused(code, 'No worker answers for this run. It goes on once one is back.');
    if (code !== 'not_found') throw error;
  });
  if (record && (me.auditor || mayRead(record, me))) return record;
  throw new Refused('not_found', 'There is no such run, or it is not yours to see.');
}

/** A verdict tells of the run, so only its readers may answer. The memo names most of them, and needs no worker. */
export async function requireReader(client: Countersign, runId: string, me: Me): Promise<void> {
  const listed = await client.temporal.workflow
    .getHandle(runId)
    .describe()
    .then(listedRequests, () => []);
  if (listed.some(({ approvers, requester }) => isAmong(me, approvers) || requester === me.name)) return;
  await readRun(client, runId, me);
}

/** How finished runs ended. One whose record cannot be read keeps its row, with no status. */
export function createEndings(client: Countersign): (run: RunSummary) => Promise<DecidedRun> {
  const endings = new LRUCache<string, DecidedRun, RunSummary>({
    max: 1000,
    // A person can still settle a run that was terminated in mid-action.
    ttl: 60_000,
    async fetchMethod(_key, _stale, { context: run }) {
      const { status, reason, requests, startedAt } = await client.get(run.runId);
      // A team's own workflow may reuse an id, which then leads to a later run that this person may not read.
      if (run.endedAt && startedAt > run.endedAt)
        return { ...run, reason: 'It was started again later.', decidedBy: [] };
      // The question about an unknown outcome is the same for every run.
      const last = requests.findLast(({ kind }) => kind !== 'outcome');
      return { ...run, status, reason, question: last?.question, decidedBy: last?.decidedBy ?? [] };
    },
  });
  return (run) =>
    endings.forceFetch(`${run.startedAt} ${run.runId}`, { context: run }).catch((error: unknown) => {
      if (!['no_worker', 'not_found'].includes(asRefused(error).code)) throw error;
      return { ...run, reason: 'Its record cannot be read just now.', decidedBy: [] };
    });
}
