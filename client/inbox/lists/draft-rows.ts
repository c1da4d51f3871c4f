/** Listed requests as the rows of a table. Each is read from its run's own record, as its own page would be. */

import { whyNot } from '../../../workflows/core/approval/judge.js';
import type { Round } from '../../../workflows/core/protocol/record.js';
import type { PendingRequest } from '../../types.js';
import type { DraftList, DraftRow, Me } from '../api-types.js';
import type { Inbox } from '../inbox.js';
import { readRun } from '../reading.js';
import { asRefused } from '../refused.js';
import { noteShown } from '../shown.js';

/** Nothing, if it has closed since it was listed. */
async function readRow({ client, settings }: Inbox, { runId, id }: PendingRequest, me: Me): Promise<DraftRow[]> {
  const record = await readRun(client, runId, me);
  const request = record.requests.find((one) => one.id === id);
  if (request?.status !== 'open' || !request.decideMany) return [];
  const { question, reason, stage, quorum, votes, openedAt } = request;
  const { passed, problems } = record.rounds.findLast(({ round }) => round === request.round) as Round;
  const { draft = null, draftSchema } = record;
  const shown = noteShown(settings, me, record, { withEvidence: false })?.[id];
  const asked = { runId, id, question, reason, stage, quorum, votes, openedAt };
  return [{ ...asked, draft, draftSchema, passed, problems, cannotVote: whyNot(request, me), shown }];
}

/** One run that is stuck does not hold up the others. Where none can be read, the fault is not theirs. */
export async function readDraftRows(inbox: Inbox, requests: PendingRequest[], me: Me): Promise<DraftList> {
  const results = await Promise.allSettled(requests.map((request) => readRow(inbox, request, me)));
  const faults = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  const unexpected = faults.find((fault) => asRefused(fault).code === 'unexpected');
  if (unexpected || (faults.length > 1 && faults.length === requests.length)) throw unexpected ?? faults[0];
  return {
    items: results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])),
    unread: requests.filter((_, index) => results[index]?.status === 'rejected').map(({ runId }) => runId),
  };
}
