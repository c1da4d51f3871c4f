/** Where identity providers depart from OpenID's standard claims. */

import { isObject } from '../../../workflows/core/values/json.js';
import { normalise } from '../../../workflows/core/values/people.js';
import { Refused } from '../refused.js';
import type { OidcSettings } from '../settings.js';

type Claims = Record<string, unknown>;
type Expected = Pick<OidcSettings, 'nameClaim' | 'groupsClaim'> & { allowed: string[] };

const GOOGLE = /^(https:\/\/)?accounts\.google\.com$/;
const GMAIL = ['gmail.com', 'googlemail.com'];
const ENTRA = /^https:\/\/(login\.microsoftonline\.(com|us)|sts\.windows\.net)\//;

const textOf = (claim: unknown): string => (typeof claim === 'string' ? normalise(claim) : '');

/**
 * Anyone can open a personal Google account under an address that they can read once, and keep it after they have left
 * the company. It is `email_verified` too. Only `hd` says that the company manages the account.
 */
function requireGoogleHosted({ email, hd }: Claims, allowed: string[]): void {
  const domain = textOf(email).split('@').at(-1) as string;
  const workspace = textOf(hd);
  // One Workspace can have several domains.
  if (workspace ? workspace === domain || allowed.includes(`@${workspace}`) : GMAIL.includes(domain)) return;
  throw new Refused('forbidden', `This Google account is not managed by ${domain}. Sign in with your work account.`);
}

/**
 * Entra's `email` is whatever a profile says. The optional `xms_edov` vouches for it. Without that claim, a member's
 * sign-in name does, since administrators set it, in a domain that the tenant has verified.
 */
function entraVouches({ iss, idp = iss, acct = 0, email, preferred_username, xms_edov }: Claims): boolean {
  if (xms_edov !== undefined) return ['true', '1'].includes(String(xms_edov));
  const member = ENTRA.test(String(iss)) && idp === iss && String(acct) === '0';
  return member && textOf(email) === textOf(preferred_username);
}

/** Past 200 groups, Entra sends a pointer to its own API in their place. */
function requireGroups(claims: Claims, groupsClaim: string): void {
  const { _claim_names: elsewhere, hasgroups } = claims;
  const leftOut = (isObject(elsewhere) && groupsClaim in elsewhere) || (groupsClaim === 'groups' && hasgroups);
  if (!leftOut || groupsClaim in claims) return;
  throw new Refused(
    'forbidden',
    'Your provider left your groups out, as Entra ID does past 200. Have it send only the groups assigned to this application.',
  );
}

/** Keycloak sends paths. A job may name `/finance` with or without the slash, but `/emea/finance` is another group. */
const namesOf = (group: unknown): unknown[] =>
  typeof group === 'string' && /^\/[^/]/.test(group) ? [group.slice(1), group] : [group];

/** The claims as the standard has them. Refuses those that would pass for more, or for less, than they are. */
export function standardClaims(claims: Claims, { nameClaim, groupsClaim, allowed }: Expected): Claims {
  const byAddress = nameClaim === 'email' && typeof claims.email === 'string';
  const verified = claims.email_verified ?? entraVouches(claims);
  if (byAddress && GOOGLE.test(String(claims.iss))) requireGoogleHosted(claims, allowed);
  if (byAddress && ENTRA.test(String(claims.iss)) && !verified) {
    const fix = 'An administrator can add the optional claim xms_edov to the ID token.';
    throw new Refused('forbidden', `Entra ID does not say that your email address is verified. ${fix}`);
  }
  requireGroups(claims, groupsClaim);
  return { ...claims, email_verified: verified, [groupsClaim]: [claims[groupsClaim]].flat().flatMap(namesOf) };
}
