/** Two inboxes, a mock of Slack and a webhook receiver, around one real worker. */

import { text as readText } from 'node:stream/consumers';
import { connect } from 'countersign/client';
import { slack } from 'countersign/slack';
import { startWorker } from 'countersign/worker';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { serveOnLoopback } from '../support/loopback.js';
import { eventually, openDesk } from '../support/refund-desk.js';
import { temporalAddress } from '../support/server.js';
import { buttonsOf, SIGNING_SECRET, SLACK_TOKEN, startSlackMock, wordsOf } from '../support/slack-mock.js';
import { documentedNotices } from './documented-notices.js';
import { openInbox, PEOPLE, send } from './visitors.js';

const CROWD = Array.from({ length: 20 }, (_, index) => `member${index}`);
const secret = `whsec_${Buffer.alloc(32, 'k').toString('base64')}`;
const deliveries = [];
const mails = [];
let mock, receiver, desk, first, second, slackEnv, releaseSlowNotice;

beforeAll(async () => {
  const users = {
    ...Object.fromEntries(CROWD.map((name) => [name, { email: `${name}@example.com` }])),
    lead: { email: 'Lead@Example.com' },
    clerk: { email: 'clerk@example.com' },
    visitor: { email: 'visitor@example.com' },
    outsider: { email: 'lead@example.com', team_id: 'T2' },
    guest: { email: 'clerk@example.com', is_restricted: true },
    nameless: {},
  };
  const usergroups = [
    { id: 'S1', users: Object.keys(users).filter((id) => id !== 'visitor') },
    { id: 'S2', handle: 'finance', users: ['visitor'] },
  ];
  mock = await startSlackMock({ users, usergroups });
  let tries = 0;
  receiver = await serveOnLoopback(async (request, response) => {
    const payload = new Webhook(secret).verify(await readText(request), request.headers);
    deliveries.push({ id: request.headers['webhook-id'], ...payload });
    response.writeHead(tries++ === 0 ? 503 : 204).end();
  });
  const card = (channel) => slack({ channel });
  const slowNotice = new Promise((resolve) => {
    releaseSlowNotice = resolve;
  });
  desk = await openDesk({
    single: { notify: [card('#refunds')] },
    pair: { notify: [card('#refunds')], confirm: { quorum: 2 } },
    hooked: documentedNotices(receiver.url, (...mail) => mails.push(mail)),
    misdirected: { notify: [card('gone')] },
    slow: { notify: [() => slowNotice] },
  });
  slackEnv = {
    COUNTERSIGN_SLACK_TOKEN: SLACK_TOKEN,
    COUNTERSIGN_SLACK_SIGNING_SECRET: SIGNING_SECRET,
    COUNTERSIGN_SLACK_API_URL: mock.apiUrl,
    COUNTERSIGN_SLACK_GROUPS: 'finance=S1',
  };
  const people = [...PEOPLE, ...CROWD.map((name) => `${name}@example.com=finance`)];
  [first, second] = await Promise.all([1, 2].map(() => openInbox(desk.client, slackEnv, people)));
  const workerEnv = { ...slackEnv, COUNTERSIGN_INBOX_URL: first.url, COUNTERSIGN_WEBHOOK_SECRET: secret };
  for (const [name, value] of Object.entries(workerEnv)) vi.stubEnv(name, value);
});

afterAll(async () => {
  releaseSlowNotice();
  await Promise.all([first.stop(), second.stop()]);
  await desk.stop();
  await Promise.all([mock.stop(), receiver.stop()]);
  expect([...first.faults, ...second.faults]).toEqual([]);
});

async function cardFor({ requestId }) {
  const find = () => mock.messages.find((message) => JSON.stringify(message.blocks ?? '').includes(requestId));
  await eventually(find).toBeDefined();
  const card = find();
  return { card, ...Object.fromEntries(buttonsOf(card).map((button) => [button.action_id, button])) };
}

test.each([
  ['twenty approvals', () => 'approve'],
  ['ten approvals and ten rejections', (index) => (index % 2 ? 'approve' : 'reject')],
])('%s at once, through two inboxes and Slack, make one decision', async (orderId, wordOf) => {
  const asked = await desk.ask('single', orderId);
  const { card, ...buttons } = await cardFor(asked);
  const replies = await Promise.all(
    CROWD.map(async (name, index) => {
      const inbox = [first, second][index % 3];
      if (!inbox) return mock.click(second.url, name, buttons[wordOf(index)]);
      return (await inbox[name].answer(asked, wordOf(index))).json.message;
    }),
  );
  const counted = replies.flatMap((reply, index) => (reply.includes('Counted') ? [index] : []));
  expect(counted).toHaveLength(1);
  const approved = wordOf(counted[0]) === 'approve';
  const told = `${approved ? 'approved' : 'rejected'} by ${CROWD[counted[0]]}@example.com`;
  expect(replies.filter((reply) => reply.includes(`Already ${told}`))).toHaveLength(19);
  await desk.ended(asked.runId);
  expect(desk.paid(orderId)).toHaveLength(approved ? 1 : 0);
  await eventually(() => wordsOf(card).toLowerCase()).toContain(told);
  expect(buttonsOf(card).map(({ action_id }) => action_id)).toEqual(['open']);
});

