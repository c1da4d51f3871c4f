/** A token's guards as MCP tools. It keeps no session, so any inbox can serve any request. */

import {
  type CallToolResult,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
} from '@modelcontextprotocol/server';
import { describeInexact, inexactNumbersIn } from '../../workflows/core/values/exact-json.js';
import type { Inbox } from '../inbox/inbox.js';
import { asRefused, Refused } from '../inbox/refused.js';
import { type CallReport, refusal } from '../tools/call-report.js';
import type { JobDescription, Wait } from '../tools/transport.js';
import type { AgentTransport } from './admission.js';
import { VERSION } from './openapi.js';

export type ServeMcp = (request: Request, body: string, agent: AgentTransport, wait: Wait) => Promise<Response>;

interface Exchange {
  agent: AgentTransport;
  wait: Wait;
  /** Why the arguments are not what was sent. */
  inexact?: string;
}

const RESULT_TOOL = {
  name: 'countersign_result',
  description: 'Waits for the result of a call that was reported as pending. It cannot approve or run anything.',
  inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
  annotations: { readOnlyHint: true, openWorldHint: false },
} satisfies Tool;

/** MCP's arguments are always an object. */
const isTool = ({ isGuard, inputSchema }: JobDescription): boolean =>
  isGuard && (inputSchema.type ?? 'object') === 'object';

const toolOf = ({ name, description, inputSchema }: JobDescription): Tool => ({
  name,
  description,
  inputSchema: { ...inputSchema, type: 'object' },
});

/** Whatever is not done is flagged as an error, so that no agent takes it for success. */
function resultOf(report: CallReport): CallToolResult {
  const { status, message, runId } = report;
  const advice = status === 'pending' ? ` Call ${RESULT_TOOL.name} with {"id": "${runId}"} to wait for it.` : '';
  const content = [{ type: 'text' as const, text: message + advice }];
  return { content, structuredContent: { ...report }, isError: status !== 'done' };
}

async function callTool({ agent, wait, inexact }: Exchange, name: string, values: object): Promise<CallReport> {
  if (name === RESULT_TOOL.name) return agent.read(String((values as { id?: unknown }).id).trim(), wait);
  const job = await agent.describe(name);
  if (!job || !isTool(job)) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'This token has no such tool.');
  if (inexact) return refusal([{ code: 'invalid_input', message: `In the arguments, ${inexact}.` }]);
  return agent.call({ tool: name, arguments: values }, wait);
}

function serverFor(exchange: Exchange, report: Inbox['report']): Server {
  function explain(error: unknown): string {
    if (error instanceof ProtocolError) throw error;
    const { code, message } = asRefused(error);
    if (code === 'unexpected') report(error);
    return message;
  }

  const server = new Server({ name: 'countersign', version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', async () => {
    const jobs = await exchange.agent.list().catch((error: unknown) => {
      throw new ProtocolError(ProtocolErrorCode.InternalError, explain(error));
    });
    return { tools: [...jobs.filter(isTool).map(toolOf), RESULT_TOOL] };
  });
  server.setRequestHandler('tools/call', ({ params }) =>
    callTool(exchange, params.name, params.arguments ?? {}).then(resultOf, (error: unknown) => {
      const why = explain(error);
      // Asking again for a run that does not exist would go on for ever.
      const isFinal = asRefused(error).code === 'not_found';
      const text = isFinal ? why : `There is no reply to this call. It is safe to make the same one again. ${why}`;
      return { content: [{ type: 'text' as const, text }], isError: true };
    }),
  );
  return server;
}

function parseMessage(body: string): { parsedBody?: unknown; inexact?: string } {
  if (body === '') return {};
  try {
    const parsedBody: unknown = JSON.parse(body);
    for (const { path, digits } of inexactNumbersIn(body)) {
      const start = path.indexOf('arguments') + 1;
      if (start > 0) return { parsedBody, inexact: describeInexact({ path: path.slice(start), digits }) };
    }
    return { parsedBody };
  } catch {
    throw new Refused('invalid_input', 'The body is not JSON.');
  }
}

export function createMcp({ report }: Inbox): ServeMcp {
  return (request, body, agent, wait) => {
    const { parsedBody, inexact } = parseMessage(body);
    // No change is ever announced, and a stream that waited for one would keep the inbox from stopping.
    const handler = createMcpHandler(() => serverFor({ agent, wait, inexact }, report), { maxSubscriptions: 0 });
    return handler.fetch(request, { parsedBody });
  };
}
