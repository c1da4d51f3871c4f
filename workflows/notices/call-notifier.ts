import { callRemote, TIMEOUT_SLACK_MS } from '../call-activity.js';
import { MOST_TRIES } from '../core/notices/retries.js';
import { NOTICE_TIMEOUT_MS, type Reply } from '../core/protocol/activities.js';
import type { AnyNotice } from '../core/protocol/notices.js';

/** The activity says when to try again and when to give up. Temporal's retries add nothing to the history. */
export function callNotifier(channel: string, notice: AnyNotice): Promise<Reply<'countersignNotify'>> {
  return callRemote(
    'countersignNotify',
    { channel, notice },
    {
      summary: `${notice.job}: tell ${channel} (${notice.event})`,
      startToCloseTimeout: NOTICE_TIMEOUT_MS + TIMEOUT_SLACK_MS,
      retry: { maximumAttempts: MOST_TRIES },
    },
  );
}
