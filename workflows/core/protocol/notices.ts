/** What passes between a run that ends and the workflow that delivers its last notices. */

import type { Notice, NoticeRecord } from './record.js';

/** The argument: one channel's notices about one subject, oldest first. */
export interface LastNotices {
  channel: string;
  notices: Notice[];
}

/** The result has one for each notice, in the same order. */
export type NoticeOutcome = Pick<NoticeRecord, 'status' | 'error'>;
