import { CancellationScope, condition, workflowInfo } from '@temporalio/workflow';
import { publish } from '../approval/publish.js';
import type { RunState } from '../approval/run-state.js';
import { callLocal } from '../call-activity.js';
import { iso } from '../core/approval/request.js';
import { endedNotice } from '../core/notices/ended.js';
import type { AnyNotice } from '../core/protocol/notices.js';
import type { JobSpec } from '../core/protocol/spec.js';
import { dropLastNotices, dropsLastNotices, endsUntold } from '../format-1/notices.js';
import { callNotifier } from '../notices/call-notifier.js';
import { handOverNotices } from '../notices/last-notices.js';
import { type Channel, dispatch } from '../notices/outbox.js';

/** Long enough for a receiver that is there, which spares the run a second workflow and the receiver a repeat. */
const NOTICE_GRACE_MS = 2000;

export function channelsOf({ notify }: Pick<JobSpec, 'notify'>): Channel<AnyNotice>[] {
  return notify.map(({ channel, follows }) => ({
    channel,
    follows,
    send: (notice) => callNotifier(channel, notice),
  }));
}

/** For a run that was cancelled, or whose input was refused, before it had read its job. */
export async function readNotifiers(job: string): Promise<JobSpec['notify']> {
  if (endsUntold()) return [];
  const summary = `${job}: read who hears of the end`;
  const reading = CancellationScope.nonCancellable(() => callLocal('countersignDescribeJob', { job }, { summary }));
  // A worker that lacks the job has nobody to tell.
  return reading.then(
    ({ notify }) => notify,
    () => [],
  );
}

export function announceEnd(state: RunState): void {
  const { record, notifiers = [] } = state;
  const at = iso(Date.now());
  for (const [index, to] of channelsOf({ notify: notifiers.filter(({ ended }) => ended) }).entries()) {
    const entry = { channel: to.channel, event: 'ended', attempt: 1, at } as const;
    void dispatch(state, to, {
      notice: endedNotice(record, `${workflowInfo().runId}-ended-${index}`, at),
      subject: record.runId,
      note(change) {
        record.notices = (record.notices ?? []).toSpliced(index, 1, { ...entry, ...change });
      },
    });
  }
}

/** A run's last step, once it holds nothing that another run could wait for. */
export async function awaitNotices(state: RunState): Promise<void> {
  if (state.outbox.length === 0) return;
  // A run that has acted stays listed as such, so that terminating it now cannot make it restartable.
  publish(state, state.record.action?.settlers);
  await CancellationScope.nonCancellable(() =>
    condition(() => state.outbox.length === 0, NOTICE_GRACE_MS, { summary: 'Wait for the last notices' }),
  );
  if (state.outbox.length === 0) return;
  if (dropsLastNotices()) dropLastNotices(state.record);
  else await CancellationScope.nonCancellable(() => handOverNotices(state));
}
