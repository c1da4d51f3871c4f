/** A real OpenID provider on loopback. Only its sign-in page is ours, and it asks for no password. */

import { generateKeyPairSync } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { serveOnLoopback } from './loopback.js';

const FORM = `<!doctype html><html lang="en"><title>Provider</title>
<form method="post"><label>Account <input name="account"></label><button>Sign in</button></form>`;

/** An account is its claims, or `{ id_token, userinfo }` with the claims for each. */
export async function startOpenIdProvider(inboxUrl, accounts) {
  const server = await serveOnLoopback(async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return provider.callback()(request, response);
    if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(FORM);
    const accountId = new URLSearchParams(await readText(request)).get('account');
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  const client = { client_id: 'inbox', client_secret: 'client+secret/for:tests' };
  const provider = new Provider(server.url, {
    clients: [{ ...client, redirect_uris: [`${inboxUrl}/auth/callback`] }],
    claims: { email: ['email', 'email_verified'], profile: ['groups', 'nickname', 'xms_edov', 'hasgroups'] },
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: (use) => ({ sub, ...(accounts[sub]?.[use] ?? { email_verified: true, ...accounts[sub] }) }),
    }),
    conformIdTokenClaims: !Object.values(accounts).some(({ id_token }) => id_token),
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    cookies: { keys: ['cookie-key-for-tests'] },
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    ttl: Object.fromEntries(['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((kind) => [kind, 600])),
    renderError: (context, fault) => {
      context.body = fault;
    },
  });
  return {
    env: {
      COUNTERSIGN_OIDC_ISSUER: server.url,
      COUNTERSIGN_OIDC_CLIENT_ID: client.client_id,
      COUNTERSIGN_OIDC_CLIENT_SECRET: client.client_secret,
      COUNTERSIGN_INBOX_SECRET: 'a secret that every inbox of this test shares',
      COUNTERSIGN_INBOX_ALLOW: '@example.com',
      COUNTERSIGN_INBOX_URL: inboxUrl,
    },
    stop: server.stop,
  };
}

/** Follows the provider's redirects as a browser would, and returns the one that leads back to the inbox. */
export async function signInAtProvider(start, account) {
  let location = new URL(start);
  const { origin } = location;
  const cookies = [];
  while (location.origin === origin) {
    const form = location.pathname.startsWith('/interaction/') && { method: 'POST', body: `account=${account}` };
    const { headers } = await fetch(location, { redirect: 'manual', headers: { cookie: cookies.join('; ') }, ...form });
    cookies.push(...headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
    if (!headers.has('location')) throw new Error(`The provider stopped at ${location.pathname}.`);
    location = new URL(headers.get('location'), location);
  }
  return location;
}
