import type { Client, Tool } from '@modelcontextprotocol/client';
import type { McpAddress } from '../../activities/agents/mcp/address.js';
import { McpConnection, NO_TIMEOUT_MS } from '../../activities/agents/mcp/connection.js';
import { listTools, withoutOutputSchema } from '../../activities/agents/mcp/tools.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import type { Upstream } from './mirror.js';
import { Relay } from './relay.js';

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

export async function openUpstream(
  address: McpAddress,
  onStderr?: (text: string) => void,
): Promise<Upstream & { connection: McpConnection }> {
  const listeners: Upstream['listeners'] = new Set();
  let tools: Map<string, Tool> | undefined;
  let changes = 0;
  let live: { client: Client; relay: Relay } | undefined;
  const forgetTools = (): void => {
    tools = undefined;
    changes++;
  };

  const connection = new McpConnection(address, {
    onStderr,
    async onConnect(client) {
      forgetTools();
      client.fallbackNotificationHandler = async (notification) => {
        if (notification.method === 'notifications/tools/list_changed') forgetTools();
        for (const listener of listeners) listener(notification);
      };
      // Over HTTP, the connection's own requests also renew a forgotten session.
      if ('command' in address && client.transport && client.getProtocolEra() === 'legacy') {
        live = { client, relay: new Relay(client.transport) };
      }
      await listenForChanges(client);
    },
    onClose(client, fault) {
      if (live?.client !== client) return;
      live.relay.fail(fault.message);
      live = undefined;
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
    knownTool: (name) => tools?.get(name),
    relay: () => live?.relay,
    info: first.getServerVersion() ?? { name: 'upstream', version: '0' },
    capabilities: first.getServerCapabilities() ?? {},
    instructions: first.getInstructions(),
    era: first.getProtocolEra() ?? 'legacy',
    // The agent's own time-out governs: it arrives as a cancellation.
    request: (request, options) =>
      connection.use((client) => client.request(request, { ...options, timeout: NO_TIMEOUT_MS })),
    callTool: (tool, params, options) =>
      connection.use((client) =>
        client.callTool(params, { ...options, timeout: NO_TIMEOUT_MS, toolDefinition: withoutOutputSchema(tool) }),
      ),
    tool: (name) =>
      connection.use(async (client) => {
        if (tools?.has(name)) return tools.get(name);
        const before = changes;
        const listed = new Map((await listTools(client)).map((tool) => [tool.name, tool]));
        if (changes === before) tools = listed;
        return listed.get(name);
      }),
  };
}
