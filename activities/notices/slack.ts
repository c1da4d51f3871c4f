import { LogLevel, WebAPIPlatformError, WebClient } from '@slack/web-api';
import type { Notice } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { TaskError } from '../definitions/errors.js';
import { type Delivery, type Notifier, requestsOnly } from '../definitions/notifier.js';
import { inboxLink } from './inbox-link.js';
import { takingTurns, waitAskedBy } from './rate-limit.js';
import { cardOf } from './slack-card.js';

export interface SlackOptions {
  /** The channel's id or name. All of its members can read the drafts. */
  channel: string;
  /** The bot token. The default is `COUNTERSIGN_SLACK_TOKEN`. */
  token?: string;
  /** Where cards link to. The default is `COUNTERSIGN_INBOX_URL`. */
  inboxUrl?: string;
  /** The default is `COUNTERSIGN_SLACK_API_URL`, or Slack's own address. */
  apiUrl?: string;
}

type Posted = { channel: string; ts: string };

/** The `ok: false` replies that may pass. The rest need a person to fix the app or the channel. */
const PASSING = new Set(['internal_error', 'fatal_error', 'service_unavailable', 'request_timeout']);

const RATE_LIMITED = new Set(['ratelimited', 'rate_limited']);
/** Slack takes about one message a second in a channel. */
const TURN_MS = 1100;

/** Agents' text must not become a mention, or make Slack fetch a link. */
const VERBATIM = { parse: 'none', link_names: false } as const;
const NO_PREVIEWS = { unfurl_links: false, unfurl_media: false, mrkdwn: false } as const;

function classify(error: unknown, response: Response | undefined, nextTurn: () => number): unknown {
  const code = error instanceof WebAPIPlatformError ? error.data.error : undefined;
  const waitMs = (response && waitAskedBy(response)) ?? (RATE_LIMITED.has(code ?? '') ? 0 : undefined);
  if (waitMs !== undefined) {
    return new TaskError('Slack is limiting the rate of messages.', { retryAfterMs: waitMs + nextTurn() });
  }
  if (code === undefined) return error;
  return new TaskError(`Slack refused the card: ${code}.`, { kind: PASSING.has(code) ? 'transient' : 'permanent' });
}

async function deliver(api: WebClient, channel: string, notice: Notice, link: string): Promise<Posted> {
  const card = { ...cardOf(notice, link), ...VERBATIM };
  const posted = notice.receipt as Posted | undefined;
  if (!posted) {
    const reply = await api.chat.postMessage({ channel, ...card, ...NO_PREVIEWS });
    return { channel: reply.channel ?? channel, ts: reply.ts ?? '' };
  }
  try {
    await api.chat.update({ ...posted, ...card });
  } catch (error) {
    const deleted = error instanceof WebAPIPlatformError && error.data.error === 'message_not_found';
    if (deleted) return deliver(api, channel, { ...notice, receipt: undefined }, link);
    throw error;
  }
  // An update alerts nobody. This comes last, since it is the part that a retry would repeat visibly.
  if (notice.event === 'reminded') {
    const thread = { channel: posted.channel, thread_ts: posted.ts, reply_broadcast: true };
    await api.chat.postMessage({ ...thread, text: `Reminder. ${card.text}`, ...VERBATIM, ...NO_PREVIEWS });
  }
  return posted;
}

/** Posts a card for each request and keeps it up to date. The inbox receives the clicks. */
export function slack(options: SlackOptions): Notifier {
  const channel = options.channel?.trim();
  if (!channel) throw new CountersignError('invalid_definition', 'slack() needs a channel, such as C0123456789.');
  const nextTurn = takingTurns(TURN_MS);

  // Secrets are read on delivery, so that a script can import the job without having them.
  const notify = async (notice: Notice, { signal }: { signal: AbortSignal }): Promise<Delivery> => {
    const token = (options.token ?? process.env.COUNTERSIGN_SLACK_TOKEN)?.trim();
    const link = inboxLink(notice, options.inboxUrl);
    if (!token || !link) {
      const missing = token ? 'COUNTERSIGN_INBOX_URL' : 'COUNTERSIGN_SLACK_TOKEN';
      throw new TaskError(`Slack notices need ${missing} in the worker's environment.`, { kind: 'permanent' });
    }
    // The library's error for a header that it cannot send would quote the token, into the run's record.
    if (!/^[!-~]+$/.test(token)) throw new TaskError('The Slack token holds stray characters.', { kind: 'permanent' });
    let response: Response | undefined;
    const api = new WebClient(token, {
      slackApiUrl: options.apiUrl ?? (process.env.COUNTERSIGN_SLACK_API_URL || undefined),
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      logLevel: LogLevel.ERROR,
      async fetch(url, init) {
        response = await fetch(url, { ...init, signal });
        return response;
      },
    });
    try {
      return { receipt: await deliver(api, channel, notice, link) };
    } catch (error) {
      throw classify(error, response, nextTurn);
    }
  };
  return requestsOnly(Object.assign(notify, { channel: 'slack', follows: true }));
}
