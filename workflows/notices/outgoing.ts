import type { CancellationScope } from '@temporalio/workflow';
import type { AnyNotice, NoticeOutcome } from '../core/protocol/notices.js';
import type { Notice, NoticeRecord } from '../core/protocol/record.js';

export interface Outgoing<Sent = Notice> {
  notice: Sent;
  /** One channel's notices about one subject, such as a request, keep their order and share a receipt. */
  subject: string;
  /** Puts what became of it on the record. */
  note(change: NoticeOutcome & Pick<NoticeRecord, 'handedTo'>): void;
}

export interface Undelivered extends Outgoing<AnyNotice> {
  channel: string;
  /** Cancelling it stops the delivery, and leaves the record to whoever did. */
  scope: CancellationScope;
}
