import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { CountersignError } from '../../workflows/core/values/error.js';
import type { Person } from '../../workflows/core/values/people.js';
import type { Countersign } from '../types.js';
import { createApp } from './app.js';
import type { Inbox } from './inbox.js';
import type { InboxSettings } from './settings.js';
import { discoverProvider } from './sign-in/oidc.js';
import { createSeal } from './sign-in/seal.js';
import { signInLink } from './sign-in/session.js';

export interface InboxOptions {
  /** It stays the caller's to close. */
  client: Countersign;
  settings: InboxSettings;
  report(error: unknown): void;
}

export interface RunningInbox {
  /** The address that people use, with no slash at its end. */
  url: string;
  port: number;
  /** Empty with OpenID Connect. */
  links: { person: Required<Person>; url: string }[];
  /** Ends agents' waits, and finishes the answers that are on their way first. */
  stop(): Promise<void>;
}

async function listen({ host, port }: InboxSettings): Promise<Server> {
  const server = createServer().listen(port, host);
  await once(server, 'listening').catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === 'EADDRINUSE'
      ? new CountersignError('port_in_use', `Port ${port}, for the inbox, is in use. Free it or choose another.`)
      : new CountersignError('invalid_option', `The inbox cannot listen on ${host}: ${cause.message}`, { cause });
  });
  return server;
}

export async function startInbox({ client, settings, report }: InboxOptions): Promise<RunningInbox> {
  const provider =
    settings.oidc && (await discoverProvider(settings.oidc, { withSlack: settings.slack !== undefined }));
  const server = await listen(settings);
  const { port } = server.address() as AddressInfo;
  const url = settings.url ?? new URL(`http://${isIPv6(settings.host) ? `[${settings.host}]` : settings.host}:${port}`);

  const unfinished = new Set<Promise<unknown>>();
  function finishLater(work: Promise<unknown>): void {
    const tracked = work.catch(report).finally(() => unfinished.delete(tracked));
    unfinished.add(tracked);
  }

  const secret = settings.secret ?? randomBytes(32).toString('base64');
  const seal = createSeal(secret);
  const stopping = new AbortController();
  const inbox: Inbox = {
    client,
    settings,
    url,
    secret,
    seal,
    stopping: stopping.signal,
    provider,
    report,
    finishLater,
  };
  // The worker shares this process under `dev`, and its agents need the real Request and Response.
  const handle = getRequestListener(createApp(inbox).fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => finishLater(handle(request, response)));

  return {
    url: url.origin,
    port,
    links: await Promise.all(settings.people.map(async (person) => ({ person, url: await signInLink(inbox, person) }))),
    async stop() {
      const closed = once(server.close(), 'close');
      stopping.abort();
      // Twice, since a click's request can end by leaving work behind.
      await Promise.all(unfinished);
      server.closeAllConnections();
      await Promise.all([...unfinished, closed]);
    },
  };
}
