import * as openid from 'openid-client';
import { CountersignError } from '../../workflows/core/error.js';
import { Refused } from './refused.js';
import type { OidcSettings } from './settings.js';

/** What must come back unchanged from the provider, in the same browser. */
export interface Checks {
  expectedState: string;
  expectedNonce: string;
  pkceCodeVerifier: string;
}

export interface Provider {
  begin(redirectUri: URL): Promise<{ location: URL; checks: Checks }>;
  /** The claims about the person who signed in. */
  finish(callback: URL, checks: Checks): Promise<Record<string, unknown>>;
}

const TIMEOUT_SECONDS = 10;

const describe = (error: unknown): string => {
  const { error: code, message } = error as Error & { error?: string };
  return code ?? message;
};

export async function discoverProvider(settings: OidcSettings): Promise<Provider> {
  const { issuer, clientId, clientSecret, scopes, nameClaim, groupsClaim } = settings;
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

  async function claimsFrom(callback: URL, checks: Checks): Promise<Record<string, unknown>> {
    const tokens = await openid.authorizationCodeGrant(config, callback, { ...checks, idTokenExpected: true });
    const claims = tokens.claims() as openid.IDToken;
    // Providers may keep these claims out of the ID token.
    const complete = nameClaim in claims && groupsClaim in claims;
    if (complete || !config.serverMetadata().userinfo_endpoint) return claims;
    const more = await openid.fetchUserInfo(config, tokens.access_token, claims.sub);
    return { ...claims, ...more };
  }

  return {
    async begin(redirectUri) {
      const checks = {
        expectedState: openid.randomState(),
        expectedNonce: openid.randomNonce(),
        pkceCodeVerifier: openid.randomPKCECodeVerifier(),
      };
      const location = openid.buildAuthorizationUrl(config, {
        redirect_uri: redirectUri.href,
        scope: scopes,
        state: checks.expectedState,
        nonce: checks.expectedNonce,
        code_challenge: await openid.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
        code_challenge_method: 'S256',
      });
      return { location, checks };
    },
    finish: (callback, checks) =>
      claimsFrom(callback, checks).catch((cause: unknown) => {
        throw new Refused('signed_out', `Signing in failed: ${describe(cause)}.`, { cause });
      }),
  };
}
