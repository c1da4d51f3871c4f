import { Hono } from 'hono';
import type { Person } from '../../workflows/core/values/people.js';
import { admit, personFromClaims } from './access.js';
import { type SealedCookie, sealedCookie } from './cookies.js';
import type { Inbox } from './inbox.js';
import type { Checks } from './oidc.js';
import { standardClaims } from './provider-claims.js';
import { Refused } from './refused.js';

const HOUR = 3600;
/** A change to someone's groups takes effect within this time. */
const SESSION_SECONDS = 8 * HOUR;
const SIGN_IN_SECONDS = HOUR / 4;
const LINK_SECONDS = 30 * 24 * HOUR;
const MAX_RETURN_LENGTH = 2400;

export const sessionOf = (inbox: Inbox): SealedCookie<Required<Person>> =>
  sealedCookie(inbox, 'session', SESSION_SECONDS);

export async function signInLink({ seal, url }: Inbox, person: Person): Promise<string> {
  return new URL(`/auth/link?token=${await seal.close('link', person, LINK_SECONDS)}`, url).href;
}

/** Where to go after signing in: a page of this inbox, whatever was asked for. */
export function returnAddress(wanted: string | undefined, home: URL): string {
  const url = URL.canParse(wanted ?? '', home.href) ? new URL(wanted ?? '', home) : home;
  const own = url.href.startsWith(home.href) && !url.pathname.startsWith('/auth/');
  return own && url.href.length <= MAX_RETURN_LENGTH ? url.href : home.href;
}

export function signInRoutes(inbox: Inbox): Hono {
  const { settings, provider, seal, url } = inbox;
  const session = sessionOf(inbox);
  const routes = new Hono().post('/sign-out', (context) => {
    session.clear(context);
    return context.body(null, 204);
  });

  const { oidc } = settings;
  if (!provider || !oidc) {
    const useLink = 'Open a sign-in link that the inbox printed when it last started.';
    return routes
      .get('/sign-in', () => Promise.reject(new Refused('signed_out', useLink)))
      .get('/link', async (context) => {
        const person = await seal.open<Required<Person>>('link', context.req.query('token'));
        if (!person) throw new Refused('signed_out', `This link is out of date. ${useLink}`);
        await session.write(context, person);
        return context.redirect('/', 303);
      });
  }

  const begun = sealedCookie<{ checks: Checks; next: string }>(inbox, 'sign-in', SIGN_IN_SECONDS);
  const callback = new URL('/auth/callback', url);
  return routes
    .get('/sign-in', async (context) => {
      const { location, checks } = await provider.begin(callback);
      await begun.write(context, { checks, next: returnAddress(context.req.query('next'), url) });
      return context.redirect(location.href, 303);
    })
    .get('/callback', async (context) => {
      const flow = await begun.read(context);
      if (!flow) throw new Refused('signed_out', 'Signing in took too long, or began in another browser.');
      // Behind a proxy, the address that reached us is not the one that the provider knows.
      const sent = await provider.finish(new URL(new URL(context.req.url).search, callback), flow.checks);
      const claims = standardClaims(sent, { ...oidc, allowed: settings.allowed });
      const person = personFromClaims(claims, oidc, { withSlack: settings.slack !== undefined });
      await session.write(context, admit(person, settings));
      begun.clear(context);
      return context.redirect(flow.next, 303);
    });
}
