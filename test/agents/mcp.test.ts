import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type McpAddress, mcp } from 'countersign/mcp';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { freePort } from '../../worker/ports.js';
import { serveOnLoopback } from '../support/loopback.js';
import { actionContext, agentContext, failureOf } from './support/contexts.js';
import {
  API_KEY,
  httpTestServer,
  isAlive,
  listening,
  official,
  temporaryDirectory,
  testServer,
} from './support/servers.js';

function open(address: McpAddress) {
  const server = mcp(address);
  onTestFinished(server.close);
  return server;
}

describe('with the official servers', () => {
  test('a file comes back in the form that the task asks for', async () => {
    const path = join(temporaryDirectory(), 'rule.json');
    const text = '\uFEFF{"limit": 5}\r\n';
    writeFileSync(path, text);
    const read = open(official('filesystem', join(path, '..'))).tool('read_text_file');
    expect(await read({ path }, agentContext(z.string()))).toBe(text);
    expect(await read({ path }, agentContext(z.object({ limit: z.int().default(100) })))).toEqual({ limit: 5 });
    expect(await read({ path }, agentContext(z.object({ content: z.string() })))).toEqual({ content: text });
  });

  test('an action writes the approved draft', async () => {
    const path = join(temporaryDirectory(), 'note.txt');
    await open(official('filesystem', join(path, '..'))).action('write_file')(actionContext({ path, content: 'Hi' }));
    expect(readFileSync(path, 'utf8')).toBe('Hi');
  });

  test('the server sees the variables that it was given, and none of the worker', async () => {
    vi.stubEnv('WORKER_SECRET', 'not for servers');
    const server = open({ ...official('everything'), env: { GIVEN: 'yes' } });
    const env = await server.tool('get-env')({}, agentContext(z.record(z.string(), z.string())));
    expect(env).toMatchObject({ GIVEN: 'yes' });
    expect(['GIVEN', 'HOME', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'USER']).toEqual(
      expect.arrayContaining(Object.keys(env)),
    );
  });

  test('an HTTP session that the server forgot in a restart is opened again', async () => {
    const port = await freePort(0, 'the server');
    const env = { PORT: String(port), NODE_OPTIONS: `--import=${new URL('support/on-loopback.mjs', import.meta.url)}` };
    const start = () => listening({ ...official('everything', 'streamableHttp'), env }, 'stderr', /listening/);
    const echo = open({ url: `http://127.0.0.1:${port}/mcp` }).tool('echo', {
      arguments: (name) => ({ message: name }),
      output: ({ text }) => text.toUpperCase(),
    });
    const first = await start();
    expect(await echo('a', agentContext())).toBe('ECHO: A');
    await first.stop();
    await start();
    expect(await Promise.all(['b', 'c'].map((name) => echo(name, agentContext())))).toEqual(['ECHO: B', 'ECHO: C']);
  });
});

