/** A stand-in for Slack. Like Slack, it replies 200 with `ok: false` to a message past the documented limits. */

import { createHmac, randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { text as readText } from 'node:stream/consumers';
import { z } from 'zod';
import { serveOnLoopback } from './loopback.js';

export const SLACK_TOKEN = 'xoxb-for-tests';
export const SIGNING_SECRET = 'signing-secret-for-tests';

const text = (max) => z.string().min(1).max(max);
const Button = z.strictObject({
  type: z.literal('button'),
  action_id: text(255),
  text: z.object({ type: z.literal('plain_text'), text: text(75) }),
  value: text(2000).optional(),
  url: z.url().max(3000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});
const Words = z.object({ type: z.literal('text'), text: text(3000) });
const Link = z.object({ type: z.literal('link'), url: z.url().max(3000), text: text(3000) });
const RichText = z.object({
  type: z.enum(['rich_text_section', 'rich_text_quote', 'rich_text_preformatted']),
  elements: z.array(z.union([Words, Link])).min(1),
});
export const Blocks = z
  .array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('rich_text'), elements: z.array(RichText).min(1) }),
      z.object({
        type: z.literal('context'),
        elements: z
          .array(z.object({ text: text(3000) }))
          .min(1)
          .max(10),
      }),
      z.object({ type: z.literal('actions'), elements: z.array(Button).min(1).max(25) }),
    ]),
  )
  .max(50);

const leaves = (part) => (part.elements ? part.elements.flatMap(leaves) : [part]);
export const buttonsOf = ({ blocks }) => blocks.flatMap(leaves).filter(({ type }) => type === 'button');
export const linksOf = ({ blocks }) => blocks.flatMap(leaves).filter(({ type }) => type === 'link');
export const wordsOf = ({ blocks }) =>
  blocks
    .flatMap(leaves)
    .map((leaf) => leaf.text.text ?? leaf.text)
    .join('\n');
/** The parts of a message in which Slack would act on `<!channel>` and links. */
export const markupOf = ({ text, blocks = [] }) =>
  [text, ...blocks.flatMap(leaves).flatMap((leaf) => (leaf.type === 'mrkdwn' ? [leaf.text] : []))].join('\n');

/** `intervalsMs` gives, by method, the least time between two calls. One that comes sooner gets status 429. */
export async function startSlackMock({ users = {}, usergroups = [], intervalsMs = {} } = {}) {
  const allowedAtMs = {};
  const messages = [];
  const calls = [];
  /** Replies to give in place of the next real ones. */
  const faults = [];
  const replies = new EventEmitter();
  const expired = new Set();

  function store(form, message) {
    const blocks = form.blocks && JSON.parse(form.blocks);
    if (form.channel === 'gone') return { ok: false, error: 'channel_not_found' };
    if (form.text.length > 4000) return { ok: false, error: 'msg_too_long' };
    if (blocks && !Blocks.safeParse(blocks).success) return { ok: false, error: 'invalid_blocks' };
    const channel = form.channel.replace(/^#/, 'C-');
    const stored = Object.assign(message ?? { ts: `${messages.length + 1}.000100` }, form, { blocks, channel });
    if (!message) messages.push(stored);
    return { ok: true, channel, ts: stored.ts };
  }

  const methods = {
    'auth.test': () => ({ ok: true, team_id: 'T1' }),
    'users.info': ({ user }) => {
      if (!users[user]) return { ok: false, error: 'user_not_found' };
      const { email, ...rest } = users[user];
      return { ok: true, user: { id: user, team_id: 'T1', profile: { email }, ...rest } };
    },
    'usergroups.list': () => ({ ok: true, usergroups }),
    'chat.postMessage': (form) => store(form),
    'chat.update': (form) => {
      const message = messages.find(({ ts, channel }) => ts === form.ts && channel === form.channel);
      return message ? store(form, message) : { ok: false, error: 'message_not_found' };
    },
  };

  const server = await serveOnLoopback(async (request, response) => {
    const [, kind, name] = request.url.split('/');
    const body = await readText(request);
    if (kind === 'reply') {
      if (expired.has(name)) return response.writeHead(404).end('expired_url');
      const reply = JSON.parse(body);
      response.writeHead(Blocks.safeParse(reply.blocks).success ? 200 : 400).end();
      return replies.emit(name, reply);
    }
    calls.push(name);
    const fault = faults.shift();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end();
    const tooSoonMs = (allowedAtMs[name] ?? 0) - Date.now();
    if (tooSoonMs > 0) return response.writeHead(429, { 'retry-after': Math.ceil(tooSoonMs / 1000) }).end();
    allowedAtMs[name] = Date.now() + (intervalsMs[name] ?? 0);
    const authorised = request.headers.authorization === `Bearer ${SLACK_TOKEN}`;
    const form = Object.fromEntries(new URLSearchParams(body));
    const reply = fault ?? (authorised ? methods[name](form) : { ok: false, error: 'invalid_auth' });
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });

  /** Reports a click to an inbox, as Slack would. */
  async function sendClick(inboxUrl, user, button, { secret = SIGNING_SECRET, ageSeconds = 0 } = {}) {
    const id = randomUUID();
    const reply = once(replies, id).then(([message]) => message);
    const told = [];
    replies.on(id, (message) => told.push(wordsOf(message)));
    const payload = {
      type: 'block_actions',
      user: { id: user },
      response_url: `${server.url}/reply/${id}`,
      actions: [button],
    };
    const body = String(new URLSearchParams({ payload: JSON.stringify(payload) }));
    const timestamp = String(Math.floor(Date.now() / 1000) - ageSeconds);
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
    };
    const { status } = await fetch(`${inboxUrl}/slack/interactions`, { method: 'POST', headers, body });
    // Slack takes replies to a click for 30 minutes.
    return { status, reply, told, expire: () => expired.add(id) };
  }

  return {
    apiUrl: `${server.url}/api/`,
    messages,
    calls,
    faults,
    sendClick,
    /** What the person who clicks is told. */
    async click(inboxUrl, user, button) {
      const { status, reply } = await sendClick(inboxUrl, user, button);
      if (status !== 200) throw new Error(`The inbox replied to a click with ${status}.`);
      return wordsOf(await reply);
    },
    stop: server.stop,
  };
}
