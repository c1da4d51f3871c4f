import type {
  CallToolRequest,
  CallToolResult,
  Client,
  Implementation,
  Notification,
  RequestMethod,
  RequestOptions,
  ResultTypeMap,
  ServerCapabilities,
  Tool,
} from '@modelcontextprotocol/client';
import type { McpAddress } from '../../activities/agents/mcp/address.js';
import { listTools } from '../../activities/agents/mcp/call.js';
import { McpConnection, NO_TIMEOUT_MS } from '../../activities/agents/mcp/connection.js';
import type { ServerHooks } from '../../activities/agents/mcp/read-message.js';
import { withoutOutputSchema } from '../../activities/agents/mcp/tool-schema.js';
import { RecentChanges } from '../../client/tools/recent-changes.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { mayChangeThings } from './allow-rules.js';

export type Era = 'legacy' | 'modern';

/** The server behind the gateway. */
export interface Upstream {
  connection: McpConnection;
  info: Implementation;
  capabilities: ServerCapabilities;
  instructions?: string;
  era: Era;
  request<Method extends RequestMethod>(
    request: { method: Method; params?: Record<string, unknown> },
    options: RequestOptions,
  ): Promise<ResultTypeMap[Method]>;
  /** Makes a call that needs no approval, and so has no run. */
  callAllowed(tool: Tool, params: CallToolRequest['params'], options: RequestOptions): Promise<CallToolResult>;
  /** As last listed. */
  tool(name: string): Promise<Tool | undefined>;
  forgetTools(): void;
  changes: RecentChanges;
  listeners: Set<(notification: Notification) => void>;
}

/** On the 2026 revision, a server tells of changes only those who ask. */
async function listenForChanges(client: Client): Promise<void> {
  const { tools, prompts, resources } = client.getServerCapabilities() ?? {};
  const filter = {
    toolsListChanged: tools?.listChanged,
    promptsListChanged: prompts?.listChanged,
    resourcesListChanged: resources?.listChanged,
  };
  if (client.getProtocolEra() === 'modern' && Object.values(filter).some(Boolean)) await client.listen(filter);
}

export async function openUpstream(address: McpAddress, { onStderr, warn }: ServerHooks): Promise<Upstream> {
  const listeners: Upstream['listeners'] = new Set();
  let tools: Map<string, Tool> | undefined;
  let listVersion = 0;
  const changes = new RecentChanges();
  const forgetTools = (): void => {
    tools = undefined;
    listVersion++;
  };

  const warned = new Set<string>();
  const connection: McpConnection = new McpConnection(address, {
    onStderr,
    warn(message) {
      // The tools are listed again for every gated call.
      if (!warned.has(message)) warn?.(connection.mask(message));
      warned.add(message);
    },
    async onConnect(client) {
      forgetTools();
      client.fallbackNotificationHandler = async (notification) => {
        if (notification.method === 'notifications/tools/list_changed') forgetTools();
        for (const listener of listeners) listener(notification);
      };
      await listenForChanges(client);
    },
  });

  const first = await connection
    .use(async (client) => client)
    .catch((cause: Error) => {
      throw new CountersignError('unreachable', cause.message, { cause });
    });

  return {
    connection,
    listeners,
    forgetTools,
    changes,
    info: first.getServerVersion() ?? { name: 'upstream', version: '0' },
    capabilities: first.getServerCapabilities() ?? {},
    instructions: first.getInstructions(),
    era: first.getProtocolEra() ?? 'legacy',
    // The agent's own time-out governs: it arrives as a cancellation.
    request: (request, options) =>
      connection.use((client) => client.request(request, { ...options, timeout: NO_TIMEOUT_MS })),
    callAllowed(tool, params, options) {
      const settings = { ...options, timeout: NO_TIMEOUT_MS, toolDefinition: withoutOutputSchema(tool) };
      const call = (): Promise<CallToolResult> => connection.use((client) => client.callTool(params, settings));
      return mayChangeThings(tool) ? changes.during(call) : call();
    },
    tool: (name) =>
      connection.use(async (client) => {
        if (tools?.has(name)) return tools.get(name);
        const before = listVersion;
        const listed = new Map((await listTools(client)).map((tool) => [tool.name, tool]));
        if (listVersion === before) tools = listed;
        return listed.get(name);
      }),
  };
}
