import type { RequestOptions } from '@modelcontextprotocol/client';
import { type Notification, Server, type ServerCapabilities, type ServerContext } from '@modelcontextprotocol/server';
import { quotedIn } from '../../activities/agents/mcp/quoted-numbers.js';
import { withUsableOutputSchema } from '../../activities/agents/mcp/tool-schema.js';
import { describeInexact } from '../../workflows/core/values/exact-json.js';
import { COLLECT_TOOL, notice } from './agent-replies.js';
import { type AllowRules, isAllowed } from './allow-rules.js';
import type { Gate } from './gate.js';
import type { GatewayCall } from './policy.js';
import type { Era, Upstream } from './upstream.js';

/** Any other method could change something unasked, so it is not passed on. */
const PASSED_ON = {
  resources: [
    'resources/list',
    'resources/templates/list',
    'resources/read',
    'resources/subscribe',
    'resources/unsubscribe',
  ],
  prompts: ['prompts/list', 'prompts/get'],
  completions: ['completion/complete'],
  logging: ['logging/setLevel'],
} as const;

function mirroredCapabilities(upstream: Upstream, era: Era): ServerCapabilities {
  const { tools, prompts, completions, resources, logging } = upstream.capabilities;
  // The two revisions go about logs and subscriptions to resources too differently to translate.
  const both2025 = era === 'legacy' && upstream.era === 'legacy';
  const offered = both2025
    ? { resources, logging }
    : { resources: resources && { listChanged: resources.listChanged } };
  return { tools, prompts, completions, ...offered };
}

/** Cancellation goes up, and progress comes down. */
function relayed({ mcpReq: { signal, _meta, notify } }: ServerContext): RequestOptions {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return { signal };
  return {
    signal,
    onprogress: (progress) =>
      void notify({ method: 'notifications/progress', params: { ...progress, progressToken } }).catch(() => {}),
  };
}

/** A server that looks like the upstream, and sends the calls that need approval to the gate. */
export function createMirror(upstream: Upstream, gate: Gate, rules: AllowRules, era: Era): Server {
  const capabilities = mirroredCapabilities(upstream, era);
  const server = new Server(upstream.info, { capabilities, instructions: upstream.instructions });

  // A notification is dropped if the client has gone, or was never offered that kind.
  const notify = (notification: Notification): void => void server.notification(notification).catch(() => {});
  upstream.listeners.add(notify);
  server.onclose = () => upstream.listeners.delete(notify);

  for (const [capability, methods] of Object.entries(PASSED_ON)) {
    for (const method of capabilities[capability as keyof typeof PASSED_ON] ? methods : []) {
      server.setRequestHandler(method, ({ params }, context) => upstream.request({ method, params }, relayed(context)));
    }
  }
  if (!capabilities.tools) return server;

  server.setRequestHandler('tools/list', async ({ method, params }, context) => {
    upstream.forgetTools();
    const page = await upstream.request({ method, params }, relayed(context));
    const tools = page.tools.filter(({ name }) => name !== COLLECT_TOOL.name).map(withUsableOutputSchema);
    return { ...page, tools: page.nextCursor === undefined ? [...tools, COLLECT_TOOL] : tools };
  });

  server.setRequestHandler('tools/call', async ({ params: { name, arguments: values, _meta } }, context) => {
    const { signal } = context.mcpReq;
    const [long] = quotedIn({ _meta });
    if (long)
      return notice('invalid', `Nothing was called: ${describeInexact({ ...long, path: long.path.slice(1) })}.`);
    if (name === COLLECT_TOOL.name) {
      return server.projectCallToolResult(await gate.collect(String(values?.id).trim(), signal), undefined);
    }
    // With the upstream down, the gate can still replay a result, and otherwise says what is wrong.
    const tool = await upstream.tool(name).catch(() => undefined);
    const result =
      tool && isAllowed(tool, rules)
        ? await upstream.callAllowed(tool, { name, arguments: values, _meta }, relayed(context))
        : await gate.call({ tool: name, arguments: values ?? {} } as GatewayCall, tool, signal);
    return server.projectCallToolResult(result, tool?.outputSchema);
  });
  return server;
}
