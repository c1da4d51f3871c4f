import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import { currentAttempt, iso } from '../core/approval/request.js';
import type { Notice, NoticeEvent, NoticeRecord } from '../core/protocol/record.js';
import { type Json, shorten } from '../core/values/json.js';
import { type RunState, replaceRequest, requestOf } from './run-state.js';

export interface Channel {
  channel: string;
  follows: boolean;
  send(notice: Notice): Promise<{ receipt?: Json }>;
}

export type Announce = (requestId: string, event: NoticeEvent) => void;

function reasonOf(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return shorten(cause instanceof Error ? cause.message : String(cause), 300);
}

/** Sends one request's notices in the background, so that a slow or failed one never holds up an answer. */
export function announcer(state: RunState, channels: Channel[], content: Pick<Notice, 'draft' | 'problems'>): Announce {
  const receipts = new Map<string, Promise<Json | undefined>>();

  function send(
    { channel, send }: Channel,
    id: string,
    event: NoticeEvent,
    earlier?: Promise<Json | undefined>,
  ): Promise<Json | undefined> {
    const request = requestOf(state, id);
    const index = request.notices.length;
    const entry: NoticeRecord = {
      channel,
      event,
      attempt: currentAttempt(request).attempt,
      at: iso(Date.now()),
      status: 'sending',
    };
    const note = (change: Partial<NoticeRecord>): void => {
      const now = requestOf(state, id);
      replaceRequest(state, { ...now, notices: now.notices.toSpliced(index, 1, { ...entry, ...change }) });
    };
    note({});
    state.noticesInFlight++;
    return CancellationScope.nonCancellable(async () => {
      const receipt = earlier && (await earlier);
      try {
        const { runId, job, requester } = state.record;
        const noticeId = `${workflowInfo().runId}-${id}-${index}`;
        const sent = await send({ id: noticeId, event, runId, job, requester, request, ...content, receipt });
        note({ status: 'sent' });
        return sent.receipt ?? receipt;
      } catch (error) {
        note({ status: 'failed', error: reasonOf(error) });
        return receipt;
      } finally {
        state.noticesInFlight--;
      }
    });
  }

  return (id, event) => {
    for (const channel of channels) {
      if (channel.follows) receipts.set(channel.channel, send(channel, id, event, receipts.get(channel.channel)));
      else if (event === 'asked' || event === 'reminded') void send(channel, id, event);
    }
  };
}
