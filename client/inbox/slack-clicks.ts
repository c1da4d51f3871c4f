import { createHmac, timingSafeEqual } from 'node:crypto';
import { Hono } from 'hono';
import { z } from 'zod';
import { REQUEST_KINDS } from '../../workflows/core/approval/request.js';
import { reveal, VERDICTS } from '../../workflows/core/record/wording.js';
import { shorten } from '../../workflows/core/values/json.js';
import { admit } from './access.js';
import type { SendAnswer } from './answering.js';
import type { Inbox } from './inbox.js';
import { asRefused, Refused } from './refused.js';
import type { SlackSettings } from './settings.js';
import { slackIdentities } from './slack-identity.js';

const MAX_AGE_SECONDS = 300;
const REPLY_TIMEOUT_MS = 10_000;
const MAX_REPLY_LENGTH = 2800;

const jsonText = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue('Not JSON');
    return z.NEVER;
  }
});

/** The worker worked it out from what it put on the card, and Slack's signature covers it. Older cards have none. */
const Shown = z.object({ draft: z.string(), kind: z.enum(REQUEST_KINDS), request: z.string() }).optional();

const Click = jsonText.pipe(
  z.object({
    type: z.literal('block_actions'),
    user: z.object({ id: z.string() }),
    response_url: z.url(),
    actions: z.tuple([
      z.object({
        action_id: z.enum(['approve', 'reject']),
        value: jsonText.pipe(z.object({ runId: z.string(), requestId: z.string(), shown: Shown })),
      }),
    ]),
  }),
);

function isSignedBySlack(secret: string, body: Buffer, headers: Record<string, string>, nowMs: number): boolean {
  const { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature = '' } = headers;
  const digest = createHmac('sha256', secret).update(`v0:${timestamp}:`).update(body).digest('hex');
  const [expected, given] = [Buffer.from(`v0=${digest}`), Buffer.from(signature)];
  const fresh = Math.abs(nowMs / 1000 - Number(timestamp)) <= MAX_AGE_SECONDS;
  return fresh && expected.length === given.length && timingSafeEqual(expected, given);
}

/** Only the person who clicked sees this. The card itself is the notifier's to update. */
async function reply(responseUrl: string, heading: string, detail: string): Promise<void> {
  const words = { type: 'text', text: `${heading} ${shorten(reveal(detail), MAX_REPLY_LENGTH)}` };
  const blocks = [{ type: 'rich_text', elements: [{ type: 'rich_text_section', elements: [words] }] }];
  const response = await fetch(responseUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ response_type: 'ephemeral', replace_original: false, text: heading, blocks }),
    signal: AbortSignal.timeout(REPLY_TIMEOUT_MS),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`Slack refused the reply to a click with status ${response.status}.`);
}

export function slackRoutes(inbox: Inbox, settings: SlackSettings, sendAnswer: SendAnswer): Hono {
  const identify = slackIdentities(settings);

  async function answer({ user, actions: [action], response_url }: z.output<typeof Click>): Promise<void> {
    const { shown, ...asked } = action.value;
    const [heading, detail] = await identify(user.id)
      .then((person) =>
        sendAnswer(admit(person, inbox.settings), 'slack', { ...asked, answer: action.action_id }, shown),
      )
      .then(
        ({ status, message }) => [`${VERDICTS[status]}.`, message] as const,
        (error: unknown) => {
          const refused = asRefused(error);
          if (refused.status < 500) return [`${VERDICTS.refused}.`, refused.message] as const;
          inbox.report(error);
          return ['Your answer may not have arrived. Check in the inbox.', refused.message] as const;
        },
      );
    await reply(response_url, heading, detail);
  }

  return new Hono().post('/interactions', async (context) => {
    const body = Buffer.from(await context.req.arrayBuffer());
    if (!isSignedBySlack(settings.signingSecret, body, context.req.header(), Date.now())) {
      throw new Refused('signed_out', 'The signature is wrong or too old.');
    }
    // Slack also reports clicks on links, and wants every report acknowledged within three seconds.
    const click = Click.safeParse(new URLSearchParams(body.toString()).get('payload'));
    if (click.success) inbox.finishLater(answer(click.data));
    return context.body(null, 200);
  });
}
