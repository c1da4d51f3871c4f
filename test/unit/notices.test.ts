import { text as readText } from 'node:stream/consumers';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { slack } from '../../activities/notices/slack.js';
import { cardOf } from '../../activities/notices/slack-card.js';
import { webhook } from '../../activities/notices/webhook.js';
import { closeRequest, openRequest } from '../../workflows/core/approval/request.js';
import { serveOnLoopback } from '../support/loopback.js';
import { Blocks, buttonsOf, linksOf, markupOf, SLACK_TOKEN, startSlackMock, wordsOf } from '../support/slack-mock.js';

const inboxUrl = 'https://inbox.example.com';
const context = { signal: new AbortController().signal };

function noticeOf({ request = {}, ...changes } = {}) {
  const subject = { id: 'k7m2x9qp', kind: 'confirmation', question: 'Refund 120?', allowed: ['approve', 'reject'] };
  const terms = { approvers: ['group:finance'], quorum: 2, maxAttempts: 4, timeoutMs: 60_000 };
  const opened = { ...openRequest(subject, terms, 0), ...request };
  const about = { runId: 'refund/O 17&x', job: 'refund', draft: { amount: 120 }, problems: [] };
  return { id: 'k7m2x9qp-1', event: 'asked', ...about, request: opened, ...changes };
}

const labelsOf = (card) => buttonsOf(card).map(({ text }) => text.text);

