import { Hono } from 'hono';
import { timeout } from 'hono/timeout';
import { LRUCache } from 'lru-cache';
import { CountersignError } from '../../workflows/core/values/error.js';
import { agentRoutes } from '../api/routes.js';
import { createAnswering } from './answering.js';
import { apiRoutes } from './api.js';
import type { ErrorBody } from './api-types.js';
import type { Inbox } from './inbox.js';
import { assetRoutes, messagePage, pageRoutes } from './pages.js';
import { limitBody, ownHostOnly, ownPostsOnly, protectPages } from './protections.js';
import { asRefused, isOutage, Refused } from './refused.js';
import { providerRoutes } from './sign-in/provider-routes.js';
import { linkRoutes, signOut } from './sign-in/session.js';
import { slackRoutes } from './slack/clicks.js';

const FOR_AGENTS = /^\/(v1|mcp)(\/|$)/;
const FOR_SCRIPTS = /^\/(api|slack)\//;

/** A call to a Temporal that hangs would end only when its connection is given up. */
const LONGEST_CALL_MS = 45_000;
const tooSlow = (): Refused =>
  asRefused(new CountersignError('unreachable', `Temporal gave no reply in ${LONGEST_CALL_MS} ms.`));

/** The order matters: each protection covers only what comes after it. */
export function createApp(inbox: Inbox): Hono {
  const sendAnswer = createAnswering(inbox);
  const app = new Hono().use(protectPages, async (context, next) => {
    await next();
    context.header('cache-control', context.req.path.startsWith('/assets/') ? 'no-cache' : 'no-store');
  });

  // Probes come by IP address.
  app.get('/healthz', (context) => context.json({ status: 'ok' }));
  // The page that names the right host needs its styles too.
  app.route('/assets', assetRoutes());
  app.use(ownHostOnly(inbox.url), limitBody);
  // Slack's posts carry a signature and no cookie.
  if (inbox.settings.slack) app.route('/slack', slackRoutes(inbox, inbox.settings.slack, sendAnswer));
  // Agents carry a token, which no browser sends by itself.
  app.route('/', agentRoutes(inbox));
  app.use(ownPostsOnly(inbox.url));
  const { provider, settings } = inbox;
  app.route('/auth', provider && settings.oidc ? providerRoutes(inbox, provider, settings.oidc) : linkRoutes(inbox));
  app.post('/auth/sign-out', signOut(inbox));
  app.use('/api/*', timeout(LONGEST_CALL_MS, tooSlow));
  app.route('/api', apiRoutes(inbox, sendAnswer));
  app.route('/', pageRoutes(inbox));
  app.all('*', () => Promise.reject(new Refused('not_found', 'There is nothing at this address.')));

  // Every open page meets an outage every few seconds, and the log needs it once a minute.
  const logged = new LRUCache<string, true>({ max: 10, ttl: 60_000 });
  return app.onError((error, context) => {
    const refused = asRefused(error);
    const { code, message, status, wayOut } = refused;
    if (code === 'unexpected' || (isOutage(refused) && !logged.has(code))) {
      logged.set(code, true);
      inbox.report(refused.cause ?? error);
    }
    if (code === 'unauthorized') context.header('www-authenticate', 'Bearer');
    const isForAgent = FOR_AGENTS.test(context.req.path);
    if (code === 'rate_limited' && isForAgent) context.header('retry-after', '10');
    if (isForAgent || FOR_SCRIPTS.test(context.req.path))
      return context.json<ErrorBody>({ error: { code, message } }, status);
    return context.html(messagePage(code === 'signed_out' ? 'Sign in' : 'This did not work', message, wayOut), status);
  });
}
