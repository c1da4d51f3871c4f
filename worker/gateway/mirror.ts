import type { RequestOptions } from '@modelcontextprotocol/client';
import {
  type CallToolRequest,
  type CallToolResult,
  type Implementation,
  type Notification,
  type RequestMethod,
  type ResultTypeMap,
  Server,
  type ServerCapabilities,
  type ServerContext,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/server';
import { type AllowRules, isAllowed } from './allowed.js';
import type { Gate } from './gate.js';
import type { ToolCall } from './gated-calls.js';
import { intercept, type Relay } from './relay.js';
import { COLLECT_TOOL } from './replies.js';

export type Era = 'legacy' | 'modern';

/** The server behind the gateway. */
export interface Upstream {
  info: Implementation;
  capabilities: ServerCapabilities;
  instructions?: string;
  era: Era;
  request<Method extends RequestMethod>(
    request: { method: Method; params?: Record<string, unknown> },
    options: RequestOptions,
  ): Promise<ResultTypeMap[Method]>;
  callTool(tool: Tool, params: CallToolRequest['params'], options: RequestOptions): Promise<CallToolResult>;
  /** As last listed. */
  tool(name: string): Promise<Tool | undefined>;
  /** The same without asking, so nothing if the list may have changed. */
  knownTool(name: string): Tool | undefined;
  /** There while a command of a 2025 revision is connected. */
  relay(): Relay | undefined;
  forgetTools(): void;
  listeners: Set<(notification: Notification) => void>;
}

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

/** Takes the calls that are known to be allowed off the server's hands. All else goes on to its handlers. */
function relayAllowed(agent: Transport, upstream: Upstream, rules: AllowRules): void {
  intercept(agent, (message) => {
    const relay = upstream.relay();
    if (!relay || !('method' in message)) return false;
    if (message.method === 'notifications/cancelled') return relay.cancel(agent, message.params);
    const name = message.params?.name;
    if (message.method !== 'tools/call' || !('id' in message) || typeof name !== 'string') return false;
    const tool = upstream.knownTool(name);
    if (!tool || name === COLLECT_TOOL.name || !isAllowed(tool, rules)) return false;
    relay.call(agent, message);
    return true;
  });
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

  if (era === 'legacy') {
    const connect = server.connect.bind(server);
    server.connect = (agent) => connect(agent).then(() => relayAllowed(agent, upstream, rules));
  }

  server.setRequestHandler('tools/list', async ({ method, params }, context) => {
    upstream.forgetTools();
    const page = await upstream.request({ method, params }, relayed(context));
    const tools = page.tools.filter(({ name }) => name !== COLLECT_TOOL.name);
    return { ...page, tools: page.nextCursor === undefined ? [...tools, COLLECT_TOOL] : tools };
  });

  server.setRequestHandler('tools/call', async ({ params: { name, arguments: values, _meta } }, context) => {
    const { signal } = context.mcpReq;
    if (name === COLLECT_TOOL.name) {
      return server.projectCallToolResult(await gate.collect(String(values?.id).trim(), signal), undefined);
    }
    // With the upstream down, the gate can still replay a result, and otherwise says what is wrong.
    const tool = await upstream.tool(name).catch(() => undefined);
    const result =
      tool && isAllowed(tool, rules)
        ? await upstream.callTool(tool, { name, arguments: values, _meta }, relayed(context))
        : await gate.call({ tool: name, arguments: values ?? {} } as ToolCall, signal);
    return server.projectCallToolResult(result, tool?.outputSchema);
  });
  return server;
}
