/** Two inboxes on one secret, around one real worker. */

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { guard } from 'countersign';
import { connect } from 'countersign/client';
import { startWorker } from 'countersign/worker';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { createAdmission, REQUESTS_PER_TEN_SECONDS } from '../../client/api/admission.js';
import { JobList, Report } from '../../client/api/schemas.js';
import { issueToken, revokeToken } from '../../client/api/tokens.js';
import { guardedTools } from '../../client/tools/guarded-tools.js';
import { overHttp } from '../../client/tools/over-http.js';
import { AUTO, newShop, Refund, ticketJob } from '../acting/shop.js';
import { openInbox, send } from '../inbox/visitors.js';
import { temporalAddress } from '../support/server.js';

const SECRET = 'a secret that is long enough for an inbox';
const ENV = { COUNTERSIGN_INBOX_SECRET: SECRET };
const ASKED = { waitMs: 60_000, until: 'asked' };
const shop = newShop();
const refund = guard({
  name: shop.id,
  description: 'Refund an order',
  input: Refund,
  checks: { too_much: ({ draft }) => draft.amount > 100 && 'Too much.' },
  confirm: {
    ask: () => 'Refund?',
    approvers: ['group:finance'],
    policy: ({ draft }) => (draft.amount <= 20 ? 'auto' : {}),
  },
  action: { run: (call) => shop.pay(call) ?? 'paid' },
});
const tickets = ticketJob(shop, { name: `${shop.id}_ticket`, confirm: AUTO });
const paid = (order) => shop.ledger.filter((entry) => entry.order === order).map(({ amount }) => amount);
const callOf = (order, amount, more = {}) => ({ tool: refund.name, arguments: { order, amount }, ...more });
let worker, client, inbox, other;

beforeAll(async () => {
  worker = await startWorker({ jobs: [refund, tickets], address: temporalAddress() });
  client = await connect({ address: temporalAddress() });
  [inbox, other] = await Promise.all([openInbox(client, ENV), openInbox(client, ENV)]);
});

afterAll(async () => {
  await Promise.all([inbox.stop(), other.stop(), worker.stop()]);
  await client.close();
  expect([...inbox.faults, ...other.faults]).toEqual([]);
});

async function agent(grant = {}, secret = SECRET) {
  const jobs = [refund.name, tickets.name];
  const { token, id } = await issueToken(client.temporal, secret, { agent: 'bot', jobs, lifeMs: 3_600_000, ...grant });
  const raw = (path, options = {}) =>
    send(inbox.url + path, { ...options, headers: { authorization: `Bearer ${token}`, ...options.headers } });
  const post = (body, query = '') => raw(`/v1/jobs/${refund.name}/runs${query}`, { method: 'POST', body });
  return { token, id, raw, post, ...overHttp({ url: inbox.url, token }) };
}

