/**
 * Temporal's SDKs by default start a finished id again. Countersign's client forbids that and marks its runs with a
 * memo, so a run without one first has to learn whether its id has run before.
 */

import {
  CancellationScope,
  makeContinueAsNewFunc,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { callRemote } from '../call-activity.js';
import { openRequests } from '../core/approval/request.js';
import { ATTRIBUTES, MEMO } from '../core/protocol/names.js';
import type { RunRecord } from '../core/protocol/record.js';
import type { JobStart, StartMemo } from '../core/protocol/start.js';
import { replaysFormat1 } from '../format-1/patch.js';

export const mayBeRepeated = (): boolean => !workflowInfo().memo?.[MEMO.start] && !replaysFormat1();

/** Goes on as a reopened run, which only asks about the outcome. */
function takeUp(record: RunRecord, requestId: string, memo: StartMemo): Promise<never> {
  const { job, key = '', input = null, requester, requests } = record;
  const settle = { record: { ...record, requests: requests.filter(({ id }) => id !== requestId) }, requestId };
  return makeContinueAsNewFunc<(start: JobStart) => Promise<RunRecord>>({ memo: { [MEMO.start]: memo } })({
    ...{ job, key, input, requester, settle },
  });
}

/** The record that stands for this run's id already, if there is one. The run must then do nothing. */
export async function earlierRecord({ job, input = null, requester }: RunRecord): Promise<RunRecord | undefined> {
  // Cancelled now, it would read as a run that never acted.
  const { earlier, hashes } = await CancellationScope.nonCancellable(() =>
    callRemote(
      'countersignFindEarlier',
      { job, input },
      {
        summary: 'Has this id run before?',
        startToCloseTimeout: '5 minutes',
        retry: { maximumInterval: '30 seconds' },
      },
    ),
  );
  if (!earlier) {
    upsertMemo({ [MEMO.start]: { ...hashes, requester } satisfies StartMemo });
    upsertSearchAttributes([{ key: ATTRIBUTES.job, value: job }]);
    return undefined;
  }
  const memo: StartMemo = { ...hashes, requester: earlier.requester, settles: true };
  upsertMemo({ [MEMO.start]: memo });
  const [unsettled] = openRequests(earlier);
  return unsettled ? takeUp(earlier, unsettled.id, memo) : earlier;
}
