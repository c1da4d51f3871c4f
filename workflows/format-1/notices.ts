/** What only replays the notices of 0.1.0. */

import { patched } from '@temporalio/workflow';
import type { RunRecord } from '../core/protocol/record.js';

/** 0.1.0 gave up the notices that were still on their way. Only a run that has any asks, and so pays for a marker. */
export const dropsLastNotices = (): boolean => !patched('hand-over-last-notices');

/** In 0.1.0 a run that ended before it had read its job did nothing more. */
export const endsUntold = (): boolean => !patched('tell-of-early-end');

export function dropLastNotices({ requests }: RunRecord): void {
  for (const notice of requests.flatMap(({ notices }) => notices)) {
    if (notice.status === 'sending')
      Object.assign(notice, { status: 'failed', error: 'The run ended before it was delivered.' });
  }
}
