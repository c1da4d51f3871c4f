import { LRUCache } from 'lru-cache';
import { isJobRun, isPartyTo } from '../../../workflows/core/approval/access.js';
import { followsAction } from '../../../workflows/core/approval/request.js';
import type { RequestRecord, RunRecord } from '../../../workflows/core/protocol/record.js';
import { lapseOf, settlersOf } from '../../../workflows/core/record/hindsight.js';
import type { Countersign, RunSummary } from '../../types.js';
import type { DecidedRun, Me } from '../api-types.js';
import { asRefused } from '../refused.js';

interface Ending extends Pick<RunRecord, 'key' | 'status' | 'reason'> {
  requests: Pick<RequestRecord, 'question' | 'decidedBy' | 'approvers' | 'requester'>[];
  settledBy: string[];
}

/** How finished runs ended. One whose record cannot be read keeps its row, with no status. */
export function createEndings(client: Countersign): (run: RunSummary, me: Me) => Promise<DecidedRun> {
  const endings = new LRUCache<string, Ending, RunSummary>({
    max: 1000,
    // A person can still settle a run that was terminated in mid-action.
    ttl: 60_000,
    async fetchMethod(_key, _stale, { context: run }) {
      const record = await client.get(run.runId, run);
      const { key, status, reason } = record;
      // The questions that follow an action do not say what the run was about.
      const requests = record.requests
        .filter((request) => !followsAction(request))
        .map((request) => {
          const { question, decision, decidedBy = [], stage, approvers, requester } = request;
          const everyStage = decision === 'approve' ? [...(stage?.approvedBy ?? []), ...decidedBy] : decidedBy;
          return { question, decidedBy: lapseOf(record, request) ? [] : everyStage, approvers, requester };
        });
      return { key, status, reason, requests, settledBy: settlersOf(record) };
    },
  });
  return async (run, me) => {
    try {
      const { key, status, reason, requests, settledBy } = await endings.forceFetch(run.executionId, { context: run });
      const last = requests.findLast((request) => me.auditor || isJobRun({ key }) || isPartyTo(request, me));
      return { ...run, status, reason, question: last?.question, decidedBy: last?.decidedBy ?? [], settledBy };
    } catch (error) {
      if (!['no_worker', 'not_found'].includes(asRefused(error).code)) throw error;
      return { ...run, reason: 'Its record cannot be read just now.', decidedBy: [], settledBy: [] };
    }
  };
}
