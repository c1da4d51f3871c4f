import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { Refused } from './refused.js';
import { isLoopback } from './settings.js';

/** The largest draft, and room for the rest of an answer. */
export const MAX_BODY_BYTES = BOUNDS.valueBytes + 32 * 1024;

const SELF = ["'self'"];
const NONE = ["'none'"];

export const protectPages: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    fontSrc: SELF,
    connectSrc: SELF,
    formAction: NONE,
    baseUri: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: 'DENY',
  referrerPolicy: 'same-origin',
  // Whoever ends TLS decides this for the domain.
  strictTransportSecurity: false,
});

const withinLimit = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError: () => {
    throw new Refused('too_large', `A request's body may hold at most ${MAX_BODY_BYTES / 1024} KiB.`);
  },
});

export const limitBody: MiddlewareHandler = (context, next) => {
  const { url, method, headers, body, signal } = context.req.raw;
  // Hono copies a request whose length is not declared, and Node can copy only a Request of its own.
  if (body && !headers.has('content-length'))
    context.req.raw = new Request(url, { method, headers, body, signal, duplex: 'half' } as RequestInit);
  return withinLimit(context, next);
};

/** A site that points its own name at this address would otherwise count as the same origin. */
export const ownHostOnly =
  (url: URL): MiddlewareHandler =>
  async (context, next) => {
    const given = `${url.protocol}//${context.req.header('host') ?? ''}`;
    const host = URL.canParse(given) ? new URL(given) : undefined;
    if (host?.href === url.href) return next();
    // `localhost` for `127.0.0.1`. Any other name may come from a proxy, which a redirect would send in circles.
    const isAlias = host?.port === url.port && isLoopback(host.hostname) && isLoopback(url.hostname);
    const { pathname, search } = new URL(context.req.url);
    const href = url.origin + pathname + search;
    if (isAlias && context.req.header('sec-fetch-dest') === 'document') return context.redirect(href, 303);
    const wayOut = { label: 'Go there', href };
    throw new Refused('wrong_host', `This inbox answers only at ${url.origin}.`, { wayOut });
  };

/** Browsers name the site that a post comes from, and send JSON to another site only with its consent. */
export const ownPostsOnly =
  (url: URL): MiddlewareHandler =>
  async (context, next) => {
    if (!['GET', 'HEAD'].includes(context.req.method)) {
      const { origin = url.origin, 'sec-fetch-site': site = 'same-origin', ...headers } = context.req.header();
      if (origin !== url.origin || site !== 'same-origin') {
        throw new Refused('forbidden', 'Posts from other sites are refused.');
      }
      if (!/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
        throw new Refused('forbidden', 'Post JSON, with the content type application/json.');
      }
    }
    await next();
  };
