import { CancellationScope, condition } from '@temporalio/workflow';
import type { Channel } from '../approval/notices.js';
import { publish } from '../approval/publish.js';
import type { RunState } from '../approval/run-state.js';
import { callRemote, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { NOTICE_TIMEOUT_MS } from '../core/protocol/activities.js';
import type { JobSpec } from '../core/protocol/spec.js';

/** How long a finished run waits for notices that are still on their way. */
const NOTICE_GRACE_MS = 10_000;

export function channelsOf(spec: JobSpec, state: RunState): Channel[] {
  return spec.notify.map(({ channel, follows }) => ({
    channel,
    follows,
    send: (notice) =>
      callRemote(
        'countersignNotify',
        { channel, notice },
        {
          summary: `${state.record.job}: tell ${channel} (${notice.event})`,
          startToCloseTimeout: NOTICE_TIMEOUT_MS + TIMEOUT_SLACK_MS,
          retry: { maximumAttempts: 8 },
        },
      ),
  }));
}

export async function awaitNotices(state: RunState): Promise<void> {
  if (state.noticesInFlight === 0) return;
  // A run that has acted stays listed as such, so that terminating it now cannot make it restartable.
  publish(state, state.record.action?.settlers);
  await CancellationScope.nonCancellable(() =>
    condition(() => state.noticesInFlight === 0, NOTICE_GRACE_MS, { summary: 'Wait for the last notices' }),
  );
  for (const notice of state.record.requests.flatMap(({ notices }) => notices)) {
    if (notice.status === 'sending')
      Object.assign(notice, { status: 'failed', error: 'The run ended before it was delivered.' });
  }
}
