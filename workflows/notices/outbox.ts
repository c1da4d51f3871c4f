/** The notices that a run has on their way. */

import { CancellationScope } from '@temporalio/workflow';
import type { RunState } from '../approval/run-state.js';
import type { AnyNotice, NoticeOutcome } from '../core/protocol/notices.js';
import type { Notice } from '../core/protocol/record.js';
import { type Json, shorten } from '../core/values/json.js';
import type { Outgoing } from './outgoing.js';

export interface Channel<Sent = Notice> {
  channel: string;
  follows: boolean;
  send(notice: Sent): Promise<{ receipt?: Json }>;
}

export function failed(error: unknown): NoticeOutcome {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return { status: 'failed', error: shorten(cause instanceof Error ? cause.message : String(cause), 300) };
}

/**
 * Sends a notice in the background, once the `earlier` one is through, and resolves to the latest receipt. One more
 * `await` in here would reorder the commands of stored histories.
 */
export function dispatch<Sent extends AnyNotice>(
  state: RunState,
  { channel, send }: Channel<Sent>,
  outgoing: Outgoing<Sent>,
  earlier?: Promise<Json | undefined>,
): Promise<Json | undefined> {
  // A cancelled run still sends its notices.
  const scope = new CancellationScope({ cancellable: true, parent: new CancellationScope({ cancellable: false }) });
  const entry = { ...outgoing, channel, scope };
  entry.note({ status: 'sending' });
  state.outbox.push(entry);
  return scope.run(async () => {
    const receipt = earlier && (await earlier);
    entry.notice = { ...entry.notice, receipt };
    try {
      const sent = await send(entry.notice);
      if (!scope.consideredCancelled) entry.note({ status: 'sent' });
      return sent.receipt ?? receipt;
    } catch (error) {
      if (!scope.consideredCancelled) entry.note(failed(error));
      return receipt;
    } finally {
      state.outbox = state.outbox.filter((other) => other !== entry);
    }
  });
}
