import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { requestPath } from '../../workflows/core/record/wording.js';
import * as plain from '../inbox/visitors.js';
import { openDesk } from '../support/refund-desk.js';
import { checkLooks, launchBrowser, newContext, openInbox } from './browser.js';

const ACCOUNTS = {
  lead: { email: 'lead@example.com', groups: ['finance'] },
  clerk: { email: 'clérk@example.com', groups: ['finance'] },
  visitor: { email: 'visitor@example.com' },
  outsider: { email: 'lead@example.org' },
};

let browser, desk, inbox;

beforeAll(async () => {
  [browser, desk] = await Promise.all([launchBrowser(), openDesk({ single: {} })]);
  inbox = await openInbox(desk.client, {}, ACCOUNTS);
});
afterEach(() => expect(inbox.faults.splice(0)).toEqual([]));
afterAll(async () => {
  await browser.close();
  await inbox.stop();
  await desk.stop();
});

const button = (page, name) => page.getByRole('button', { name, exact: true });
const sees = (page, text) => page.getByText(text).first().waitFor();
const linkTo = ({ runId, requestId }) => inbox.url + requestPath(runId, requestId);

/** Opens tabs of one browser. */
async function newWindow() {
  const context = await newContext(browser, inbox.faults);
  onTestFinished(() => context.close());
  return async (url) => {
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

async function signIn(page, account) {
  await page.getByLabel('Account').fill(account);
  await button(page, 'Sign in').click();
  await page.waitForURL((url) => url.origin === inbox.url);
}

test('a tab answers under no other name than the one in its header', async () => {
  const asked = await desk.ask('single', 'S-1');
  const tab = await newWindow();
  const first = await tab(linkTo(asked));
  await signIn(first, 'lead');
  await button(first, 'Approve').waitFor();
  // The click comes before the page has heard of the change.
  await first.route('**/api/run?*', (route) => route.abort());

  const second = await tab(inbox.url);
  await button(second, 'Sign out').click();
  await second.getByRole('link', { name: 'Sign in' }).click();
  await signIn(second, 'clerk');
  await button(first, 'Approve').click();
  await sees(first, 'This browser has signed in as clérk@example.com');
  expect((await desk.client.get(asked.runId)).answers).toEqual([]);

  await first.unrouteAll();
  await first.getByRole('link', { name: 'Reload the page' }).first().click();
  await sees(first.getByRole('banner'), 'clérk@example.com');
  await button(first, 'Approve').click();
  expect((await desk.ended(asked.runId)).answers).toMatchObject([{ by: 'clérk@example.com' }]);
});

test('signing out says when it failed, and once it has worked Back asks who is there', async () => {
  const page = await (await newWindow())(inbox.url);
  await signIn(page, 'lead');
  await page.getByRole('heading', { level: 1 }).waitFor();
  const ports = inbox.proxy.ports.splice(0);
  try {
    await button(page, 'Sign out').click();
    await sees(page, 'You are still signed in.');
  } finally {
    inbox.proxy.ports.push(...ports);
  }
  await checkLooks(page, 'still-signed-in');

  await button(page, 'Sign out').click();
  await sees(page, 'Signed out');
  await page.goBack();
  await page.getByLabel('Account').waitFor();
  expect((await page.request.get(`${inbox.url}/api/me`)).status()).toBe(401);
});

test('two links that are opened while signed out each lead to their own request', async () => {
  const tab = await newWindow();
  const pages = [];
  for (const order of ['S-2', 'S-3']) pages.push([order, await tab(linkTo(await desk.ask('single', order)))]);
  for (const [order, page] of pages) {
    await signIn(page, 'lead');
    await sees(page, `Refund 120 for ${order}?`);
  }
});

test('a wrong account can choose another, and still arrives at the request', async () => {
  const page = await (await newWindow())(linkTo(await desk.ask('single', 'S-4')));
  const another = page.getByRole('link', { name: 'Use another account' });
  await signIn(page, 'outsider');
  await sees(page, 'has no access to this inbox');
  await checkLooks(page, 'wrong-account');
  await another.click();
  await signIn(page, 'visitor');
  await sees(page, 'not yours to see');
  await another.click();
  await signIn(page, 'lead');
  await sees(page, 'Refund 120 for S-4?');
});

test('over plain HTTP on this machine, localhost leads to the inbox', async () => {
  const local = await plain.openInbox(desk.client);
  onTestFinished(local.stop);
  const page = await (await newWindow())(local.links[0].url.replace('127.0.0.1', 'localhost'));
  await sees(page.getByRole('banner'), 'auditor@example.com');
  expect(new URL(page.url()).origin).toBe(local.url);
});
