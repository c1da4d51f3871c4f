import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { CallReport } from 'countersign/tools';
import type { Turn, Way } from './way.js';

export const way: Way = async (access) => {
  if (!('url' in access)) throw new Error('This way needs a URL and a token.');
  const mcp = new Client({ name: 'support', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${access.token}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp?until=asked', access.url), { requestInit }));

  async function call(name: string, values: Record<string, unknown>): Promise<Turn> {
    const { content, structuredContent } = await mcp.callTool({ name, arguments: values });
    const { status, runId = '' } = (structuredContent ?? {}) as Partial<CallReport>;
    if (status === 'pending') return { runId, saved: runId };
    return { said: content.map((part) => (part.type === 'text' ? part.text : '')).join('\n') };
  }
  return {
    start: (script) => call(script.tool, script.arguments),
    resume: (_script, id) => call('countersign_result', { id }),
    close: () => mcp.close(),
  };
};
