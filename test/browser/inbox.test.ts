import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { requestPath } from '../../workflows/core/record/wording.js';
import { openDesk } from '../support/refund-desk.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

const ACCOUNTS = {
  lead: { email: 'Lead@example.com', groups: ['Finance'] },
  clerk: { email: 'clerk@example.com', groups: ['finance'] },
  visitor: { email: 'visitor@example.com' },
  outsider: { email: 'lead@example.org', groups: ['finance'] },
  unverified: { email: 'lead@example.com', email_verified: false },
};

// The accessibility check runs four times on each page.
vi.setConfig({ testTimeout: 240_000 });

const faults = [];
let browser, desk, inbox, lead, clerk;

const button = (page, name) => page.getByRole('button', { name, exact: true });
const sees = (page, text) => page.getByText(text).first().waitFor();

async function signIn(account, path = '/') {
  const page = await newPage(browser, faults);
  await page.goto(inbox.url + path);
  await page.getByLabel('Account').fill(account);
  await button(page, 'Sign in').click();
  await page.waitForURL((url) => url.origin === inbox.url);
  return page;
}

async function open(page, { runId, requestId }) {
  await page.goto(inbox.url + requestPath(runId, requestId));
  await page.getByRole('heading', { name: 'Draft', exact: true }).waitFor();
}

async function answerInDialog(page, name, note) {
  await button(page, name).click();
  await page.getByRole('dialog').getByRole('textbox').fill(note);
  await button(page.getByRole('dialog'), name).click();
}

beforeAll(async () => {
  [browser, desk] = await Promise.all([launchBrowser(), openDesk({ single: {}, pair: { confirm: { quorum: 2 } } })]);
  inbox = await openInbox(desk.client, { COUNTERSIGN_INBOX_AUDITORS: 'lead@example.com' }, ACCOUNTS);
  lead = await signIn('lead');
  clerk = await signIn('clerk');
});

afterEach(() => expect([...faults.splice(0), ...inbox.faults.splice(0)]).toEqual([]));

afterAll(async () => {
  await browser.close();
  await inbox.stop();
  await desk.stop();
});

test('empty pages say so, and a new request appears by itself and is approved by keyboard', async () => {
  const job = `job=${desk.jobs.single.refund.name}`;
  await lead.goto(`${inbox.url}/decided?${job}`);
  await sees(lead, 'No finished run matches');
  await checkLooks(lead, 'decided-empty');
  await lead.goto(`${inbox.url}/agents?job=unknown`);
  await sees(lead, 'Nothing learned yet');
  await checkLooks(lead, 'agents-empty');
  await lead.goto(inbox.url);
  await sees(lead, 'Nothing is waiting');
  await checkLooks(lead, 'waiting-empty');

  const asked = await desk.ask('single', 'O-17', { amount: 650, requester: 'support-agent' });
  await lead.getByRole('link', { name: /Refund 500 for O-17/ }).press('Enter');
  await sees(lead.getByRole('region', { name: 'What changed' }), /650.*500/);
  await sees(lead.getByRole('region', { name: 'Evidence' }), 'order:O-17');
  await sees(lead.getByRole('region', { name: 'Checks' }), 'Ruled out: Amount exceeds paid');
  await checkLooks(lead, 'request');

  await lead.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  const focused = () => lead.evaluate(() => document.activeElement.textContent);
  for (let presses = 0; presses < 15 && (await focused()) !== 'Approve'; presses++) await lead.keyboard.press('Tab');
  await lead.keyboard.press('Enter');
  await sees(lead, 'Your answer was counted');
  const { answers } = await desk.ended(asked.runId);
  expect(answers).toMatchObject([{ by: 'lead@example.com', channel: 'inbox', decision: 'approve' }]);
  expect(desk.paid('O-17')).toMatchObject([{ amount: 500 }]);
  await checkLooks(lead, 'request-approved');

  await lead.getByRole('link', { name: 'Follow the run' }).click();
  await sees(lead, 'The action took effect');
  expect(await lead.locator('.timeline h3').allTextContents()).toEqual([
    'Started by support-agent',
    'Round 1: 1 problem',
    'Round 2: 2 checks passed',
    'Approval: asked the finance group',
    'Approved by lead@example.com (inbox, unsigned)',
    'The action started',
    'The action took effect',
    'Done',
  ]);
  await checkLooks(lead, 'run');
});

