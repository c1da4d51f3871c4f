import { createHmac, timingSafeEqual } from 'node:crypto';
import { Hono } from 'hono';
import { z } from 'zod';
import { REQUEST_KINDS } from '../../../workflows/core/approval/request.js';
import { VERDICTS } from '../../../workflows/core/record/wording.js';
import type { SendAnswer } from '../answering.js';
import type { Inbox } from '../inbox.js';
import { asRefused, Refused } from '../refused.js';
import type { SlackSettings } from '../settings.js';
import { admit } from '../sign-in/access.js';
import { slackApi, slackIdentities } from './identity.js';
import { lateReply, type Reply, replyOf, tell } from './replies.js';

const MAX_AGE_SECONDS = 300;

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

function isSignedBySlack(secret: string, body: Buffer, headers: Record<string, string>): boolean {
  const { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature = '' } = headers;
  const digest = createHmac('sha256', secret).update(`v0:${timestamp}:`).update(body).digest('hex');
  const [expected, given] = [Buffer.from(`v0=${digest}`), Buffer.from(signature)];
  const fresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= MAX_AGE_SECONDS;
  return fresh && expected.length === given.length && timingSafeEqual(expected, given);
}

export function slackRoutes(inbox: Inbox, settings: SlackSettings, sendAnswer: SendAnswer): Hono {
  const api = slackApi(settings);
  const identify = slackIdentities(api, settings);

  function replyToFault(error: unknown): Reply {
    const { status, message: detail } = asRefused(error);
    if (status < 500) return { heading: `${VERDICTS.refused}.`, detail };
    inbox.report(error);
    return { heading: 'Your answer may not have arrived. Check in the inbox.', detail };
  }

  async function handleClick(click: z.output<typeof Click>): Promise<void> {
    const [{ action_id: answer, value }] = click.actions;
    const { shown, ...asked } = value;
    const verdict = await identify(click.user.id)
      .then((person) => sendAnswer(admit(person, inbox.settings), 'slack', { ...asked, answer }, shown))
      .catch((error: unknown) => tell(api, click, replyToFault(error)));
    if (!verdict) return;
    await tell(api, click, replyOf(verdict));
    if (verdict.status !== 'queued') return;
    await tell(api, click, await lateReply(inbox, { ...asked, answerId: verdict.answerId }));
  }

  return new Hono().post('/interactions', async (context) => {
    const body = Buffer.from(await context.req.arrayBuffer());
    if (!isSignedBySlack(settings.signingSecret, body, context.req.header())) {
      throw new Refused('signed_out', 'The signature is wrong or too old.');
    }
    // Slack also reports clicks on links, and wants every report acknowledged within three seconds.
    const click = Click.safeParse(new URLSearchParams(body.toString()).get('payload'));
    if (click.success) inbox.finishLater(handleClick(click.data));
    return context.body(null, 200);
  });
}