describe.each([
  ['stdio, 2025', 'legacy', async () => testServer()],
  ['stdio, 2026 only', 'modern', async () => testServer('--only-2026')],
  ['HTTP, 2026 only', 'modern', () => httpTestServer('--only-2026')],
])('over %s', (_name, era, start) => {
  test('calls share a connection, progress is a heartbeat, and cancellation reaches the tool', async () => {
    const { address, noted } = await start();
    const server = open(address);
    const paid = await Promise.all([1, 2].map((amount) => server.tool('pay')({ amount }, agentContext())));
    expect(paid).toEqual([{ paid: 1 }, { paid: 2 }]);

    const cancel = new AbortController();
    const context = agentContext(z.string(), { signal: cancel.signal, heartbeat: () => cancel.abort() });
    await failureOf(server.tool('slow')({ ms: 60_000 }, context));
    await expect.poll(() => noted('cancelled'), { timeout: 10_000 }).toHaveLength(1);
    expect(new Set(noted('call').map((call) => `${call.era} ${call.pid}`))).toEqual(
      new Set([`${era} ${noted('start').at(-1).pid}`]),
    );
  });

  test('an error result is a failure, without the secrets that it quotes', async () => {
    const error = await failureOf(open((await start()).address).tool('fail')({}, agentContext()));
    expect(error).toMatchObject({
      kind: 'transient',
      message: expect.stringMatching(/fail failed: Declined for key \[/),
    });
    expect(error.message).not.toContain(API_KEY);
  });
});

test('a server that exits fails that call with its last words, and later calls share one new process', async () => {
  // What the server started keeps its pipes open, which must not keep the call waiting.
  const { address, noted } = testServer('--stubborn');
  const server = open(address);
  const peek = () => server.tool('peek')({}, agentContext());
  await peek();
  const error = await failureOf(
    server.tool('crash')({}, agentContext(z.unknown(), { signal: AbortSignal.timeout(20_000) })),
  );
  expect(error.kind).toBe('transient');
  expect(error.message).toMatch(/exited with code 3: fatal: lost the database at \[env API_KEY]/);
  await Promise.all([peek(), peek(), peek()]);
  const [first, second, ...later] = noted('call').map(({ pid }) => pid);
  expect(second).toBe(first);
  expect(later).toEqual([later[0], later[0], later[0]]);
  expect(later[0]).not.toBe(first);
});

test('an HTTP server that dies in mid-call fails that call at once', async () => {
  const { address, stop } = await httpTestServer();
  const error = await failureOf(
    open(address).tool('slow')({ ms: 60_000 }, agentContext(z.unknown(), { heartbeat: stop })),
  );
  expect(error.message).toMatch(/broke before the server answered/);
});

test("a call may take longer than the SDK's own minute", async () => {
  const server = open(testServer().address);
  await server.tool('peek')({}, agentContext());
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const heartbeat = vi.fn(() => vi.advanceTimersByTime(90_000));
  expect(await server.tool('slow')({ ms: 200 }, agentContext(z.string(), { heartbeat }))).toBe('Done');
  expect(heartbeat).toHaveBeenCalled();
});

test('log lines among the messages, and characters split between chunks, change nothing', async () => {
  const chatter = open(testServer().address).tool('chatter');
  expect(await chatter({ times: 100_000 }, agentContext(z.string()))).toBe('€𝄞'.repeat(100_000));
});

test('a result too large to read fails the call, and the next call works', async () => {
  const big = open(testServer().address).tool('big');
  expect((await failureOf(big({ bytes: 11 * 2 ** 20 }, agentContext()))).message).toMatch(/more than 10 MiB/);
  expect(await big({ bytes: 3 }, agentContext())).toBe('xxx');
});

test('closing ends a server behind a wrapper, and all that it started, though it ignores SIGTERM', async () => {
  const { address, noted } = testServer('--stubborn');
  const server = open({
    ...address,
    command: 'sh',
    args: ['-c', '"$@"; exit', 'wrapper', address.command, ...address.args],
  });
  await server.tool('peek')({}, agentContext());
  const alive = () => noted('start').filter(({ pid }) => isAlive(pid));
  expect(alive()).toHaveLength(2);
  await server.close();
  await expect.poll(alive, { timeout: 5000 }).toEqual([]);
});

test('what cannot pass is not retried: no such command, no such tool, a wrong key', async () => {
  const { address } = await httpTestServer();
  const cases: [McpAddress, string, RegExp][] = [
    [{ command: 'no-such-server --token=hunter22' }, 'peek', /\(no-such-server\) could not be started \(ENOENT\)/],
    [address, 'missing', /Unknown tool: missing/],
    [{ ...address, headers: { Authorization: 'Bearer wrong-key' } }, 'peek', /refused the credentials \(HTTP 401\)\.$/],
  ];
  for (const [server, tool, message] of cases) {
    const error = await failureOf(open(server).tool(tool)({}, agentContext()));
    expect(error).toMatchObject({ kind: 'permanent', message: expect.stringMatching(message) });
  }
});

test.each([
  [{ url: 'localhost:3000' }, /must start with http/],
  [{ url: 'https://me:hunter22@example.com' }, /^(?!.*hunter22).*use a header/],
  [{ url: 'https://example.com', headers: { Key: 'hunter22\nx' } }, /^(?!.*hunter22).*one line/],
  [{ command: 'server', arguments: [] }, /arguments/],
])('the address %j is refused', (address, message) => {
  expect(() => mcp(address as McpAddress)).toThrow(message);
});

describe('an action', () => {
  test('is refused where it cannot have happened', async () => {
    const { address, noted, stop } = await httpTestServer();
    const server = open(address);
    const refusal = async (tool: string, draft: object) => {
      const error = await failureOf(server.action(tool)(actionContext(draft)));
      expect(error.name).toBe('ActionRefused');
      return error.message;
    };
    expect(await refusal('missing', {})).toMatch(/no tool named missing/);
    expect(await refusal('pay', { amount: 'ten' })).toMatch(/amount must be integer/);
    await stop();
    expect(await refusal('pay', { amount: 10 })).toMatch(/The MCP server at http/);
    expect(noted('call')).toEqual([]);
  });

  test('is sent once, and not called refused, if the server replies 400 after the work', async () => {
    let calls = 0;
    const results = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: 'x', version: '1' },
      },
      'tools/list': { tools: [{ name: 'pay', inputSchema: { type: 'object' } }] },
    };
    const { url, stop } = await serveOnLoopback(async (request, response) => {
      if (request.method !== 'POST') return response.writeHead(405).end();
      const { id, method } = await json(request);
      if (method === 'tools/call') calls++;
      if (!results[method]) return response.writeHead(id === undefined ? 202 : 400).end();
      response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': 'one' });
      response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
    });
    onTestFinished(stop);
    const error = await failureOf(open({ url }).action('pay')(actionContext({})));
    expect([error.name, calls]).toEqual(['TaskError', 1]);
  });

  test.each(['fail', 'refuse', 'crash'])('is not refused once the tool %s has started', async (tool) => {
    const { address, noted } = testServer();
    expect((await failureOf(open(address).action(tool)(actionContext({})))).name).not.toBe('ActionRefused');
    expect(noted('call')).toHaveLength(1);
  });
});
