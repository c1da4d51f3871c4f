import { CancellationScope, condition } from '@temporalio/workflow';
import { publish } from '../approval/publish.js';
import type { RunState } from '../approval/run-state.js';
import type { JobSpec } from '../core/protocol/spec.js';
import { dropLastNotices, dropsLastNotices } from '../format-1/notices.js';
import { callNotifier } from '../notices/call-notifier.js';
import { handOverNotices } from '../notices/last-notices.js';
import type { Channel } from '../notices/outbox.js';

/** Long enough for a receiver that is there, which spares the run a second workflow and the receiver a repeat. */
const NOTICE_GRACE_MS = 2000;

export function channelsOf(spec: JobSpec): Channel[] {
  return spec.notify.map(({ channel, follows }) => ({
    channel,
    follows,
    send: (notice) => callNotifier(channel, notice),
  }));
}

/** A run's last step, once it holds nothing that another run could wait for. */
export async function awaitNotices(state: RunState): Promise<void> {
  if (state.noticesInFlight === 0) return;
  // A run that has acted stays listed as such, so that terminating it now cannot make it restartable.
  publish(state, state.record.action?.settlers);
  await CancellationScope.nonCancellable(() =>
    condition(() => state.noticesInFlight === 0, NOTICE_GRACE_MS, { summary: 'Wait for the last notices' }),
  );
  if (state.noticesInFlight === 0) return;
  if (dropsLastNotices()) dropLastNotices(state.record);
  else await CancellationScope.nonCancellable(() => handOverNotices(state));
}
