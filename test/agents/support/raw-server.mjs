// An MCP server without the SDK, which would not send what servers in other languages do. Its one argument is the text
// of its list of tools. Each tool returns its argument `result` as the result's text, or else the request as it came.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const [tools, carrier] = process.argv.slice(2);
const serverInfo = { name: 'raw', version: '1' };

function replyTo(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return undefined;
  const result = {
    initialize: JSON.stringify({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo }),
    'tools/list': `{"tools":${tools},"nextCursor":null}`,
    'tools/call': params?.arguments?.result ?? JSON.stringify({ content: [{ type: 'text', text: line }] }),
  }[method];
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"Method not found"}';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

if (carrier) {
  const http = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const reply = replyTo(await text(request));
    if (!reply) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': carrier });
    const events = `id: 1\r\ndata:\r\n\r\n: waiting\r\ndata: ${reply.replace(',', ',\r\ndata: ')}\r\n\r\n`;
    response.end(carrier === 'text/event-stream' ? events : reply);
  }).listen(0, '127.0.0.1', () => console.log(http.address().port));
} else {
  for await (const line of createInterface(process.stdin)) {
    const reply = replyTo(line);
    if (reply) console.log(reply);
  }
}
