/** The transport against a mock of an inbox behind a proxy, which gives scripted replies. */

import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { overHttp } from '../../client/tools/over-http.js';

const CALL = { tool: 'refund', arguments: {} };
const PENDING = { status: 'pending', message: '', runId: 'refund/1' };
const reply = (status, body, headers) => (response) => response.writeHead(status, headers).end(JSON.stringify(body));

async function scripted(...replies) {
  const server = createServer((_request, response) => replies.shift()(response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return overHttp({ url: `http://127.0.0.1:${server.address().port}`, token: ' a.b.c\n' });
}

test('a call waits out a rate limit, and its wait outlasts an inbox that restarts', async () => {
  const done = { ...PENDING, status: 'done' };
  const limited = reply(429, { error: { code: 'rate_limited' } }, { 'retry-after': '0' });
  const agent = await scripted(limited, reply(200, PENDING), reply(502), reply(200, done));
  expect(await agent.call(CALL, { waitMs: 60_000 })).toEqual(done);
});

test('a wait that is given up reports the run as pending', async () => {
  const patience = new AbortController();
  const agent = await scripted(reply(200, PENDING), () => patience.abort());
  expect(await agent.call(CALL, { waitMs: 60_000, signal: patience.signal })).toEqual(PENDING);
});

test('a server that is no inbox is named, and the token never goes out in the clear or into an error', async () => {
  await expect((await scripted(reply(404))).call(CALL)).rejects.toThrow('not as an inbox does');
  expect(() => overHttp({ url: 'http://inbox.example.com', token: 'a.b.c' })).toThrow('https://');
  expect(() => overHttp({ url: 'https://inbox.example.com', token: 'se\ncret' })).toThrow(/^token must be[^\n]*$/);
});
