import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { requestPath } from '../../workflows/core/record/wording.js';
import { eventually, openDesk } from '../support/refund-desk.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

vi.setConfig({ testTimeout: 240_000 });

const faults = [];
let browser, desk, inbox;

beforeAll(async () => {
  [browser, desk] = await Promise.all([
    launchBrowser(),
    openDesk({ keys: {}, taps: {}, pair: { confirm: { quorum: 2 } } }),
  ]);
  inbox = await openInbox(desk.client, {}, ['lead@example.com=finance']);
});
afterEach(() => expect([...faults.splice(0), ...inbox.faults]).toEqual([]));
afterAll(async () => {
  await browser.close();
  await inbox.stop();
  await desk.stop();
});

const button = (page, name) => page.getByRole('button', { name, exact: true });
const shows = (page, order) => page.getByRole('heading', { level: 1, name: `for ${order}?` }).waitFor();
const mayApprove = (page) => page.getByRole('button', { name: 'Approve', exact: true, disabled: false }).waitFor();

async function signedIn() {
  const page = await newPage(browser, faults);
  await page.goto(inbox.links[0].url);
  return page;
}

/** Asks for these orders, opens the first from the list, and gives them in the list's order. */
async function walk(page, variant, orders) {
  const asked = [];
  for (const order of orders) asked.push({ order, ...(await desk.ask(variant, order)) });
  const query = `job=${desk.jobs[variant].refund.name}`;
  await eventually(() => inbox.lead.waiting(query)).toHaveLength(orders.length);
  const listed = (await inbox.lead.waiting(query)).map((id) => asked.find(({ runId }) => runId === id));
  await page.goto(`${inbox.url}/?${query}`);
  await page.getByRole('link', { name: `for ${listed[0].order}?` }).click();
  await shows(page, listed[0].order);
  return listed;
}

const decisionsOf = async ({ runId }) => (await desk.client.get(runId)).answers.map(({ decision }) => decision);

test('one key approves and two reject, and no held, repeated or typed key approves', async () => {
  const page = await signedIn();
  // The page waits for a moment of stillness, and on this clock only the test lets that pass.
  await page.clock.install();
  const [first, second, third] = await walk(page, 'keys', ['K-1', 'K-2', 'K-3']);
  await page.keyboard.press('j');
  await shows(page, second.order);
  await page.keyboard.press('k');
  await shows(page, first.order);
  await mayApprove(page);
  await page.clock.pauseAt(Date.now() + 60_000);
  const answers = [];
  page.on('request', (sent) => sent.url().endsWith('/api/answers') && answers.push(sent.postDataJSON().runId));
  const becomeStill = () => page.clock.runFor(600).then(() => mayApprove(page));

  await page.keyboard.press('Control+a');
  await page.keyboard.type('that was a slip');
  await becomeStill();
  expect(answers).toEqual([]);

  await page.keyboard.down('a');
  await vi.waitUntil(() => page.url().includes(second.requestId), { timeout: 60_000 });
  await eventually(() => page.clock.runFor(50).then(() => button(page, 'Approve').count())).toBe(1);
  await page.keyboard.down('a');
  await becomeStill();
  await page.keyboard.down('a');
  await page.keyboard.up('a');
  for (const _ of [1, 2, 3]) await page.keyboard.press('a').then(() => page.clock.runFor(300));
  await button(page, 'Approve').click({ force: true });
  await becomeStill();
  expect(answers).toEqual([first.runId]);

  await page.clock.resume();
  await page
    .getByText(`Before this: Refund 120 for ${first.order}? Approved by lead@example.com. Its run: Done.`)
    .waitFor();
  await checkLooks(page, 'next');
  await page.keyboard.press('r');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.press('Enter');
  await shows(page, third.order);
  await mayApprove(page);
  await page.keyboard.press('a');
  await page.getByRole('link', { name: 'Back to what is waiting' }).waitFor();
  expect(await Promise.all([first, second, third].map(decisionsOf))).toEqual([['approve'], ['reject'], ['approve']]);
});

test('on a phone, one tap approves and two reject, and a lapse follows the person to the next request', async () => {
  const page = await signedIn();
  await page.setViewportSize({ width: 390, height: 740 });
  const [first, second, third] = await walk(page, 'taps', ['shrinks-1', 'shrinks-2', 'shrinks-3']);
  await button(page, 'Approve').dblclick();
  await shows(page, second.order);
  await page.getByText(/Before this.*lapsed/).waitFor();
  await button(page, 'Reject').click();
  await button(page.getByRole('dialog'), 'Reject').click();
  await shows(page, third.order);
  expect(await Promise.all([first, second, third].map(decisionsOf))).toEqual([['approve'], ['reject'], []]);
});

test.each([
  [390, 740],
  [1280, 1400],
])('at %i by %i pixels, no button moves after a vote', async (width, height) => {
  const page = await signedIn();
  await page.setViewportSize({ width, height });
  const { runId, requestId } = await desk.ask('pair', `Q-${width}`);
  await page.goto(inbox.url + requestPath(runId, requestId));
  await mayApprove(page);
  await page.evaluate(() => document.fonts.ready);
  const buttons = page.getByRole('region', { name: 'Your answer' }).getByRole('button');
  const places = () => buttons.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  const before = await places();
  await button(page, 'Approve').click();
  await button(page, 'You approved').waitFor();
  expect(await places()).toEqual(before);
});
