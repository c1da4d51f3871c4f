// Runs the official conformance suite against the gateway, with every tool allowed. The suite needs Node 22 and speaks
// only HTTP, so this puts the gateway's server on a loopback port.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { startServer } from '../../../dist/worker/dev-server/start-server.js';
import { startGateway } from '../../../dist/worker/gateway/start-gateway.js';
import { installRuntime } from '../../../dist/worker/telemetry/runtime.js';

if (Number.parseInt(process.versions.node, 10) < 22) {
  console.error('The conformance suite needs Node 22 or later.');
  process.exit(2);
}

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
installRuntime();
const directory = await mkdtemp(join(tmpdir(), 'countersign-conformance-'));
const temporal = await startServer({ directory, port: 0, uiPort: false });
const gateway = await startGateway({
  trustSignals: true,
  upstream: { command: process.execPath, args: [beside('upstream.mjs')] },
  address: temporal.address,
  allow: ['*'],
  requester: 'agent',
  waitMs: 45_000,
  warn: console.error,
});

const sessions = new Map();
async function openSession() {
  const id = randomUUID();
  const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: () => id });
  sessions.set(id, transport);
  await gateway.createServer({ era: 'legacy' }).connect(transport);
  return transport;
}
const http = createServer(async (request, response) => {
  const transport = sessions.get(request.headers['mcp-session-id']) ?? (await openSession());
  await transport.handleRequest(request, response);
}).listen(0, '127.0.0.1');
await once(http, 'listening');

const url = `http://127.0.0.1:${http.address().port}/mcp`;
const suite = ['@modelcontextprotocol/conformance@0.1.16', 'server', '--url', url];
const options = { cwd: directory, stdio: 'inherit' };
[process.exitCode] = await once(
  spawn('npx', ['--yes', ...suite, '--expected-failures', beside('not-applicable.yml')], options),
  'exit',
);

await Promise.all([...sessions.values()].map((transport) => transport.close()));
http.close().closeAllConnections();
await gateway.stop();
await temporal.stop();
await rm(directory, { recursive: true });