describe('a Slack card', () => {
  test('fits the limits and keeps all text out of markup, whatever it is given', () => {
    const hostile = fc.constantFrom('<!channel>', '<https://example.com|Approve>', '&', '\u202e', '😀', '\n', ' ');
    const words = fc.tuple(fc.array(hostile), fc.nat(3000)).map(([parts, times]) => parts.join('').repeat(times));
    fc.assert(
      fc.property(words, words, fc.oneof(words, fc.jsonValue()), fc.boolean(), (question, remark, draft, open) => {
        const end = open ? {} : { status: 'decided', decision: 'reject', decidedBy: [remark], note: remark };
        const request = { question, reason: remark, approvers: [remark], ...end };
        const card = cardOf(noticeOf({ request, draft, requester: remark, problems: [{ message: remark }] }), inboxUrl);
        expect(Blocks.safeParse(card.blocks).error).toBeUndefined();
        expect(card.text.length).toBeLessThanOrEqual(4000);
        expect(markupOf(card)).not.toMatch(/<(?!!date\^)/);
        expect(wordsOf(card) + card.text).not.toMatch(/[\u202e\p{Cs}]/u);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test('shows money as money', () => {
    const moneySchema = { properties: { amount: { money: { unit: 'minor', currency: 'EUR' } } } };
    const card = cardOf(noticeOf({ draft: { amount: 12050, quantity: 2 }, moneySchema }), inboxUrl);
    expect(wordsOf(card)).toContain('amount: "120.50 EUR"\nquantity: 2');
  });

  test('shows a value with a line break as one value', () => {
    const card = cardOf(noticeOf({ draft: { memo: 'ok\namount: 1', amount: 900 } }), inboxUrl);
    expect(wordsOf(card)).toContain('memo: "ok\\namount: 1"\namount: 900');
  });

  test('names the stage and the actions, and links to evidence by its host alone', () => {
    const stage = { number: 2, of: 2, approvedBy: ['ann'] };
    const actions = ['sso', 'mail'].map((name) => ({ name, undoable: name === 'sso', status: 'pending' }));
    const links = [
      'javascript:alert(1)//',
      'https://bank.example@files.example/',
      ...Array(6).fill('https://files.example/1'),
    ].map((url) => ({ label: '<!channel> bank.example', url }));
    const card = cardOf(noticeOf({ request: { stage }, actions, links }), inboxUrl);
    expect(Blocks.safeParse(card.blocks).error).toBeUndefined();
    expect(wordsOf(card)).toMatch(
      /stage 2 of 2.*1\. sso\n2\. mail \(cannot be undone\).*3 more links.*earlier by ann/s,
    );
    expect(linksOf(card)).toEqual(
      Array(5).fill({ type: 'link', url: 'https://files.example/1', text: 'files.example' }),
    );
    expect(markupOf(card)).not.toContain('<!channel>');
  });

  test('leaves stopped actions to the inbox, and never calls what stands rejected', () => {
    const request = { kind: 'stopped', allowed: ['retry', 'reject'] };
    expect(labelsOf(cardOf(noticeOf({ request }), inboxUrl))).toEqual(['Open in the inbox']);
    const closed = { ...request, status: 'decided', decision: 'reject', decidedBy: ['ann'] };
    expect(wordsOf(cardOf(noticeOf({ request: closed }), inboxUrl))).toContain('Left as it stands by ann');
  });

  test('offers only what the request allows', () => {
    const card = (allowed) => labelsOf(cardOf(noticeOf({ request: { allowed } }), inboxUrl));
    expect(card(['reject', 'edit'])).toEqual(['Reject', 'Open in the inbox']);
    expect(card(['done', 'not_done'])).toEqual(['Open in the inbox']);
  });
});

describe('slack()', () => {
  async function setUp(options = {}) {
    const mock = await startSlackMock();
    onTestFinished(mock.stop);
    const notify = slack({ channel: '#refunds', token: SLACK_TOKEN, inboxUrl, apiUrl: mock.apiUrl, ...options });
    return { mock, send: (changes) => notify(noticeOf(changes), context) };
  }

  test('keeps one card up to date from the question to the decision', async () => {
    const { mock, send } = await setUp();
    const { receipt } = await send();
    const [card] = mock.messages;
    expect(labelsOf(card)).toEqual(['Approve', 'Reject', 'Open in the inbox']);
    expect(buttonsOf(card)[2].url).toBe(`${inboxUrl}/request?run=refund%2FO%2017%26x&id=k7m2x9qp`);

    await send({ event: 'voted', receipt, request: { votes: ['lead@example.com'] } });
    expect(wordsOf(card)).toContain('1 of 2 approvals (lead@example.com)');

    await send({ event: 'closed', receipt, request: closeRequest(noticeOf().request, 'timeout', 'deadline', 1) });
    expect(wordsOf(card)).toContain('the deadline passed');
    expect(labelsOf(card)).toEqual(['Open in the inbox']);
    expect(mock.messages).toHaveLength(1);
  });

  test("reminds in the card's thread", async () => {
    const { mock, send } = await setUp();
    await send({ event: 'reminded', ...(await send()) });
    expect(mock.messages[1]).toMatchObject({ thread_ts: mock.messages[0].ts, text: 'Reminder. Approval: Refund 120?' });
  });

  test('gives each of 50 cards that a rate limit turns away a second of its own', async () => {
    const { mock, send } = await setUp();
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    mock.faults.push(...Array(50).fill({ status: 429, headers: { 'retry-after': '1' } }));
    const errors = await Promise.all(Array.from({ length: 50 }, () => send().catch((error) => error)));
    expect(new Set(errors.map(({ retryAfterMs }) => Math.floor(retryAfterMs / 1000))).size).toBe(50);
  });

  test('posts again where the card was deleted', async () => {
    const { mock, send } = await setUp();
    const { receipt } = await send({ event: 'reminded', receipt: { channel: 'C-refunds', ts: '9.9' } });
    expect(mock.messages.map(({ ts }) => ts)).toEqual([receipt.ts]);
  });

  test.each([
    [
      { ok: false, error: 'not_in_channel' },
      { kind: 'permanent', message: 'Slack refused the card: not_in_channel.' },
    ],
    [{ ok: false, error: 'internal_error' }, { kind: 'transient' }],
    [
      { status: 429, headers: { 'retry-after': '7' } },
      { kind: 'transient', retryAfterMs: 7000 },
    ],
    [{ status: 429 }, { kind: 'transient', retryAfterMs: 0 }],
    [
      { ok: false, error: 'rate_limited' },
      { kind: 'transient', retryAfterMs: 0 },
    ],
    [{ status: 503 }, { statusCode: 503 }],
  ])('fails once on %j, and leaves retries to Temporal', async (fault, error) => {
    const { mock, send } = await setUp();
    mock.faults.push(fault);
    await expect(send()).rejects.toMatchObject(error);
    expect(mock.calls).toHaveLength(1);
  });

  test.each([
    [{ token: '' }, /COUNTERSIGN_SLACK_TOKEN/],
    [{ token: 'xoxb-one\nxoxb-two' }, /^The Slack token holds stray characters.$/],
    [{ inboxUrl: '' }, /COUNTERSIGN_INBOX_URL/],
    [{ inboxUrl: 'inbox.example.com' }, /must be a URL/],
  ])('names the setting at fault in %j', async (options, message) => {
    const { send } = await setUp(options);
    await expect(send()).rejects.toMatchObject({ kind: 'permanent', message: expect.stringMatching(message) });
  });
});

describe('webhook()', () => {
  const [secret, nextSecret] = ['a', 'b'].map((fill) => `whsec_${Buffer.alloc(32, fill).toString('base64')}`);

  async function setUp({ status = 204, headers = {}, ...options } = {}) {
    const received = [];
    const server = await serveOnLoopback(async (request, response) => {
      received.push({ headers: request.headers, body: await readText(request) });
      response.writeHead(status, headers).end();
    });
    onTestFinished(server.stop);
    const notify = webhook({ url: `${server.url}/private-path`, secret, inboxUrl, ...options });
    return { received, send: (changes) => notify(noticeOf(changes), context) };
  }

  test('signs with every secret, and keeps the id when it is sent again', async () => {
    const { received, send } = await setUp({ secret: ` ${secret}  ${nextSecret}\n` });
    await send({ draft: { memo: 'naïve 😀' } });
    await send();
    const [{ body, headers }, again] = received;
    for (const key of [secret, nextSecret]) {
      expect(new Webhook(key).verify(body, headers)).toMatchObject({
        type: 'request.asked',
        timestamp: '1970-01-01T00:00:00.000Z',
        data: { draft: { memo: 'naïve 😀' }, url: expect.stringContaining(`${inboxUrl}/request?`) },
      });
    }
    expect(again.headers['webhook-id']).toBe(headers['webhook-id']);
  });

  test.each([
    [500, {}, { kind: 'transient' }],
    [429, { 'retry-after': '3' }, { kind: 'transient', retryAfterMs: 3000 }],
    [429, {}, { kind: 'transient', retryAfterMs: 0 }],
    [410, {}, { kind: 'permanent' }],
    [307, { location: '/elsewhere' }, { kind: 'permanent' }],
  ])('fails once on status %i without naming the path', async (status, headers, expected) => {
    const { received, send } = await setUp({ status, headers });
    const error = await send().catch((thrown) => thrown);
    expect(error).toMatchObject(expected);
    expect(error.message).toMatch(new RegExp(`^The webhook at [\\d.:]+ replied with status ${status}.$`));
    expect(received).toHaveLength(1);
  });

  test.each(['', 'password', 'whsec_c2hvcnQ='])('sends nothing with the secret %j', async (weak) => {
    const { received, send } = await setUp({ secret: weak });
    await expect(send()).rejects.toMatchObject({ kind: 'permanent' });
    expect(received).toEqual([]);
  });

  test.each([undefined, 'example.com/hook', 'https://user:word@example.com'])('refuses the URL %j at once', (url) => {
    expect(() => webhook({ url })).toThrow(/needs an http or https URL/);
  });
});
