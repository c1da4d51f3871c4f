import * as openid from 'openid-client';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { Refused } from '../refused.js';
import type { OidcSettings } from '../settings.js';

/** What must come back unchanged from the provider, in the same browser. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

export interface Provider {
  newSecrets(): Omit<Checks, 'state'>;
  /** With `askWho`, the provider asks who is there even if it remembers someone. */
  begin(redirectUri: URL, checks: Checks, options: { askWho: boolean }): Promise<URL>;
  /** The claims about the person who signed in. */
  finish(callback: URL, checks: Checks): Promise<Record<string, unknown>>;
}

const TIMEOUT_SECONDS = 10;

const describe = (error: unknown): string => {
  const { error: code, message } = error as Error & { error?: string };
  return code ?? message;
};

/** The ID token goes first. `email_verified` vouches only for the address that it came with. */
function mergeClaims(token: Record<string, unknown>, info: Record<string, unknown>): Record<string, unknown> {
  const merged = { ...info, ...token };
  const vouching = [token, info].find(({ email, email_verified }) => email === merged.email && email_verified != null);
  return { ...merged, email_verified: vouching?.email_verified };
}

export async function discoverProvider(
  settings: OidcSettings,
  { withSlack }: { withSlack: boolean },
): Promise<Provider> {
  const { issuer, clientId, clientSecret, scopes, nameClaim, groupsClaim } = settings;
  const needed = [nameClaim, groupsClaim, ...(nameClaim === 'email' ? ['email_verified'] : withSlack ? ['email'] : [])];
  const config = await openid
    .discovery(issuer, clientId, undefined, openid.ClientSecretPost(clientSecret), {
      timeout: TIMEOUT_SECONDS,
      // The settings allow plain http on loopback only.
      execute: issuer.protocol === 'http:' ? [openid.allowInsecureRequests] : [],
    })
    .catch((cause: unknown) => {
      const message = `No OpenID provider answers at ${issuer.href} (${describe(cause)}). Check COUNTERSIGN_OIDC_ISSUER.`;
      throw new CountersignError('unreachable', message, { cause });
    });

  async function claimsFrom(callback: URL, { state, nonce, verifier }: Checks): Promise<Record<string, unknown>> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await openid.authorizationCodeGrant(config, callback, { ...checks, idTokenExpected: true });
    const claims = tokens.claims() as openid.IDToken;
    // Providers may keep any of these out of the ID token. Okta sends `email` there, but not `email_verified`.
    const complete = needed.every((claim) => claim in claims);
    if (complete || !config.serverMetadata().userinfo_endpoint) return claims;
    return mergeClaims(claims, await openid.fetchUserInfo(config, tokens.access_token, claims.sub));
  }

  return {
    newSecrets: () => ({ nonce: openid.randomNonce(), verifier: openid.randomPKCECodeVerifier() }),
    begin: async (redirectUri, { state, nonce, verifier }, { askWho }) =>
      openid.buildAuthorizationUrl(config, {
        redirect_uri: redirectUri.href,
        scope: scopes,
        state,
        nonce,
        code_challenge: await openid.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        // Google documents no `login`.
        ...(askWho && { prompt: issuer.hostname === 'accounts.google.com' ? 'select_account' : 'login' }),
      }),
    finish: (callback, checks) =>
      claimsFrom(callback, checks).catch((cause: unknown) => {
        throw new Refused('signed_out', `Signing in failed: ${describe(cause)}.`, { cause });
      }),
  };
}