test("a mail scanner that follows a notice's link changes nothing, and the link still works", async () => {
  const asked = await desk.ask('single', 'scanned');
  const link = (await cardFor(asked)).open.url;
  const query = new URLSearchParams({ ...asked, answer: 'approve' });
  for (const url of [link, `${link}&answer=approve`, `${first.url}/api/answers?${query}`]) {
    for (const method of ['GET', 'HEAD']) {
      await send(url, { method });
      await send(url, { method, headers: { cookie: first.lead.cookie } });
    }
  }
  expect(await desk.client.get(asked.runId)).toMatchObject({
    status: 'waiting',
    answers: [],
    requests: [{ attempts: [{}] }],
  });
  expect((await send(link, { headers: { cookie: first.lead.cookie } })).status).toBe(200);
  expect((await first.lead.answer(asked, 'approve')).json.status).toBe('counted');
});

test("the requester's own approval is refused and recorded, from the inbox and from Slack", async () => {
  const asked = await desk.ask('single', 'own', { requester: 'lead@example.com' });
  expect(await first.lead.answer(asked, 'approve')).toMatchObject({ status: 422, json: { reason: 'own_request' } });
  expect(await mock.click(first.url, 'lead', (await cardFor(asked)).approve)).toMatch(/refused.*someone else/);
  const refusal = { by: 'lead@example.com', verdict: { reason: 'own_request' } };
  expect((await desk.client.get(asked.runId)).answers).toMatchObject([
    { ...refusal, channel: 'inbox' },
    { ...refusal, channel: 'slack' },
  ]);
  expect(desk.paid('own')).toEqual([]);
});

test('one person on two channels is one vote, and an edit voids it', async () => {
  const asked = await desk.ask('pair', 'pair');
  const { card, approve } = await cardFor(asked);
  await first.lead.answer(asked, 'approve');
  expect(await mock.click(second.url, 'lead', approve)).toMatch(/refused.*already/);
  await eventually(() => wordsOf(card)).toContain('1 of 2 approvals');

  const { draft } = await desk.client.get(asked.runId);
  expect((await second.clerk.answer(asked, 'edit', { draft: { ...draft, amount: 90 } })).json.status).toBe('counted');
  const edited = await desk.nextRequest(asked.runId, asked.requestId);
  await eventually(() => wordsOf(card)).toContain('Edited by clerk@example.com');
  expect(await mock.click(first.url, 'clerk', approve)).toMatch(/refused.*edited/);

  const next = await cardFor(edited);
  expect(wordsOf(next.card)).toContain('amount: 90');
  expect(await mock.click(first.url, 'clerk', next.approve)).toContain('1 of 2');
  expect(desk.paid('pair')).toEqual([]);
  await first.lead.answer(edited, 'approve');
  await desk.ended(asked.runId);
  expect(desk.paid('pair')).toMatchObject([{ amount: 90 }]);
});

test('clicks that Slack did not just sign, or from people whom it cannot vouch for, are not answers', async () => {
  const asked = await desk.ask('single', 'vouched');
  const { approve, open } = await cardFor(asked);
  expect((await mock.sendClick(first.url, 'lead', approve, { secret: 'another' })).status).toBe(401);
  expect((await mock.sendClick(first.url, 'lead', approve, { ageSeconds: 400 })).status).toBe(401);
  expect((await mock.sendClick(first.url, 'lead', open)).status).toBe(200);
  for (const user of ['outsider', 'guest', 'nameless'])
    expect(await mock.click(first.url, user, approve)).toMatch(/refused/);
  expect((await desk.client.get(asked.runId)).answers).toEqual([]);
  // The visitor is in a Slack group that only calls itself finance.
  expect(await mock.click(first.url, 'visitor', approve)).toMatch(/not among the approvers/);
});

