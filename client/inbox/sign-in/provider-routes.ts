/** Signing in at an OpenID provider. Each tab has a sign-in of its own, so that several can be under way. */

import { Hono } from 'hono';
import type { Inbox } from '../inbox.js';
import { asRefused, Refused } from '../refused.js';
import type { OidcSettings } from '../settings.js';
import { admit, personFromClaims } from './access.js';
import { plainCookie } from './cookies.js';
import type { Provider } from './oidc.js';
import { standardClaims } from './provider-claims.js';
import { returnAddress, sessionOf } from './session.js';

const SIGN_IN_SECONDS = 15 * 60;
/** Long after a sign-in has run out, its state still says where the person wanted to go. */
const STATE_SECONDS = 30 * 24 * 3600;
const SIGNED_OUT_SECONDS = 30 * 24 * 3600;
const ID_LENGTH = 12;

interface State {
  nonce: string;
  next: string;
}

export function providerRoutes(inbox: Inbox, provider: Provider, oidc: OidcSettings): Hono {
  const { settings, seal, url } = inbox;
  const session = sessionOf(inbox);
  const callback = new URL('/auth/callback', url);
  // The provider still knows whoever signed out here, and would let the next person in as them.
  const signedOut = plainCookie(url, 'signed-out', SIGNED_OUT_SECONDS);
  // Ties a sign-in to its browser. The rest travels as the state, so that fifty tabs still fit in one header.
  const verifierOf = ({ nonce }: State) => plainCookie(url, `sign-in-${nonce.slice(0, ID_LENGTH)}`, SIGN_IN_SECONDS);

  return new Hono()
    .post('/sign-out', async (context, next) => {
      signedOut.write(context, 'yes');
      await next();
    })
    .get('/sign-in', async (context) => {
      const { nonce, verifier } = provider.newSecrets();
      const begun: State = { nonce, next: returnAddress(context.req.query('next'), url) };
      const state = await seal.close('sign-in', begun, STATE_SECONDS);
      const askWho = context.req.query('account') === 'other' || signedOut.read(context) !== undefined;
      verifierOf(begun).write(context, verifier);
      return context.redirect(await provider.begin(callback, { state, nonce, verifier }, { askWho }), 303);
    })
    .get('/callback', async (context) => {
      const state = context.req.query('state') ?? '';
      const begun = await seal.open<State>('sign-in', state);
      const again = `/auth/sign-in?next=${encodeURIComponent(begun?.next ?? '/')}`;
      try {
        const verifier = begun && verifierOf(begun).read(context);
        if (!verifier) throw new Refused('signed_out', 'Signing in took too long, or began in another browser.');
        verifierOf(begun).clear(context);
        // Behind a proxy, the address that reached us is not the one that the provider knows.
        const reply = new URL(new URL(context.req.url).search, callback);
        const sent = await provider.finish(reply, { state, nonce: begun.nonce, verifier });
        const claims = standardClaims(sent, { ...oidc, allowed: settings.allowed });
        const person = personFromClaims(claims, oidc, { withSlack: settings.slack !== undefined });
        await session.write(context, admit(person, settings));
        signedOut.clear(context);
        return context.redirect(begun.next, 303);
      } catch (error) {
        const { code, message, cause } = asRefused(error);
        const other = { label: 'Use another account', href: `${again}&account=other` };
        throw new Refused(code, message, {
          cause,
          wayOut: code === 'signed_out' ? { label: 'Sign in', href: again } : other,
        });
      }
    });
}
