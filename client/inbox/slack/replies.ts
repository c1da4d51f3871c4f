/** Tells whoever clicked in Slack what became of their answer. The card itself is the notifier's to update. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { WebClient } from '@slack/web-api';
import type { Verdict } from '../../../workflows/core/protocol/record.js';
import { requestPath, reveal, VERDICTS } from '../../../workflows/core/record/wording.js';
import { shorten } from '../../../workflows/core/values/json.js';
import type { QueuedAnswer } from '../../types.js';
import type { Inbox } from '../inbox.js';
import { asRefused, isOutage } from '../refused.js';

const REPLY_TIMEOUT_MS = 10_000;
const MAX_REPLY_LENGTH = 2800;
const FOLLOW_MS = 7 * 86_400_000;
const LOOK_AGAIN_MS = { first: 1000, most: 30_000 };

export interface Clicker {
  user: { id: string };
  response_url: string;
}

export interface Reply {
  heading: string;
  detail: string;
  link?: string;
}

export const replyOf = ({ status, message }: Verdict): Reply => ({ heading: `${VERDICTS[status]}.`, detail: message });

/** Only that person sees it. Slack takes replies to a click for 30 minutes, so a later one is a direct message. */
export async function tell(api: WebClient, clicker: Clicker, { heading, detail, link }: Reply): Promise<void> {
  const words = { type: 'text' as const, text: `${heading} ${shorten(reveal(detail), MAX_REPLY_LENGTH)} ` };
  const elements = link ? [words, { type: 'link' as const, url: link, text: 'Open the request' }] : [words];
  const blocks = [{ type: 'rich_text' as const, elements: [{ type: 'rich_text_section' as const, elements }] }];
  const response = await fetch(clicker.response_url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ response_type: 'ephemeral', replace_original: false, text: heading, blocks }),
    signal: AbortSignal.timeout(REPLY_TIMEOUT_MS),
  });
  await response.body?.cancel();
  if (!response.ok)
    await api.chat.postMessage({ channel: clicker.user.id, text: heading, blocks, unfurl_links: false });
}

/** Waits for a queued answer's verdict, also through an outage. An inbox that cannot wait says where it will be. */
export async function lateReply({ client, url, stopping }: Inbox, queued: QueuedAnswer): Promise<Reply> {
  const link = new URL(requestPath(queued.runId, queued.requestId), url).href;
  const untilMs = Date.now() + FOLLOW_MS;
  for (let waitMs = LOOK_AGAIN_MS.first; Date.now() < untilMs; waitMs = Math.min(2 * waitMs, LOOK_AGAIN_MS.most)) {
    if (!(await sleep(waitMs, true, { signal: stopping }).catch(() => false))) break;
    const verdict = await client.verdict(queued).catch((error: unknown) => {
      if (!isOutage(asRefused(error))) throw error;
    });
    if (verdict && verdict.status !== 'queued') return { ...replyOf(verdict), link };
  }
  return { heading: 'Your answer is still queued.', detail: "Its verdict will be on the request's page.", link };
}
