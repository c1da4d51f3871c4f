/** The notices of a run that ends, and what passes between it and the workflow that delivers the last of them. */

import type { ActionRecord, Notice, NoticeRecord, RunRecord } from './record.js';

/** Says that a run is over, and how. */
export interface EndedNotice
  extends Omit<Notice, 'event' | 'request'>,
    Pick<RunRecord, 'key' | 'status' | 'reason' | 'actions'> {
  event: 'ended';
  /** It is about no request. */
  request?: undefined;
  endedAt: string;
  /** Absent where the action never started. With several actions, the latest call. */
  action?: Pick<ActionRecord, 'name' | 'undo' | 'outcome' | 'result' | 'error' | 'approvedBy' | 'settledBy'>;
}

export type AnyNotice = Notice | EndedNotice;

/** That workflow's argument: one channel's notices about one subject, oldest first. */
export interface LastNotices {
  channel: string;
  notices: AnyNotice[];
}

/** The result has one for each notice, in the same order. */
export type NoticeOutcome = Pick<NoticeRecord, 'status' | 'error'>;
