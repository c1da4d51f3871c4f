import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { type McpAddress, mcp } from 'countersign/mcp';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { serveOnLoopback } from '../support/loopback.js';
import { actionContext, agentContext, failureOf } from './support/contexts.js';
import { ODD_TOOLS, rawHttpServer, rawServer } from './support/raw-server.js';

function open(address: McpAddress) {
  const server = mcp(address);
  onTestFinished(server.close);
  return server;
}

const LONG = '9007199254740993';
const text = (value: string) => ({ type: 'text', text: value });

describe.each([
  ['stdio', async () => rawServer],
  ['HTTP with JSON', () => rawHttpServer('application/json')],
  ['HTTP with events', () => rawHttpServer('text/event-stream')],
])('over %s', (_name, start) => {
  test('a long number in a result is exact, or refused by name', async () => {
    const server = open(await start());
    const row = `{"rows":[{"id":${LONG},"ether":1.000000000000000001,"count":2}]}`;
    const rows = (fields) => z.object({ rows: z.array(z.object(fields)) });
    const exact = { rows: [{ id: LONG, ether: '1.000000000000000001', count: 2 }] };
    const structured = `{"content":[],"structuredContent":${row}}`;
    for (const result of [structured, JSON.stringify({ content: [text(row)] })]) {
      const read = (schema) => server.tool('plain')({ result }, agentContext(schema));
      expect(await read(rows({ id: z.string() }))).toEqual(exact);
      expect(await read(rows({ count: z.int() }))).toEqual(exact);
      for (const id of [z.number(), z.coerce.number()]) {
        expect((await failureOf(read(rows({ id })))).message).toContain(`${LONG} in "rows.0.id" cannot be kept`);
      }
    }
    const picked = server.tool('plain', { output: ({ structuredContent }) => structuredContent.rows[0].id });
    expect((await failureOf(picked({ result: structured }, agentContext(z.number())))).message).toContain(LONG);
    expect(await server.action('plain')(actionContext({ result: structured }))).toEqual(exact);
  });

  test('every odd tool can be an action, and a schema that can be used still is', async () => {
    const server = open(await start());
    for (const { name } of ODD_TOOLS) {
      expect(await server.action(name)(actionContext({ amount: 1 }))).toContain(`"name":"${name}"`);
    }
    for (const [name, draft] of Object.entries({ any_of: {}, draft_04: { amount: 0 }, async: {} })) {
      expect((await failureOf(server.action(name)(actionContext(draft)))).message).toContain(`do not fit ${name}`);
    }
  });
});

test('no content of a result is dropped without a word', async () => {
  const server = open(rawServer);
  const call = (result) => ({ result: JSON.stringify(result) });
  const read = (result, schema, options?) => server.tool('plain', options)(call(result), agentContext(schema));
  const document = { type: 'resource', resource: { uri: 'file:///terms.txt', text: 'Pay in 30 days' } };
  const fetched = { content: [text('Fetched.'), document] };
  expect(await read(fetched, z.string())).toBe('Fetched.\nPay in 30 days');
  expect(await read({ ...fetched, structuredContent: { ok: true } }, z.unknown())).toBe('Fetched.\nPay in 30 days');
  expect(await server.action('plain')(actionContext(call(fetched)))).toBe('Fetched.\nPay in 30 days');
  const beside = read({ ...fetched, structuredContent: { ok: true } }, z.object({ ok: z.boolean() }));
  expect((await failureOf(beside)).message).toContain('dropped (resource)');

  const structuredContent = { terms: 'Pay in "30" days', days: 30 };
  const summary = read({ content: [text('Fetched.')], structuredContent }, z.string());
  expect((await failureOf(summary)).message).toContain('dropped (structuredContent)');
  for (const said of [JSON.stringify(structuredContent), 'It says: Pay in "30" days.']) {
    expect(await read({ content: [text(said)], structuredContent }, z.string())).toBe(said);
  }

  for (const block of [
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
    { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
    { type: 'resource', resource: { uri: 'file:///terms.pdf', blob: 'AAAA' } },
    { type: 'resource_link', name: 'terms', uri: 'file:///terms.txt' },
  ]) {
    const content = [text('Fetched.'), block];
    expect((await failureOf(read({ content }, z.string()))).message).toContain(`dropped (${block.type})`);
    expect(await read({ content }, z.unknown(), { output: (result) => result.content[1] })).toEqual(block);
    expect(await read({ content, structuredContent: { block } }, z.unknown())).toEqual({ block });
    expect(await server.action('plain')(actionContext(call({ content })))).toEqual({ content });
  }
});

test('a schema that waits, or throws on a reading that is not meant, takes a result', async () => {
  const server = open(rawServer);
  const result = JSON.stringify({ content: [text(`{"id":${LONG}}`)] });
  const waiting = z.object({ id: z.string().refine(async () => true) });
  const throwing = z.preprocess((row) => row.id.trim(), z.string());
  for (const schema of [waiting, throwing]) {
    expect(await server.tool('plain')({ result }, agentContext(schema))).toEqual({ id: LONG });
  }
});

/** Hands each call's response to the test, unanswered. */
async function silentServer() {
  const calls = [];
  const { url, stop } = await serveOnLoopback(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    const reply = (result) => JSON.stringify({ jsonrpc: '2.0', id, result });
    if (method === 'tools/call') {
      if (params.name === 'streamed') response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n');
      else response.setHeader('content-type', 'application/json');
      const done = reply({ content: [text('Done')] });
      return calls.push({ response, answer: () => response.end(response.headersSent ? `data: ${done}\n\n` : done) });
    }
    if (method !== 'initialize') return response.writeHead(id === undefined ? 202 : 400).end();
    const serverInfo = { name: 'silent', version: '1' };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(reply({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo }));
  });
  onTestFinished(stop);
  return { url, calls, server: open({ url }) };
}

test("a silent server may take longer than fetch's own limits, here made short", async () => {
  const before = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1, bodyTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(before));
  const { url, calls, server } = await silentServer();
  const results = Promise.all(['whole', 'streamed'].map((name) => server.tool(name)({}, agentContext())));
  await expect.poll(() => calls, { timeout: 20_000 }).toHaveLength(2);

  // A later request that is held to the limits shows that they have passed.
  const body = JSON.stringify({ id: 1, method: 'tools/call', params: { name: 'whole' } });
  expect((await failureOf(fetch(url, { method: 'POST', body }))).cause.code).toBe('UND_ERR_HEADERS_TIMEOUT');
  for (const { answer } of calls) answer();
  expect(await results).toEqual(['Done', 'Done']);
});

test.each(['whole', 'streamed'])('a cancelled call leaves no connection open (%s)', async (name) => {
  const { calls, server } = await silentServer();
  const cancel = new AbortController();
  const failed = failureOf(server.tool(name)({}, agentContext(z.string(), { signal: cancel.signal })));
  await expect.poll(() => calls, { timeout: 20_000 }).toHaveLength(1);
  const closed = once(calls[0].response, 'close');
  cancel.abort();
  await Promise.all([failed, closed]);
  expect(calls[0].response.writableEnded).toBe(false);
});
