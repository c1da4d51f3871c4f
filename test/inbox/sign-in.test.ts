/** Signing in at a real OpenID provider, whose claims are shaped as Entra ID, Okta and Keycloak send them. */

import { createHash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readSettings } from '../../client/inbox/settings.js';
import { startInbox } from '../../client/inbox/start-inbox.js';
import { signInAtProvider, startOpenIdProvider } from '../support/openid-provider.js';
import { eventually, openDesk } from '../support/refund-desk.js';
import { send } from './visitors.js';

const HOST = 'inbox.example.com';
const idOf = (_, index) =>
  createHash('sha256')
    .update(String(index))
    .digest('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
const IDS = Array.from({ length: 400 }, idOf);
const entra = (more) => ({
  id_token: { email: 'entra@example.com', xms_edov: true, ...more },
  userinfo: { email: 'entra@example.com' },
});
const ACCOUNTS = {
  entra: entra({ groups: IDS.slice(0, 200) }),
  overage: entra({ hasgroups: true }),
  crowded: entra({ groups: IDS }),
  okta: {
    id_token: { email: 'okta@example.com' },
    userinfo: { email: 'okta@example.com', email_verified: true, groups: ['Everyone', 'Finance'] },
  },
  keycloak: { email: 'keycloak@example.com', groups: ['/finance'] },
};

let openId, desk, inbox;
const faults = [];

beforeAll(async () => {
  openId = await startOpenIdProvider(`https://${HOST}`, ACCOUNTS);
  desk = await openDesk({ single: { confirm: { approvers: ['group:finance', `group:${IDS[199]}`] } } });
  const settings = readSettings(openId.env, { port: 0 });
  inbox = await startInbox({ client: desk.client, settings, report: (error) => faults.push(error) });
});

afterAll(async () => {
  await inbox.stop();
  await Promise.all([desk.stop(), openId.stop()]);
  expect(faults).toEqual([]);
});

/** Keeps cookies as a browser does, which drops one of more than 4,096 bytes. */
function newBrowser() {
  const jar = new Map();
  async function call(path, body = undefined) {
    const headers = { host: HOST, cookie: [...jar.values()].join('; '), 'content-type': 'application/json' };
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const reply = await send(`http://127.0.0.1:${inbox.port}${path}`, { headers, ...post });
    for (const cookie of reply.headers['set-cookie'] ?? []) {
      if (cookie.includes('Max-Age=0')) jar.delete(cookie.split('=')[0]);
      else if (cookie.length <= 4096) jar.set(cookie.split('=')[0], cookie.split(';')[0]);
    }
    return reply;
  }
  async function signIn(account) {
    const { pathname, search } = await signInAtProvider((await call('/auth/sign-in')).headers.location, account);
    return call(pathname + search);
  }
  return { jar, call, signIn };
}

test.each(['entra', 'okta', 'keycloak'])('a member of a group at %s finds its request and approves', async (name) => {
  const asked = await desk.ask('single', name);
  const { call, signIn } = newBrowser();
  expect((await signIn(name)).status).toBe(303);
  const list = `/api/requests?job=${desk.jobs.single.refund.name}`;
  await eventually(async () => (await call(list)).json.items.map(({ runId }) => runId)).toContain(asked.runId);
  expect((await call('/api/answers', { ...asked, answer: 'approve' })).json.status).toBe('counted');
  expect((await desk.ended(asked.runId)).action.approvedBy).toEqual([`${name}@example.com`]);
});

test('nothing of a long session outlasts the next sign-in, or signing out', async () => {
  const { jar, call, signIn } = newBrowser();
  await signIn('entra');
  await signIn('okta');
  expect((await call('/api/me')).json).toMatchObject({ name: 'okta@example.com', groups: ['everyone', 'finance'] });
  await signIn('entra');
  await call('/auth/sign-out', {});
  expect([...jar.keys()]).toEqual(['__Host-countersign-signed-out']);
});

test.each([
  ['overage', 'left your groups out'],
  ['crowded', 'too many groups'],
])('a person whose groups cannot all be known is told why (%s)', async (account, reason) => {
  const { call, signIn } = newBrowser();
  expect((await signIn(account)).text).toContain(reason);
  expect((await call('/api/me')).status).toBe(401);
});
