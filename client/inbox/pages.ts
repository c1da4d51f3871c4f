import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Inbox } from './inbox.js';
import { sessionOf } from './sign-in.js';

type Html = ReturnType<typeof html>;

const PAGES = ['/', '/decided', '/request', '/run', '/agents'];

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

const APP = html`<div id="app"></div>
    <noscript>The inbox needs JavaScript.</noscript>
    <script type="module" src="/assets/main.js"></script>`;

/** A page that needs neither a sign-in nor a script. */
export const messagePage = (heading: string, message: string): Html =>
  documentOf(html`<main class="alone card">
    <img src="/assets/icon.svg" alt="" width="44" height="44">
    <h1>${heading}</h1>
    <p>${message}</p>
    <a class="button primary" href="/">Go to the inbox</a>
  </main>`);

export function pageRoutes(inbox: Inbox): Hono {
  const session = sessionOf(inbox);
  const root = dirname(createRequire(import.meta.url).resolve('#inbox-script'));
  return new Hono()
    .get('/assets/*', serveStatic({ root, rewriteRequestPath: (path) => path.slice('/assets'.length) }))
    .get('/signed-out', (context) => context.html(messagePage('Signed out', 'You can close this page.')))
    .on('GET', PAGES, async (context) => {
      if (await session.read(context)) return context.html(documentOf(APP));
      const { pathname, search } = new URL(context.req.url);
      return context.redirect(`/auth/sign-in?next=${encodeURIComponent(pathname + search)}`, 303);
    });
}