test('a draft too long for Slack makes a shortened card that links to all of it', async () => {
  const reason = `${'long '.repeat(3999)}<end>`;
  const asked = await desk.ask('single', 'long', { reason });
  const { card, approve, open } = await cardFor(asked);
  expect(wordsOf(card)).toContain('Shortened');
  expect(approve).toBeUndefined();
  const whole = await first.lead.call(`/api/run?id=${encodeURIComponent(new URL(open.url).searchParams.get('run'))}`);
  expect(whole.json.record.draft.reason).toBe(reason);
});

test('a card that Slack refuses with status 200 is recorded as failed, and the list says that nobody was told', async () => {
  const asked = await desk.ask('misdirected', 'untold');
  await eventually(async () => (await desk.client.get(asked.runId)).requests[0].notices).toMatchObject([
    { channel: 'slack', status: 'failed', error: expect.stringContaining('channel_not_found') },
  ]);
  const list = `/api/requests?job=${desk.jobs.misdirected.refund.name}`;
  await eventually(async () => (await first.clerk.call(list)).json.items).toMatchObject([{ nobodyTold: true }]);
  expect((await first.clerk.answer(asked, 'approve')).json.status).toBe('counted');
});

test('every notifier is told, and a webhook that fails is sent again with the same id', async () => {
  const asked = await desk.ask('hooked', 'hooked');
  await eventually(async () => (await desk.client.get(asked.runId)).requests[0].notices).toMatchObject(
    ['slack', 'webhook', 'mail'].map((channel) => ({ channel, status: 'sent' })),
  );
  await first.lead.answer(asked, 'reject');
  await eventually(() => deliveries.map(({ type }) => type).sort()).toEqual([
    'request.asked',
    'request.asked',
    'request.closed',
    'run.ended',
  ]);
  expect(deliveries.map(({ id }) => id === deliveries[0].id)).toEqual([true, true, false, false]);
  const dataOf = (type) => deliveries.find((delivery) => delivery.type === type).data;
  expect(dataOf('request.closed').request.decision).toBe('reject');
  expect(dataOf('run.ended')).toMatchObject({ runId: asked.runId, status: 'rejected' });
  expect(mails).toEqual([['finance@example.com', 'Refund 120 for hooked?']]);
});

test('a notice that hangs holds up neither the answer nor the action', async () => {
  const asked = await desk.ask('slow', 'slow');
  expect((await first.lead.answer(asked, 'approve')).json.status).toBe('counted');
  await eventually(() => desk.paid('slow')).toHaveLength(1);
});

test('with no worker, the inbox and Slack say "queued", and later give each answer its verdict', async () => {
  const away = await openDesk({ single: { notify: [slack({ channel: '#away' })] } });
  const asked = await away.ask('single', 'queued');
  const { approve } = await cardFor(asked);
  await away.stop();

  const client = await connect({ address: temporalAddress() });
  onTestFinished(() => client.close());
  const inbox = await openInbox(client, slackEnv);
  onTestFinished(inbox.stop);
  const leaving = await openInbox(client, slackEnv);
  const click = async ({ url }, user) => {
    const clicked = await mock.sendClick(url, user, approve);
    expect(wordsOf(await clicked.reply)).toMatch(/^Your answer is queued/);
    return clicked;
  };
  const bySlack = await click(inbox, 'clerk');
  const [byPage, longAgo, orphaned, byStranger] = await Promise.all([
    inbox.lead.answer(asked, 'approve'),
    click(inbox, 'member0'),
    click(leaving, 'member1'),
    inbox.visitor.answer(asked, 'approve'),
  ]);
  expect(byStranger).toMatchObject({ status: 404, json: { error: { code: 'not_found' } } });
  expect(byPage).toMatchObject({ status: 202, json: { status: 'queued' } });
  longAgo.expire();
  await leaving.stop();
  expect(orphaned.told[1]).toMatch(/still queued.*request's page/);
  expect(away.paid('queued')).toEqual([]);

  const worker = await startWorker({ jobs: [away.jobs.single.refund], address: temporalAddress() });
  onTestFinished(() => worker.stop());
  const { status, answers } = await desk.ended(asked.runId);
  expect(status).toBe('completed');
  expect(answers).toHaveLength(4);
  await eventually(() => bySlack.told[1]).toMatch(/^Your answer was counted/);
  const direct = () => mock.messages.filter(({ channel }) => channel === 'member0').map(wordsOf);
  await eventually(direct).toEqual([expect.stringContaining('Already approved by clerk@example.com')]);
  const verdict = `/api/verdict?${new URLSearchParams({ ...asked, answerId: byPage.json.answerId })}`;
  expect((await inbox.lead.call(verdict)).json).toMatchObject({ status: 'already_decided' });
  expect((await inbox.visitor.call(verdict)).status).toBe(404);
  expect(away.paid('queued')).toHaveLength(1);
});
