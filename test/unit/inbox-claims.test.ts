import { afterAll, beforeAll, expect, test } from 'vitest';
import { readSettings } from '../../client/inbox/settings.js';
import { personFromClaims } from '../../client/inbox/sign-in/access.js';
import { discoverProvider } from '../../client/inbox/sign-in/oidc.js';
import { signInAtProvider, startOpenIdProvider } from '../support/openid-provider.js';

const INBOX = 'https://inbox.example.com';
const [email, other] = ['lead@example.com', 'other@example.com'];
const groups = ['finance'];
const ACCOUNTS = {
  thin: { id_token: { email, groups }, userinfo: { email, email_verified: true, groups: ['sales'] } },
  nicknamed: { id_token: { nickname: email, groups }, userinfo: { email } },
  changed: { id_token: { email, email_verified: true }, userinfo: { email: other, groups } },
  unvouched: { id_token: { email }, userinfo: { email: other, email_verified: true } },
};

let openId;
beforeAll(async () => {
  openId = await startOpenIdProvider(INBOX, ACCOUNTS);
});
afterAll(() => openId.stop());

async function signIn(account, env = {}, withSlack = false) {
  const { oidc } = readSettings({ ...openId.env, ...env });
  const provider = await discoverProvider(oidc, { withSlack });
  const checks = { state: 'any', ...provider.newSecrets() };
  const location = await provider.begin(new URL('/auth/callback', INBOX), checks, { askWho: false });
  const callback = await signInAtProvider(location, account);
  return personFromClaims(await provider.finish(callback, checks), oidc, { withSlack });
}

test('a claim that the ID token lacks comes from the user info, and the others from the token', async () => {
  expect(await signIn('thin')).toEqual({ name: email, groups });
  expect(await signIn('nicknamed', { COUNTERSIGN_OIDC_NAME_CLAIM: 'nickname' }, true)).toEqual({ name: email, groups });
});

test('one address being verified says nothing of another', async () => {
  expect(await signIn('changed')).toEqual({ name: email, groups });
  await expect(signIn('unvouched')).rejects.toThrow(/verified/);
});
