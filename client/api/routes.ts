import { type Context, Hono } from 'hono';
import type { Inbox } from '../inbox/inbox.js';
import { bodyText, parse, parseBody } from '../inbox/parsing.js';
import { ownPostsOnly } from '../inbox/protections.js';
import { Refused } from '../inbox/refused.js';
import type { Wait } from '../tools/transport.js';
import { type AgentTransport, createAdmission } from './admission.js';
import type { ServeMcp } from './mcp.js';
import { openApiDocument } from './openapi.js';
import { StartBody, WaitQuery } from './schemas.js';

/** Less than the minute after which MCP clients give a call up. */
const MCP_WAIT_SECONDS = 45;

function waitOf({ req }: Context, defaultSeconds = 0): Wait {
  const { wait = defaultSeconds, until } = parse(WaitQuery, req.query());
  return { waitMs: wait * 1000, until, signal: req.raw.signal };
}

async function loadMcp(inbox: Inbox): Promise<ServeMcp> {
  const { createMcp } = await import('./mcp.js').catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== 'ERR_MODULE_NOT_FOUND' || !cause.message.includes('@modelcontextprotocol/')) throw cause;
    const install = 'npm install @modelcontextprotocol/server@2';
    throw new Refused('not_set_up', `This inbox lacks the MCP library. Run "${install}" beside it, and restart it.`);
  });
  return createMcp(inbox);
}

/** Everything that an agent's token opens. No cookie counts here, and no route leads to an answer. */
export function agentRoutes(inbox: Inbox): Hono {
  const admit = createAdmission(inbox.client, inbox.secret, inbox.stopping);
  const agentOf = ({ req }: Context): Promise<AgentTransport> => admit(req.header('authorization'));
  let mcp: Promise<ServeMcp> | undefined;

  return new Hono()
    .get('/v1/openapi.json', async (context) => {
      const jobs = context.req.header('authorization') ? await (await agentOf(context)).list() : [];
      return context.json(openApiDocument(inbox.url, jobs));
    })
    .get('/v1/jobs', async (context) => context.json({ jobs: await (await agentOf(context)).list() } as object))
    .post('/v1/jobs/:job/runs', async (context) => {
      const agent = await agentOf(context);
      const { input, ...ids } = await parseBody(StartBody, context);
      const given = Object.fromEntries(Object.entries(ids).filter(([, value]) => value !== null));
      const call = { ...given, tool: context.req.param('job'), arguments: input };
      return context.json<object>(await agent.call(call, waitOf(context)));
    })
    .get('/v1/runs/:runId{.+}', async (context) =>
      context.json<object>(await (await agentOf(context)).read(context.req.param('runId'), waitOf(context))),
    )
    .delete('/v1/runs/:runId{.+}', async (context) =>
      context.json<object>(await (await agentOf(context)).cancel(context.req.param('runId'))),
    )
    .all('/v1/*', () => Promise.reject(new Refused('not_found', 'There is no such operation. See /v1/openapi.json.')))
    .all('/mcp', ownPostsOnly(inbox.url), async (context) => {
      const agent = await agentOf(context);
      mcp ??= loadMcp(inbox);
      return (await mcp)(context.req.raw, await bodyText(context), agent, waitOf(context, MCP_WAIT_SECONDS));
    });
}
