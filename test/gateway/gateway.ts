import { fileURLToPath } from 'node:url';
import { Client, type ClientOptions, InMemoryTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/client/stdio';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { connect } from 'countersign/client';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import { type GatewayOptions, startGateway } from '../../worker/gateway/start-gateway.js';
import { temporalAddress } from '../support/server.js';

export const MAIN = fileURLToPath(new URL('../../dist/worker/main.js', import.meta.url));
export const LEAD = 'lead@example.com';

/** The official client, on a server of its own. */
export async function clientOf(server: StdioServerParameters, options?: ClientOptions) {
  const agent = new Client({ name: 'test-agent', version: '1' }, options);
  onTestFinished(() => agent.close());
  await agent.connect(new StdioClientTransport(server));
  return agent;
}

/** The official client on a gateway in this process, which starts faster than the command. */
export async function openGateway(
  options: Pick<GatewayOptions, 'upstream'> & Partial<GatewayOptions>,
  clientOptions?: ClientOptions,
) {
  const gateway = await startGateway({
    address: temporalAddress(),
    requester: 'agent',
    waitMs: 60_000,
    trustSignals: true,
    warn() {},
    ...options,
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  serveStdio(gateway.createServer, { transport: far });
  const agent = new Client({ name: 'test-agent', version: '1' }, clientOptions);
  await agent.connect(near);
  let stopping;
  const stop = () => (stopping ??= agent.close().then(gateway.stop));
  onTestFinished(stop);
  const call = (name: string, values = {}) => agent.callTool({ name, arguments: values }, { timeout: 80_000 });
  return { agent, call, stop, job: gateway.job };
}

/** The people on the other side, for all the tests of a file. */
export function approvers() {
  let client;
  const answered = new Set();
  beforeAll(async () => {
    client = await connect({ address: temporalAddress() });
  });
  afterAll(() => client.close());

  /** The one new request whose job's name holds this text. */
  const next = (job: string) =>
    vi.waitUntil(
      async () => {
        const { items } = await client.pending({ pageSize: 1000 });
        return items.find((request) => request.job.includes(job) && !answered.has(request.id));
      },
      { timeout: 60_000, interval: 200 },
    );
  async function answer(job: string, answer: string, more = {}) {
    const request = await next(job);
    const verdict = await client.answer({ requestId: request.id, runId: request.runId, answer, by: LEAD, ...more });
    if (verdict.status !== 'refused') answered.add(request.id);
    return { ...request, verdict };
  }
  return { next, answer, client: () => client };
}

export const textOf = (result) => result.content.map(({ text }) => text).join('\n');
export const markOf = (result) => result._meta?.['countersign/call'];