describe('over HTTP', () => {
  test('a call waits for a person, is found again through any inbox, and acts once', async () => {
    const bot = await agent();
    const call = callOf('approved', 50, { callId: 'call_0', onBehalfOf: 'Clerk@example.com' });
    const { runId, requestId, status } = await bot.call(call, ASKED);
    expect(status).toBe('pending');
    const waiting = overHttp({ url: `${other.url}/`, token: bot.token }).call(call, { waitMs: 60_000 });
    expect((await inbox.clerk.answer({ runId, requestId }, 'approve')).json.reason).toBe('own_request');
    await inbox.lead.answer({ runId, requestId }, 'approve');
    const report = await waiting;
    expect(report).toMatchObject({ status: 'done', runId, result: 'paid', by: ['lead@example.com'] });
    expect(Report.parse(report)).toEqual(report);
    expect([await bot.call(call), paid('approved')]).toEqual([report, [50]]);
  });

  test('what a check or the schema finds goes back to the agent, and no number is rounded', async () => {
    const bot = await agent();
    const amounts = [101, 'ten', Number.NaN, 2 ** 60, 'x'.repeat(300_000)];
    const reports = await Promise.all(amounts.map((amount) => bot.call(callOf('bad', amount), ASKED)));
    expect(reports.map(({ status, problems }) => `${status} ${problems[0].code}`)).toEqual([
      'refused too_much',
      ...Array(4).fill('refused invalid_input'),
    ]);
    const input = '"input": {"order": "bad", "amount": 1}';
    for (const [body, query, status, said] of [
      ['{"input": {"order": "bad", "amount": 0.10000000000000000001}}', '', 400, '"input.amount"'],
      [`{${input}, "requester": "lead"}`, '', 400, 'requester'],
      [`{${input}}`, '?wait=61', 400, 'wait'],
      ['{}', '', 400, 'input'],
      ['{', '', 400, 'not JSON'],
      [Buffer.from('{"input": {"order": "é", "amount": 1}}', 'latin1'), '', 400, 'UTF-8'],
      [`{"input": "${'x'.repeat(300_000)}"}`, '', 413, 'KiB'],
    ]) {
      expect(await bot.post(body, query)).toMatchObject({
        status,
        json: { error: { message: expect.stringContaining(said) } },
      });
    }
    expect(paid('bad')).toEqual([]);
    const marked = await bot.post('\ufeff{"input": {"order": "marked", "amount": 1}, "callId": null}', '?wait=60');
    const body = '{"input": {"order": "chunked", "amount": 1}}';
    const headers = { 'transfer-encoding': 'chunked' };
    const chunked = await bot.raw(`/v1/jobs/${refund.name}/runs?wait=60`, { method: 'POST', body, headers });
    expect([marked.json.status, chunked.json.status]).toEqual(['done', 'done']);
  });

  test('a job keeps its business key, whoever starts it and under whatever call id', async () => {
    const [bot, rival] = [await agent(), await agent({ agent: 'rival' })];
    const call = { tool: tickets.name, arguments: { ticket: 'T/1?#% ✓', order: 'keyed', amount: 5 } };
    const first = await bot.call({ ...call, callId: 'a' }, ASKED);
    expect(first).toMatchObject({ status: 'done', runId: `${tickets.name}/T/1?#% ✓` });
    expect([await bot.call({ ...call, callId: 'b' }), await bot.read(first.runId)]).toEqual([first, first]);
    await expect(rival.call(call)).rejects.toMatchObject({ code: 'key_conflict' });
    expect(paid('keyed')).toEqual([5]);
  });

  test('the jobs and their schemas come from the worker, and go into the OpenAPI document', async () => {
    const bot = await agent();
    expect(JobList.parse({ jobs: await bot.list() }).jobs).toEqual([refund.describe(), tickets.describe()]);
    const path = `/v1/jobs/${refund.name}/runs`;
    expect((await send(`${inbox.url}/v1/openapi.json`)).json.paths).not.toHaveProperty([path]);
    const { paths } = (await bot.raw('/v1/openapi.json')).json;
    const body = z.fromJSONSchema(paths[path].post.requestBody.content['application/json'].schema);
    const bodies = [{ input: { order: 'A', amount: 1 } }, { input: { order: 'A' } }, {}];
    expect(bodies.map((one) => body.safeParse(one).success)).toEqual([true, false, false]);
  });

  test('a job that no worker has ever served is named as the cause', async () => {
    const tool = `${shop.id}_unserved`;
    const bot = await agent({ jobs: [tool] });
    const fault = { code: 'no_worker', message: expect.stringContaining(tool) };
    const replies = await Promise.all([
      bot.raw('/v1/jobs'),
      bot.raw(`/v1/jobs/${tool}/runs`, { method: 'POST', body: '{"input": {}}' }),
    ]);
    expect(replies).toMatchObject(Array(2).fill({ status: 503, json: { error: fault } }));
  });

  test('an empty conversation is the same as none', async () => {
    const bot = await agent();
    const first = await bot.call(callOf('blank', 1, { callId: 'call_0' }), ASKED);
    const again = await bot.call(callOf('blank', 1, { callId: 'call_0', conversation: '' }), ASKED);
    expect([again, paid('blank')]).toEqual([first, [1]]);
  });

  test("a tool refuses arguments that are not plain data, and throws for the program's own mistakes", async () => {
    const access = { url: inbox.url, token: (await agent()).token };
    const [tool] = await guardedTools({ ...access, conversation: 'chat' });
    const invocation = { callId: 'call_0' };
    for (const order of [JSON.parse('['.repeat(100_000) + ']'.repeat(100_000)), 1n]) {
      expect(await tool.mustPause({ order }, invocation)).toBe(false);
      expect(await tool.call({ order }, invocation)).toMatchObject({ problems: [{ code: 'invalid_input' }] });
    }
    const [numbered] = await guardedTools({ ...access, conversation: 42 });
    await expect(numbered.call({ order: 'A', amount: 1 }, invocation)).rejects.toThrow('conversation must be text');
    await expect(guardedTools({ ...access, guards: refund.name })).rejects.toThrow('guards must be a list');
  });

  test('an inbox that stops ends its waits with the truth', async () => {
    const bot = await agent();
    const { runId } = await bot.call(callOf('stopped', 50), ASKED);
    const leaving = await openInbox(client, ENV);
    const describing = vi.spyOn(client.temporal.workflow, 'getHandle');
    onTestFinished(() => describing.mockRestore());
    const headers = { authorization: `Bearer ${bot.token}` };
    const waiting = send(`${leaving.url}/v1/runs/${runId}?wait=60`, { headers });
    await expect.poll(() => describing.mock.calls.flat(), { timeout: 30_000 }).toContain(runId);
    await leaving.stop();
    expect((await waiting).json).toMatchObject({ status: 'pending', runId });
  }, 50_000);

  test("a script with only Python's standard library starts a run and gets its result", async () => {
    const env = { PATH: process.env.PATH, COUNTERSIGN_INBOX_URL: inbox.url, COUNTERSIGN_TOKEN: (await agent()).token };
    const script = ['-I', '-S', 'examples/python/refund.py', refund.name, '{"order": "python", "amount": 7}'];
    const { stdout } = await promisify(execFile)('python3', script, { env });
    expect([stdout, paid('python')]).toEqual(['Done. Result: "paid"\n', [7]]);
  });

  test('the transport loads no package at all', async () => {
    const { build } = await import('esbuild');
    const options = { bundle: true, write: false, metafile: true, platform: 'node' };
    const { metafile } = await build({ entryPoints: ['client/tools/over-http.ts'], ...options });
    expect(Object.keys(metafile.inputs).filter((file) => file.includes('node_modules'))).toEqual([]);
  });
});