test('a timeline shows a lapse and its cause', async () => {
  const asked = await desk.ask('single', 'shrinks-1');
  await desk.client.answer({ ...asked, answer: 'yes', by: 'clerk@example.com', groups: ['finance'] });
  const again = await desk.nextRequest(asked.runId, asked.requestId);
  await lead.goto(`${inbox.url}/run?id=${encodeURIComponent(asked.runId)}`);
  const lapse = lead.getByRole('listitem').filter({ has: lead.getByRole('heading', { name: 'The approval lapsed' }) });
  await sees(lapse, 'Read order › Paid 500 → 400');
  await checkLooks(lead, 'run-lapsed');
  await desk.client.answer({ ...again, answer: 'no', by: 'clerk@example.com', groups: ['finance'] });
  await desk.ended(asked.runId);
});

test('an edit is checked field by field, and what is paid is the edited draft', async () => {
  const asked = await desk.ask('single', 'O-18');
  await open(lead, asked);
  await button(lead, 'Edit').click();
  await lead.getByLabel('Amount').fill('-5');
  await button(lead, 'Save and check again').click();
  await lead.locator('input[aria-invalid=true]:focus').waitFor();
  await checkLooks(lead, 'edit');
  await button(lead, 'Cancel').click();
  await button(lead, 'Edit').waitFor();
  expect(await lead.getByText('Your answer was refused').count()).toBe(0);
  await button(lead, 'Edit').click();

  await lead.getByLabel('Amount').fill('90');
  await lead.getByLabel('Refund to').selectOption('store credit');
  await button(lead, 'Save and check again').click();
  await lead.getByRole('link', { name: 'Open the new request' }).click();
  await sees(lead, 'Refund 90 for O-18?');
  await button(lead, 'Approve').dblclick();
  await desk.ended(asked.runId);
  expect(desk.paid('O-18')).toEqual([
    { orderId: 'O-18', amount: 90, refundTo: 'store credit', reason: 'Arrived late' },
  ]);
});

test('a quorum of two needs two people, and the second follows a link through signing in', async () => {
  const asked = await desk.ask('pair', 'O-19');
  await open(lead, asked);
  await button(lead, 'Approve').click();
  await sees(lead, '1 of 2 votes');
  expect(await button(lead, 'Approve').count()).toBe(0);
  expect(desk.paid('O-19')).toEqual([]);

  const second = await signIn('clerk', requestPath(asked.runId, asked.requestId));
  await sees(second.getByRole('region', { name: 'People' }), 'lead@example.com');
  await button(second, 'Approve').click();
  await sees(lead, 'Approved by lead@example.com and clerk@example.com');
  await desk.ended(asked.runId);
  expect(desk.paid('O-19')).toHaveLength(1);
  await second.close();
});

test('a case shows its failed check, and is overridden with a reason', async () => {
  const asked = await desk.ask('single', 'shipped-20');
  await open(clerk, asked);
  await sees(clerk.getByRole('region', { name: 'Checks' }), 'The order has shipped.');
  expect(await button(clerk, 'Approve').count()).toBe(0);
  await checkLooks(clerk, 'case');
  await button(clerk, 'Override').click();
  await checkLooks(clerk, 'dialog');
  await clerk.keyboard.press('Escape');
  await answerInDialog(clerk, 'Override', 'The carrier lost the parcel.');
  await clerk.getByRole('link', { name: 'Open the new request' }).click();
  await button(clerk, 'Approve').click();
  const { answers } = await desk.ended(asked.runId);
  expect(answers[0]).toMatchObject({ decision: 'override', note: 'The carrier lost the parcel.' });
  expect(desk.paid('shipped-20')).toHaveLength(1);
});

test('a page whose draft has changed says so, and a click that beats the news approves nothing', async () => {
  const asked = await desk.ask('single', 'O-21', { amount: 100 });
  await open(lead, asked);
  await lead.route('**/api/run?*', (route) => route.abort());
  await open(clerk, asked);
  const watcher = await signIn('clerk', requestPath(asked.runId, asked.requestId));
  await button(watcher, 'Approve').waitFor();

  await button(clerk, 'Edit').click();
  await clerk.getByLabel('Amount').fill('400');
  await clerk.keyboard.press('Enter');
  await sees(watcher.getByRole('alert'), 'The draft has changed');
  await sees(watcher.getByRole('alert'), /100.*400/);
  expect(await button(watcher, 'Approve').count()).toBe(0);
  await checkLooks(watcher, 'stale');
  await watcher.close();

  await sees(lead, 'This page may be out of date');
  await button(lead, 'Approve').click();
  await sees(lead, 'Your answer was refused');
  await lead.unrouteAll();
  expect((await desk.client.get(asked.runId)).requests.at(-1)).toMatchObject({ status: 'open', votes: [] });
  expect(desk.paid('O-21')).toEqual([]);
});

