import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ANSWERS_PER_HOUR } from '../../client/inbox/answering.js';
import { MAX_BODY_BYTES } from '../../client/inbox/protections.js';
import { eventually, openDesk } from '../support/refund-desk.js';
import { openInbox, send } from './visitors.js';

let desk, inbox;
const runQuery = ({ runId }) => `/api/run?id=${encodeURIComponent(runId)}`;
const answersTo = async ({ runId }) => (await desk.client.get(runId)).answers;

beforeAll(async () => {
  desk = await openDesk({
    plain: {},
    paged: {},
    ended: {},
    brief: { confirm: { timeout: '5 seconds', maxAttempts: 1 } },
  });
  inbox = await openInbox(desk.client);
});

afterAll(async () => {
  await inbox.stop();
  await desk.stop();
  expect(inbox.faults).toEqual([]);
});

describe('who sees what', () => {
  test('people see what they may answer or asked for, and auditors see everything', async () => {
    const job = `job=${desk.jobs.plain.refund.name}`;
    const others = await desk.ask('plain', 'not/mine?&#% ✓');
    const own = await desk.ask('plain', 'mine', { requester: 'Visitor@example.com' });
    await eventually(() => inbox.lead.waiting(job)).toEqual([own.runId, others.runId]);
    expect(await inbox.visitor.waiting(job)).toEqual([own.runId]);
    expect(await inbox.auditor.waiting(job)).toEqual([]);
    expect(await inbox.auditor.waiting(`${job}&scope=all`)).toEqual([own.runId, others.runId]);

    for (const path of ['/api/requests?scope=all', '/api/decisions?scope=all', '/api/agents']) {
      expect((await inbox.lead.call(path)).status).toBe(403);
    }
    expect((await inbox.auditor.call(runQuery(others))).json.record.draft.amount).toBe(120);
    expect((await inbox.visitor.call(runQuery(own))).json.cannotVote).toEqual({ [own.requestId]: 'own_request' });

    const absent = await inbox.visitor.call(runQuery({ runId: 'no/such-run' }));
    expect(absent.status).toBe(404);
    expect((await inbox.visitor.call(runQuery(others))).text).toBe(absent.text);
    expect((await inbox.visitor.answer(others, 'approve')).text).toBe(absent.text);
    expect((await inbox.auditor.answer(others, 'approve')).json).toMatchObject({ reason: 'not_an_approver' });

    await inbox.lead.answer(others, 'reject');
    const decisions = async (visitor) => (await visitor.call(`/api/decisions?${job}`)).json.items;
    await eventually(() => decisions(inbox.clerk)).toMatchObject([
      { status: 'rejected', decidedBy: ['lead@example.com'] },
    ]);
    expect(await decisions(inbox.visitor)).toEqual([]);
  });

  test('lists are filtered and paged', async () => {
    const job = `job=${desk.jobs.paged.refund.name}`;
    const runIds = [];
    for (const id of ['a', 'shipped-b', 'c']) runIds.unshift((await desk.ask('paged', id)).runId);
    await eventually(() => inbox.clerk.waiting(`${job}&kind=`)).toEqual(runIds);
    expect(await inbox.clerk.waiting(`${job}&kind=case`)).toEqual([runIds[1]]);
    const { nextPageToken } = (await inbox.clerk.call(`/api/requests?${job}&pageSize=2`)).json;
    const next = new URLSearchParams({ pageSize: 2, pageToken: nextPageToken });
    expect(await inbox.clerk.waiting(`${job}&${next}`)).toEqual([runIds[2]]);
  });

  test.each(['kind=urgent', 'pageSize=0', 'pageSize=many', 'pageToken=garbled'])(
    'the filter %s is refused',
    async (query) => {
      expect((await inbox.clerk.call(`/api/requests?${query}`)).status).toBe(400);
    },
  );

  test('requests that were cancelled, terminated or ran out leave the list, and late answers get the reason', async () => {
    const [cancelled, terminated, expired] = await Promise.all([
      desk.ask('ended', 'cancelled'),
      desk.ask('ended', 'terminated'),
      desk.ask('brief', 'expired'),
    ]);
    const asked = { cancelled, terminated, expired };
    const waitingIn = (variant) => inbox.clerk.waiting(`job=${desk.jobs[variant].refund.name}`);
    const listed = async () => (await Promise.all(['ended', 'brief'].map(waitingIn))).flat();
    await eventually(listed).toEqual(expect.arrayContaining([cancelled.runId, terminated.runId]));
    await desk.client.cancel(cancelled.runId);
    await desk.client.temporal.workflow.getHandle(terminated.runId).terminate();
    await desk.ended(expired.runId);
    await expect.poll(listed, { interval: 500 }).toEqual([]);
    for (const [reason, request] of Object.entries(asked)) {
      expect((await inbox.lead.answer(request, 'approve')).json).toMatchObject({ status: 'refused', reason });
      expect(desk.paid(reason)).toEqual([]);
    }
  });
});

