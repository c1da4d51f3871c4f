import type { CallToolResult, Client, Tool } from '@modelcontextprotocol/client';
import type { CallContext } from '../../definitions/agent.js';
import { ActionRefused } from '../../definitions/errors.js';
import { type McpConnection, McpFault, NO_TIMEOUT_MS } from './connection.js';
import { argumentFault, withoutOutputSchema } from './tool-schema.js';

interface ToolCall {
  name: string;
  arguments: Record<string, unknown>;
}

/** Asks the server every time, and leaves nothing in the SDK's cache. */
export async function listTools(client: Client): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  return (await client.listTools(undefined, { cacheMode: 'bypass' })).tools;
}

function request(
  call: ToolCall,
  context: CallContext,
  toolDefinition?: Tool,
): (client: Client) => Promise<CallToolResult> {
  const { signal } = context;
  const onprogress = (): void => context.heartbeat();
  return (client) => client.callTool(call, { signal, onprogress, timeout: NO_TIMEOUT_MS, toolDefinition });
}

export function callTool(connection: McpConnection, call: ToolCall, context: CallContext): Promise<CallToolResult> {
  return connection.use(request(call, context));
}

/**
 * Calls a tool that changes something, and throws `ActionRefused` wherever the call cannot have had an effect.
 * It looks the tool up first, since servers report an unknown tool or bad arguments just as they do a half-done call.
 */
export async function callApproved(
  connection: McpConnection,
  call: ToolCall,
  context: CallContext,
): Promise<CallToolResult> {
  const tools = await connection.use(listTools).catch((error: Error) => {
    throw new ActionRefused(error instanceof McpFault ? error.message : connection.mask(error.message));
  });
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new ActionRefused(`The MCP server has no tool named ${call.name}.`);
  const fault = argumentFault(tool, call.arguments);
  if (fault) throw new ActionRefused(fault);
  // The look-up has just renewed any forgotten session. Renewing it now would send the call a second time.
  return connection.use(request(call, context, withoutOutputSchema(tool)), false).catch((error: unknown) => {
    throw error instanceof McpFault && !error.delivered ? new ActionRefused(error.message) : error;
  });
}
