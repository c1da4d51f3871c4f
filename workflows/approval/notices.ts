import { workflowInfo } from '@temporalio/workflow';
import { currentAttempt, iso } from '../core/approval/request.js';
import type { Notice, NoticeEvent } from '../core/protocol/record.js';
import type { Json } from '../core/values/json.js';
import { type Channel, dispatch } from '../notices/outbox.js';
import type { Outgoing } from '../notices/outgoing.js';
import { type RunState, replaceRequest, requestOf } from './run-state.js';

export type { Channel };

export type Announce = (requestId: string, event: NoticeEvent) => void;

/** Sends one request's notices in the background, so that a slow or failed one never holds up an answer. */
export function announcer(state: RunState, channels: Channel[], content: Pick<Notice, 'draft' | 'problems'>): Announce {
  const receipts = new Map<string, Promise<Json | undefined>>();

  function compose(channel: string, id: string, event: NoticeEvent): Outgoing {
    const { runId, job, actions, links, moneySchemas } = state.record;
    const request = requestOf(state, id);
    const { requester = state.record.requester } = request;
    const index = request.notices.length;
    const entry = { channel, event, attempt: currentAttempt(request).attempt, at: iso(Date.now()) };
    const about = { runId, job, requester, request, actions, links, moneySchema: moneySchemas?.draft };
    return {
      notice: { id: `${workflowInfo().runId}-${id}-${index}`, event, ...about, ...content },
      subject: id,
      note(change) {
        const now = requestOf(state, id);
        replaceRequest(state, { ...now, notices: now.notices.toSpliced(index, 1, { ...entry, ...change }) });
      },
    };
  }

  return (id, event) => {
    for (const to of channels) {
      const { channel, follows } = to;
      if (follows) receipts.set(channel, dispatch(state, to, compose(channel, id, event), receipts.get(channel)));
      else if (event === 'asked' || event === 'reminded') void dispatch(state, to, compose(channel, id, event));
    }
  };
}
