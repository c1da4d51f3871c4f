/** What a signed-in person may learn of a run. */

import { WorkflowNotFoundError } from '@temporalio/client';
import { isJobRun, isPartyTo, readableBy } from '../../workflows/core/approval/access.js';
import { ATTRIBUTES, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import type { RequestRecord, RunRecord } from '../../workflows/core/protocol/record.js';
import { listsReader } from '../../workflows/core/record/listing.js';
import { normalise } from '../../workflows/core/values/people.js';
import { startMemoOf } from '../runs/executions.js';
import { listedRequests } from '../runs/interrupted.js';
import { explained, isIdTooLong } from '../temporal/faults.js';
import type { Countersign } from '../types.js';
import type { AnswerBody, Me } from './api-types.js';
import { asRefused, Refused } from './refused.js';

/** What someone may not read looks as if it were not there. */
const hidden = (): Refused => new Refused('not_found', 'There is no such run, or it is not yours to see.');

/**
 * What Temporal alone can say of whether this person may read a run. A stranger is turned away on that, since waiting
 * for a worker, or hearing that there is none, would tell them that the run exists.
 */
async function isKnownReader(client: Countersign, runId: string, me: Me): Promise<boolean | undefined> {
  const run = await client.temporal.workflow
    .getHandle(runId)
    .describe()
    .catch((error: unknown) => {
      if (!(error instanceof WorkflowNotFoundError || isIdTooLong(error))) throw explained(error);
    });
  if (!run) return false;
  const isRequester = startMemoOf(run)?.requester === normalise(me.name);
  if (isRequester || listedRequests(run).some((request) => isPartyTo(request, me))) return true;
  const listed = listsReader(run.typedSearchAttributes.get(ATTRIBUTES.people) ?? [], me);
  // A workflow of a team's own that ended under 0.1.0 lists only its last requester.
  return listed === false && run.type !== WORKFLOWS.job && run.closeTime ? undefined : listed;
}

export async function readRun(client: Countersign, runId: string, me: Me): Promise<RunRecord> {
  const isReader = me.auditor || (await isKnownReader(client, runId, me));
  if (isReader === false) throw hidden();
  const record = await client.get(runId).catch((error: unknown) => {
    const { code } = asRefused(error);
    if (code !== 'no_worker' && code !== 'not_found') throw error;
    if (code === 'no_worker' && isReader)
      throw new Refused(code, 'No worker answers for this run. It goes on once one is back.');
  });
  const readable = record && (me.auditor ? record : readableBy(record, me));
  if (readable) return readable;
  throw hidden();
}

/** A verdict tells of the request, so only its readers may answer. The memo names most of them, and needs no worker. */
export async function requireReader(
  client: Countersign,
  { runId, requestId }: Pick<AnswerBody, 'runId' | 'requestId'>,
  me: Me,
): Promise<void> {
  const isAnswered = ({ id }: Pick<RequestRecord, 'id'>): boolean => id === normalise(requestId);
  const listed = await client.temporal.workflow
    .getHandle(runId)
    .describe()
    .then(
      (run) => listedRequests(run).filter((request) => run.type === WORKFLOWS.job || isAnswered(request)),
      () => [],
    );
  if (listed.some((request) => isPartyTo(request, me))) return;
  const record = await readRun(client, runId, me);
  if (!isJobRun(record) && !record.requests.some(isAnswered)) throw hidden();
}
