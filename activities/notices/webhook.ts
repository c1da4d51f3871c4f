import { Webhook } from 'standardwebhooks';
import type { AnyNotice, EndedNotice } from '../../workflows/core/protocol/notices.js';
import type { Notice, NoticeEvent } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { TaskError } from '../definitions/errors.js';
import type { Notifier } from '../definitions/notifier.js';
import { inboxLink } from './inbox-link.js';
import { waitAskedBy } from './rate-limit.js';

export interface WebhookOptions {
  url: string;
  /** `whsec_` and 24 to 64 bytes in base64; several, with spaces between, while you rotate. The default is `COUNTERSIGN_WEBHOOK_SECRET`. */
  secret?: string;
  /** Where `data.url` points. The default is `COUNTERSIGN_INBOX_URL`. */
  inboxUrl?: string;
}

/** The body of a delivery. */
export type WebhookPayload =
  | { type: `request.${NoticeEvent}`; timestamp: string; data: Omit<Notice, 'receipt'> & { url?: string } }
  | { type: 'run.ended'; timestamp: string; data: Omit<EndedNotice, 'receipt'> & { url?: string } };

function signersOf(secrets = ''): Webhook[] {
  return secrets
    .trim()
    .split(/\s+/)
    .map((secret) => {
      const key = Buffer.from(/^whsec_([A-Za-z0-9+/]+={0,2})$/.exec(secret)?.[1] ?? '', 'base64');
      if (key.length >= 24 && key.length <= 64) return new Webhook(key, { format: 'raw' });
      const needed = 'whsec_ followed by 24 to 64 random bytes in base64';
      throw new TaskError(`The webhook's secret (COUNTERSIGN_WEBHOOK_SECRET) must be ${needed}.`, {
        kind: 'permanent',
      });
    });
}

function payloadOf({ receipt: _receipt, ...notice }: AnyNotice, url: string | undefined): WebhookPayload {
  if (notice.event === 'ended') return { type: 'run.ended', timestamp: notice.endedAt, data: { ...notice, url } };
  const { closedAt, attempts, openedAt } = notice.request;
  const isTimed = notice.event !== 'voted' && notice.event !== 'lapsed';
  const timestamp = isTimed ? (closedAt ?? attempts.at(-1)?.askedAt ?? openedAt) : new Date().toISOString();
  return { type: `request.${notice.event}`, timestamp, data: { ...notice, url } };
}

/** Posts each notice as JSON, signed as Standard Webhooks specifies. */
export function webhook(options: WebhookOptions): Notifier {
  const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new CountersignError('invalid_definition', 'webhook() needs an http or https URL with no password in it.');
  }

  // Errors enter the run's record, so they name the host only: a path or a query can be a secret.
  const notify = async (notice: AnyNotice, { signal }: { signal: AbortSignal }): Promise<void> => {
    const signers = signersOf(options.secret ?? process.env.COUNTERSIGN_WEBHOOK_SECRET);
    const body = JSON.stringify(payloadOf(notice, inboxLink(notice, options.inboxUrl)));
    // A notice's id may hold what a header cannot.
    const id = encodeURIComponent(notice.id);
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': signers.map((signer) => signer.sign(id, now, body)).join(' '),
    };
    const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' }).catch(
      (error: Error & { cause?: { code?: string } }) => {
        signal.throwIfAborted();
        throw new TaskError(`The webhook at ${url.host} cannot be reached (${error.cause?.code ?? error.message}).`);
      },
    );
    await response.body?.cancel();
    if (response.ok) return;
    // A redirect is not followed, so it would come again.
    const lasting = response.status === 410 || response.status < 400;
    throw new TaskError(`The webhook at ${url.host} replied with status ${response.status}.`, {
      kind: lasting ? 'permanent' : 'transient',
      retryAfterMs: waitAskedBy(response),
    });
  };
  return Object.assign(notify, { channel: 'webhook', follows: true });
}