describe('guards', () => {
  let asked, approval;
  beforeAll(async () => {
    asked = await desk.ask('plain', 'guarded');
    approval = JSON.stringify({ ...asked, answer: 'approve' });
  });

  test.each([
    ['another origin', { origin: 'https://example.org' }, 403],
    ['another port of this host', { origin: 'http://127.0.0.1:1' }, 403],
    ['a sandboxed frame', { origin: 'null' }, 403],
    ['a sibling site', { 'sec-fetch-site': 'same-site' }, 403],
    ['a plain form', { 'content-type': 'text/plain' }, 403],
    ['a foreign Host header', { host: 'example.org' }, 421],
    ['no cookie', { cookie: '' }, 401],
  ])('a post from %s does not reach the run', async (_name, headers, status) => {
    expect((await inbox.lead.post(approval, headers)).status).toBe(status);
    expect(await answersTo(asked)).toEqual([]);
  });

  test.each([
    ['a name', () => JSON.stringify({ ...asked, answer: 'approve', by: 'clerk@example.com' }), 400, /"by"/],
    ['text that would spend an attempt', () => JSON.stringify({ ...asked, answer: 'maybe' }), 400, /^answer/],
    ['no request id', () => JSON.stringify({ runId: asked.runId, answer: 'approve' }), 400, /^requestId/],
    ['broken JSON', () => '{"answer"', 400, /not JSON/],
    ['Latin-1 text', () => Buffer.from(approval.replace('{', '{"note":"Zoë",'), 'latin1'), 400, /not UTF-8/],
    [
      'deep nesting',
      () => approval.replace('{', `{"draft":${'['.repeat(50_000)}${']'.repeat(50_000)},`),
      400,
      /Nested/,
    ],
    [
      'a number that would be rounded',
      () => approval.replace('{', '{"draft":{"to":9007199254740993},'),
      400,
      /"draft.to"/,
    ],
    ['too many bytes', () => approval + ' '.repeat(MAX_BODY_BYTES), 413, /at most/],
  ])('a body with %s does not reach the run', async (_name, body, status, message) => {
    const reply = await inbox.lead.post(body());
    expect([reply.status, reply.json.error.message]).toEqual([status, expect.stringMatching(message)]);
    expect(await answersTo(asked)).toEqual([]);
  });

  test('a body of undeclared length has the same limit', async () => {
    const reply = await inbox.lead.post(approval + ' '.repeat(MAX_BODY_BYTES), { 'transfer-encoding': 'chunked' });
    expect(reply.status).toBe(413);
  });

  test('a changed cookie, or a link used as a cookie, signs nobody in', async () => {
    const [name, token] = inbox.lead.cookie.split('=');
    const link = new URL(inbox.links[1].url).searchParams.get('token');
    for (const value of [token.replace('..', '..A'), link]) {
      expect((await inbox.lead.call('/api/me', { headers: { cookie: `${name}=${value}` } })).status).toBe(401);
    }
    expect((await send(`${inbox.url}/auth/link?token=${token}`)).status).toBe(401);
  });

  test('pages run only their own script and cannot be framed', async () => {
    const { headers } = await inbox.lead.call('/');
    expect(headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    expect(headers['cache-control']).toBe('no-store');
    expect((await send(`${inbox.url}/assets/main.js`)).status).toBe(200);
    expect((await send(`${inbox.url}/assets/..%2findex.js`)).status).toBe(404);
  });

  test('under another name, there is only the health check and a styled page that leads to the right one', async () => {
    const headers = { host: 'example.org' };
    expect((await send(`${inbox.url}/healthz`, { headers })).status).toBe(200);
    expect((await inbox.lead.call('/api/me', { headers })).status).toBe(421);
    const page = await inbox.lead.call('/decided', { headers: { ...headers, 'sec-fetch-dest': 'document' } });
    expect(page).toMatchObject({ status: 421, text: expect.stringContaining(`href="${inbox.url}/decided"`) });
    expect((await send(`${inbox.url}/assets/style.css`, { headers })).status).toBe(200);
  });

  test('refused edits do not keep anyone from approving', async () => {
    const asked = await desk.ask('plain', 'fumbled');
    for (let sent = 0; sent < ANSWERS_PER_HOUR; sent++) await inbox.lead.answer(asked, 'edit', { draft: {} });
    expect((await inbox.lead.answer(asked, 'edit', { draft: {} })).status).toBe(429);
    expect((await inbox.lead.answer(asked, 'approve')).json.status).toBe('counted');
  });

  test('only whoever asked for a run can withdraw it', async () => {
    const { runId } = await desk.ask('plain', 'regretted', { requester: 'visitor@example.com' });
    const post = { method: 'POST', body: JSON.stringify({ runId }), headers: { 'content-type': 'application/json' } };
    const withdraw = (person) => person.call('/api/withdrawals', post);
    expect((await withdraw(inbox.lead)).status).toBe(403);
    expect((await withdraw(inbox.visitor)).json.status).toBe('cancelled');
    expect((await desk.ended(runId)).reason).toBe('Cancelled by visitor@example.com.');
  });

  test("one person cannot use up a run's signals", async () => {
    const flooded = await desk.ask('plain', 'flooded');
    for (let sent = 0; sent < ANSWERS_PER_HOUR; sent++) await inbox.auditor.answer(flooded, 'approve');
    expect((await inbox.auditor.answer(flooded, 'approve')).status).toBe(429);
    expect(await answersTo(flooded)).toHaveLength(ANSWERS_PER_HOUR);
    expect((await inbox.lead.answer(flooded, 'approve')).json.status).toBe('counted');
  });
});
