import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { etag } from 'hono/etag';
import { html } from 'hono/html';
import type { Inbox } from './inbox.js';
import type { WayOut } from './refused.js';
import { sessionOf } from './sign-in/session.js';

type Html = ReturnType<typeof html>;

const PAGES = ['/', '/many', '/decided', '/request', '/run', '/agents'];

const documentOf = (body: Html): Html => html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>Countersign</title>
    <link rel="icon" href="/assets/icon.svg">
    <link rel="stylesheet" href="/assets/style.css">
  </head>
  <body>${body}</body>
</html>`;

/** The page is this person's for as long as it is open, whoever signs in meanwhile. */
const appFor = (name: string): Html => html`<div id="app" data-person="${name}"></div>
    <noscript>The inbox needs JavaScript.</noscript>
    <script type="module" src="/assets/main.js"></script>`;

const HOME: WayOut = { label: 'Go to the inbox', href: '/' };

/** A page that needs neither a sign-in nor a script. */
export const messagePage = (heading: string, message: string, { label, href } = HOME): Html =>
  documentOf(html`<main class="alone card">
    <img src="/assets/icon.svg" alt="" width="44" height="44">
    <h1>${heading}</h1>
    <p>${message}</p>
    <a class="button primary" href="${href}">${label}</a>
  </main>`);

export function assetRoutes(): Hono {
  const root = dirname(createRequire(import.meta.url).resolve('#inbox-script'));
  return new Hono().get(
    '/*',
    etag(),
    serveStatic({ root, rewriteRequestPath: (path) => path.slice('/assets'.length) }),
  );
}

export function pageRoutes(inbox: Inbox): Hono {
  const session = sessionOf(inbox);
  const signedOut = messagePage('Signed out', 'You can close this page.', { label: 'Sign in', href: '/' });
  return new Hono()
    .get('/signed-out', (context) => context.html(signedOut))
    .on('GET', PAGES, async (context) => {
      const person = await session.read(context);
      if (person) return context.html(documentOf(appFor(person.name)));
      const { pathname, search } = new URL(context.req.url);
      return context.redirect(`/auth/sign-in?next=${encodeURIComponent(pathname + search)}`, 303);
    });
}