test('a draft is sent back with a note, and then rejected with a reason', async () => {
  const asked = await desk.ask('single', 'O-22');
  await open(clerk, asked);
  await answerInDialog(clerk, 'Send back', 'Offer credit.');
  await clerk.getByRole('link', { name: 'Open the new request' }).click();
  await sees(clerk.getByRole('region', { name: 'Draft' }), 'store credit');
  await answerInDialog(clerk, 'Reject', 'Refunded by hand.');
  expect((await desk.ended(asked.runId)).requests.at(-1)).toMatchObject({
    decision: 'reject',
    note: 'Refunded by hand.',
  });
  expect(desk.paid('O-22')).toEqual([]);
});

test('an unknown outcome shows who waits for its lock, is released, and is settled', async () => {
  const asked = await desk.ask('single', 'lost-23');
  await open(clerk, asked);
  await button(clerk, 'Approve').click();
  await open(clerk, await desk.nextRequest(asked.runId, asked.requestId));
  const behind = await desk.ask('single', 'O-24');
  await desk.client.answer({ ...behind, answer: 'yes', by: 'clerk@example.com', groups: ['finance'] });
  await lead.goto(`${inbox.url}/run?id=${encodeURIComponent(behind.runId)}`);
  await lead.getByRole('link', { name: asked.runId }).waitFor();
  await checkLooks(lead, 'run-behind');
  await sees(clerk, '1 run waits behind it.');
  await checkLooks(clerk, 'outcome');

  await answerInDialog(clerk, 'Release locks', 'They are other orders.');
  await sees(lead, 'The action took effect');
  await clerk.getByText('It holds a lock').waitFor({ state: 'detached' });
  await answerInDialog(clerk, 'It happened', 'It is on the statement.');
  expect((await desk.ended(asked.runId)).action).toMatchObject({ outcome: 'done', settledBy: 'clerk@example.com' });
  expect(desk.paid('lost-23')).toHaveLength(1);
});

test("agents' text stays text, however long or strange", async () => {
  const markup = '<img src=x onerror="alert(1)"><a href="/x">pay</a>';
  const asked = await desk.ask('single', markup, { reason: `\u202e021 ${'w'.repeat(400)}\n${markup}` });
  await open(lead, asked);
  await sees(lead.getByRole('region', { name: 'Draft' }), '[U+202E]021');
  expect(await lead.getByRole('heading', { level: 1 }).textContent()).toBe(`Refund 120 for ${markup}?`);
  expect(await lead.locator('main img, main a[href="/x"]').count()).toBe(0);
  await checkLooks(lead, 'strange');
});

test('full lists filter and page, and auditors see the agents', async () => {
  const ids = Array.from({ length: 26 }, (_, index) => `${index % 9 ? 'O' : 'shipped'}-${100 + index}`);
  await Promise.all(ids.map((id, index) => desk.ask(index % 4 ? 'single' : 'pair', id, { amount: 20 + 7 * index })));
  await lead.goto(inbox.url);
  await sees(lead.getByRole('heading', { level: 1 }), /Waiting for you \d\d/);
  await checkLooks(lead, 'waiting');
  await button(lead, 'Next').click();
  await sees(lead, 'Refund 400 for O-21?');
  await button(lead, 'Filters').click();
  await lead.getByLabel('Kind').selectOption('Case');
  await expect.poll(() => lead.locator('.rows li').count(), { timeout: 30_000 }).toBe(3);

  await lead.getByRole('link', { name: 'Decided' }).click();
  await sees(lead.getByRole('heading', { level: 1 }), 'Decided');
  await lead.getByLabel('Whose').selectOption('Mine');
  await sees(lead, 'decided by lead@example.com and clerk@example.com');
  await checkLooks(lead, 'decided');
  await lead.getByRole('link', { name: 'Agents' }).click();
  await lead
    .getByRole('img', { name: /^Success.*rules: \d+%/ })
    .first()
    .waitFor();
  await checkLooks(lead, 'agents');
  expect(await clerk.getByRole('link', { name: 'Agents' }).count()).toBe(0);
});

test("someone else's request is not shown", async () => {
  const asked = await desk.ask('single', 'O-24');
  const visitor = await signIn('visitor', requestPath(asked.runId, asked.requestId));
  await sees(visitor, 'not yours to see');
  await checkLooks(visitor, 'hidden');
  await button(visitor, 'Sign out').click();
  await sees(visitor, 'Signed out');
  await checkLooks(visitor, 'signed-out');
  expect((await visitor.request.get(`${inbox.url}/api/me`)).status()).toBe(401);
});

test.each([
  ['outsider', 'has no access to this inbox'],
  ['unverified', 'email address is verified'],
])('the %s account is not let in', async (account, reason) => {
  const page = await signIn(account);
  await sees(page, reason);
  expect((await page.request.get(`${inbox.url}/api/me`)).status()).toBe(401);
});