describe('a token', () => {
  test("reaches only its jobs, its agent's runs and its person's", async () => {
    const bot = await agent({ onBehalfOf: 'ann' });
    const { runId } = await bot.call(callOf('own', 50), ASKED);
    const narrow = await agent({ jobs: [tickets.name] });
    for (const stranger of [narrow, await agent({ agent: 'rival' }), await agent({ onBehalfOf: 'bob' })]) {
      await expect(stranger.read(runId)).rejects.toMatchObject({ code: 'not_found' });
      await expect(stranger.cancel(runId)).rejects.toMatchObject({ code: 'not_found' });
    }
    await expect(narrow.call(callOf('own', 1))).rejects.toMatchObject({ code: 'not_found' });
    await expect(bot.call(callOf('own', 1, { onBehalfOf: 'bob' }))).rejects.toThrow('only for ann');
    const renewed = await agent({ onBehalfOf: 'Ann' });
    expect([(await renewed.cancel(runId)).status, paid('own')]).toEqual(['cancelled', []]);
  });

  test("never answers or signs in, even under an approver's name, and a sign-in is no token", async () => {
    const { runId, requestId } = await (await agent()).call(callOf('unanswered', 50), ASKED);
    const bot = await agent({ agent: 'lead@example.com' });
    const [name, session] = inbox.lead.cookie.split('=');
    const headers = { 'content-type': 'application/json', cookie: `${name}=${bot.token}` };
    const body = JSON.stringify({ runId, requestId, answer: 'approve' });
    const replies = await Promise.all([
      bot.raw('/api/answers', { method: 'POST', headers, body }),
      bot.raw(`/auth/link?token=${bot.token}`),
      bot.raw('/v1/jobs', { headers: { authorization: `Bearer ${session}` } }),
      inbox.lead.call('/v1/jobs'),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([401, 401, 401, 401]);
    expect((await client.get(runId)).answers).toEqual([]);
  });

  test('stops at every inbox when it is revoked or expires', async () => {
    const [bot, brief, foreign] = [await agent(), await agent({ lifeMs: 1 }), await agent({}, `another ${SECRET}`)];
    const both = [bot, overHttp({ url: other.url, token: bot.token })];
    for (const way of both) expect(await way.list()).toHaveLength(2);
    for (const given of [bot.id, bot.token]) await revokeToken(client.temporal, given);
    for (const way of both) await expect(way.list()).rejects.toThrow('revoked');
    await expect(foreign.list()).rejects.toThrow("this inbox's secret");
    await expect.poll(async () => (await brief.raw('/v1/jobs')).text, { timeout: 30_000 }).toContain('expired');
  });

  test('has a rate of its own', async () => {
    const [bot, calm] = [await agent(), await agent()];
    // The window must not pass, however busy the machine is.
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
    onTestFinished(() => clock.mockRestore());
    const admit = createAdmission(client, SECRET, new AbortController().signal);
    const tries = Array.from({ length: REQUESTS_PER_TEN_SECONDS + 1 }, () => admit(`Bearer ${bot.token}`));
    const refused = (await Promise.allSettled(tries)).flatMap(({ reason }) => reason?.code ?? []);
    expect(refused).toEqual(['rate_limited']);
    const admitted = await admit(`bearer ${calm.token}`);
    const reads = await Promise.allSettled(Array.from({ length: 201 }, () => admitted.read('no/such-run')));
    expect(reads.map(({ reason }) => reason.code)).toEqual([...Array(200).fill('not_found'), 'rate_limited']);
  });
});

describe('over MCP', () => {
  test.each(['legacy', 'auto'])(
    'in %s mode, a client lists the guards, calls one, and collects its result',
    async (mode) => {
      const requestInit = { headers: { authorization: `Bearer ${(await agent()).token}` } };
      const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
      await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp?until=asked', inbox.url), { requestInit }));
      onTestFinished(() => mcp.close());
      expect((await mcp.listTools()).tools).toMatchObject([
        { name: refund.name, description: 'Refund an order', inputSchema: { required: ['order', 'amount'] } },
        { name: 'countersign_result' },
      ]);
      const call = () => mcp.callTool({ name: refund.name, arguments: { order: mode, amount: 50 } });
      const { isError, content, structuredContent: pending } = await call();
      const { runId, requestId } = pending;
      expect([isError, content[0].text]).toEqual([true, expect.stringContaining(`{"id": "${runId}"}`)]);
      await inbox.lead.answer({ runId, requestId }, 'approve');
      const collect = () => mcp.callTool({ name: 'countersign_result', arguments: { id: runId } });
      await expect.poll(collect, { timeout: 60_000 }).toMatchObject({ isError: false });
      expect([(await call()).structuredContent, paid(mode)]).toMatchObject([{ result: 'paid', replay: true }, [50]]);
      expect(await mcp.callTool({ name: 'countersign_result', arguments: { id: 'none' } })).toMatchObject({
        isError: true,
        content: [{ text: 'This agent has no run "none".' }],
      });
      await expect(mcp.callTool({ name: tickets.name, arguments: {} })).rejects.toThrow('no such tool');
    },
  );

  test('it needs a token, refuses other sites, and rounds no number', async () => {
    const bot = await agent();
    const params = `{"name": "${refund.name}", "arguments": {"order": "long", "amount": 1.00000000000000000001}}`;
    const body = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": ${params}}`;
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const post = (more) => bot.raw('/mcp', { method: 'POST', body, headers: { ...headers, ...more } });
    expect(await post({ authorization: '' })).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Bearer' } });
    expect((await post({ origin: 'https://example.com' })).status).toBe(403);
    expect([(await post()).text, paid('long')]).toEqual([expect.stringContaining('cannot be kept exactly'), []]);
    expect((await bot.raw('/mcp', { headers })).status).toBe(405);
  });
});
