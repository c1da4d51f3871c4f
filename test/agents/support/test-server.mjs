// An MCP server on the official SDK whose tools misbehave on request. It notes all that it does in the LEDGER file.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, ProtocolError, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const flags = process.argv.slice(2);
const note = (entry) => appendFileSync(process.env.LEDGER, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const text = (value) => ({ content: [{ type: 'text', text: value }] });
let peekIsReadOnly = true;

const tools = {
  pay: ({ amount }) => ({ ...text(`Paid ${amount}`), structuredContent: { paid: amount } }),
  peek: () => text('Nothing changed'),
  fail: () => ({ ...text(`Declined for key ${process.env.API_KEY}`), isError: true }),
  refuse() {
    throw new ProtocolError(-32050, 'Out of stock', { sku: 'A-1' });
  },
  crash() {
    process.stderr.write(`fatal: lost the database at ${process.env.API_KEY}\n`, () => process.exit(3));
    return new Promise(() => {});
  },
  big: ({ bytes }) => text('x'.repeat(bytes)),
  chatter({ times }) {
    process.stdout.write('Listening…\r\n\nnull\n{"level":"info"}\n');
    return text('€𝄞'.repeat(times));
  },
  env: () => text(JSON.stringify(process.env)),
  async slow({ ms }, { signal, notify, _meta: { progressToken } = {} }) {
    signal.addEventListener('abort', () => note({ event: 'cancelled' }));
    if (progressToken !== undefined) {
      await notify({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
    }
    await delay(ms, undefined, { signal });
    return text('Done');
  },
  async change(_values, { notify }) {
    peekIsReadOnly = false;
    await notify({ method: 'notifications/tools/list_changed' });
    return text('Changed');
  },
};

const describe = (name) => ({
  name,
  inputSchema: { type: 'object' },
  ...(name === 'peek' && { annotations: { readOnlyHint: peekIsReadOnly } }),
  ...(name === 'pay' && {
    inputSchema: { type: 'object', properties: { amount: { type: 'integer' } }, required: ['amount'] },
    outputSchema: { type: 'object', properties: { paid: { type: 'integer' } }, required: ['paid'] },
  }),
});

function build({ era }) {
  const server = new Server({ name: 'test-shop', version: '1' }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler('tools/list', ({ params }) => {
    const all = Object.keys(tools).map(describe);
    return params?.cursor ? { tools: all.slice(1) } : { tools: all.slice(0, 1), nextCursor: 'rest' };
  });
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
    if (!tools[params.name]) throw new ProtocolError(-32602, `Unknown tool: ${params.name}`);
    note({ event: 'call', tool: params.name, arguments: params.arguments, era });
    return tools[params.name](params.arguments ?? {}, mcpReq);
  });
  server.fallbackRequestHandler = async ({ method }) => {
    note({ event: 'call', tool: method });
    return {};
  };
  return server;
}

const legacy = flags.includes('--only-2026') ? 'reject' : undefined;
if (flags.includes('--stubborn')) {
  process.on('SIGTERM', () => {});
  setTimeout(() => process.exit(), 60_000);
  note({ event: 'start', pid: spawn('sleep', ['60'], { stdio: 'inherit' }).pid });
}
if (flags.includes('--http')) {
  const handle = toNodeHandler(createMcpHandler(build, { legacy }));
  const http = createServer((request, response) =>
    request.headers.authorization === `Bearer ${process.env.API_KEY}`
      ? handle(request, response)
      : response.writeHead(401).end(`Unknown ${request.headers.authorization}`),
  ).listen(0, '127.0.0.1', () => console.log(http.address().port));
} else {
  serveStdio(build, { legacy });
}
note({ event: 'start' });
