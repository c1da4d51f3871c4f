import { Hono } from 'hono';
import { etag } from 'hono/etag';
import { agentRoutes } from '../api/routes.js';
import { createAnswering } from './answering.js';
import { apiRoutes } from './api.js';
import type { ErrorBody } from './api-types.js';
import type { Inbox } from './inbox.js';
import { messagePage, pageRoutes } from './pages.js';
import { limitBody, ownHostOnly, ownPostsOnly, protectPages } from './protections.js';
import { asRefused, Refused } from './refused.js';
import { signInRoutes } from './sign-in.js';
import { slackRoutes } from './slack-clicks.js';

const FOR_AGENTS = /^\/(v1|mcp)(\/|$)/;

/** The order matters: each protection covers only what comes after it. */
export function createApp(inbox: Inbox): Hono {
  const sendAnswer = createAnswering(inbox);
  const app = new Hono().use(protectPages, async (context, next) => {
    await next();
    context.header('cache-control', context.req.path.startsWith('/assets/') ? 'no-cache' : 'no-store');
  });

  // Probes come by IP address.
  app.get('/healthz', (context) => context.json({ status: 'ok' }));
  app.use(ownHostOnly(inbox.url), limitBody);
  // Slack's posts carry a signature and no cookie.
  if (inbox.settings.slack) app.route('/slack', slackRoutes(inbox, inbox.settings.slack, sendAnswer));
  // Agents carry a token, which no browser sends by itself.
  app.route('/', agentRoutes(inbox));
  app.use(ownPostsOnly(inbox.url));
  app.use('/assets/*', etag());
  app.route('/auth', signInRoutes(inbox));
  app.route('/api', apiRoutes(inbox, sendAnswer));
  app.route('/', pageRoutes(inbox));
  app.all('*', () => Promise.reject(new Refused('not_found', 'There is nothing at this address.')));

  return app.onError((error, context) => {
    const { code, message, status } = asRefused(error);
    if (code === 'unexpected') inbox.report(error);
    if (code === 'unauthorized') context.header('www-authenticate', 'Bearer');
    if (code === 'rate_limited' && FOR_AGENTS.test(context.req.path)) context.header('retry-after', '10');
    if (FOR_AGENTS.test(context.req.path) || /^\/(api|slack)\//.test(context.req.path))
      return context.json<ErrorBody>({ error: { code, message } }, status);
    return context.html(messagePage(code === 'signed_out' ? 'Sign in' : 'This did not work', message), status);
  });
}
