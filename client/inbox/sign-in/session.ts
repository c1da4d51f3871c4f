import { type Handler, Hono } from 'hono';
import type { Person } from '../../../workflows/core/values/people.js';
import type { Inbox } from '../inbox.js';
import { Refused } from '../refused.js';
import { type SealedCookie, sealedCookie } from './cookies.js';

const HOUR = 3600;
/** A change to someone's groups takes effect within this time. */
const SESSION_SECONDS = 8 * HOUR;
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

/** Without a provider, people come in by the links that the inbox printed. */
export function linkRoutes(inbox: Inbox): Hono {
  const useLink = 'Open a sign-in link that the inbox printed when it last started.';
  return new Hono()
    .get('/sign-in', () => Promise.reject(new Refused('signed_out', useLink)))
    .get('/link', async (context) => {
      const person = await inbox.seal.open<Required<Person>>('link', context.req.query('token'));
      if (!person) throw new Refused('signed_out', `This link is out of date. ${useLink}`);
      await sessionOf(inbox).write(context, person);
      return context.redirect('/', 303);
    });
}

export const signOut =
  (inbox: Inbox): Handler =>
  (context) => {
    sessionOf(inbox).clear(context);
    return context.body(null, 204);
  };
