/** Each way to a guard, called as its framework calls a tool, with no model. A call gives the status that it came to. */

import assert from 'node:assert/strict';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { toolTransport } from 'countersign/tools';
import { installFrameworks } from '../../examples/airline/install-frameworks.js';

const ids = { callId: 'call_0', conversation: 'one' };
const WAIT = '?wait=60&until=asked';

async function adapters(client, guard) {
  installFrameworks();
  const toolsOf = async (adapter) =>
    (await import(`countersign/${adapter}`)).guardTools({
      ...{ client, agent: 'bot', guards: [guard] },
      conversation: ids.conversation,
    });
  const { RunContext } = await import('@openai/agents');
  const ai = (await toolsOf('ai-sdk'))[guard.name];
  const [langchain] = await toolsOf('langchain');
  const [openai] = await toolsOf('openai-agents');
  const mastra = (await toolsOf('mastra'))[guard.name];
  return {
    async 'AI SDK'(input) {
      const context = { toolCallId: ids.callId, messages: [] };
      assert.equal(await ai.needsApproval(input, context), false);
      return (await ai.execute(input, context)).status;
    },
    LangChain: async (args) =>
      (await langchain.invoke({ type: 'tool_call', id: ids.callId, name: guard.name, args })).artifact.status,
    async 'OpenAI Agents'(input) {
      const context = new RunContext();
      assert.equal(await openai.needsApproval(context, input, ids.callId), false);
      const said = await openai.invoke(context, JSON.stringify(input), { toolCall: { callId: ids.callId } });
      return said.startsWith('Done.') ? 'done' : said;
    },
    Mastra: async (input) => (await mastra.execute(input, { agent: { toolCallId: ids.callId, messages: [] } })).status,
  };
}

/** `newToken` is called for each way through the inbox, so that none spends another's allowance. */
export async function openWays({ client, guard, url, newToken }) {
  const direct = (job) => async (input) => {
    const { status } = await (await client.start(job, input, { requester: 'bot' })).result();
    return status === 'completed' ? 'done' : status;
  };
  const transport = await toolTransport({ client, agent: 'bot', guards: [guard] });
  const headersOf = async () => ({ authorization: `Bearer ${await newToken()}` });
  const headers = { ...(await headersOf()), 'content-type': 'application/json' };
  const mcp = new Client({ name: 'bench', version: '1' });
  const requestInit = { headers: await headersOf() };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`/mcp${WAIT}`, url), { requestInit }));

  const ways = {
    client: direct(guard),
    'plain tool': async (input) =>
      (await transport.call({ tool: guard.name, arguments: input, ...ids }, { waitMs: 60_000, until: 'asked' })).status,
    ...(await adapters(client, guard)),
    'client, by name': direct(guard.name),
    async HTTP(input) {
      const request = { method: 'POST', headers, body: JSON.stringify({ input, ...ids }) };
      return (await (await fetch(`${url}/v1/jobs/${guard.name}/runs${WAIT}`, request)).json()).status;
    },
    MCP: async (input) => (await mcp.callTool({ name: guard.name, arguments: input })).structuredContent.status,
  };
  return { ways, close: () => mcp.close() };
}
