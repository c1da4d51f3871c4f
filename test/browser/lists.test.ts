import { startWorker } from 'countersign/worker';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { newShop, ticketJob } from '../acting/shop.js';
import { runOn } from '../support/run-on.js';
import { placeApart } from '../support/server.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

const PATIENTLY = { timeout: 60_000, interval: 200 };
const refund = ticketJob(newShop(), {
  name: 'Refund',
  confirm: { ask: ({ draft }) => `Refund order ${draft.order}?`, approvers: ['group:finance'], decideMany: true },
  action: { run: () => Promise.reject(new Error('Reset.')) },
});
const faults = [];
let worker;
let inbox;
let browser;
let page;

const button = (name) => page.getByRole('button', { name, exact: true });
const sees = (text) => page.getByText(text).first().waitFor();
const rows = () => page.locator('.rows strong').allInnerTexts();
const rowsAre = (orders) => expect.poll(rows, PATIENTLY).toEqual(orders.map((order) => `Refund order ${order}?`));

async function ask(order, answer = undefined) {
  const { runId } = await worker.client.start(refund, { ticket: `T-${order}`, order, amount: 10 });
  const run = runOn(worker.client, runId);
  const request = await run.asked();
  if (answer) await run.answer(request, answer, 'clerk', { groups: ['finance'] });
}

beforeAll(async () => {
  worker = await startWorker({ jobs: [refund], ...(await placeApart()) });
  [inbox, browser] = await Promise.all([openInbox(worker.client, {}, ['lead=finance']), launchBrowser()]);
  await Promise.all(Array.from({ length: 25 }, (_, index) => ask(`A${index}`)));
  for (const order of ['B1', 'B2']) await ask(order);
  await Promise.all([ask('1042', 'reject'), ask('lost', 'approve')]);
  const count = async (path) => (await inbox.lead.call(`/api/${path}`)).json.items.length;
  const isListed = async () => (await count('requests?kind=outcome')) === 1 && (await count('decisions')) === 1;
  await vi.waitUntil(isListed, PATIENTLY);
  page = await newPage(browser, faults);
  await page.goto(inbox.links[0].url);
}, 240_000);

afterAll(async () => {
  await browser.close();
  await inbox.stop();
  await worker.stop();
  expect([faults, inbox.faults]).toEqual([[], []]);
});

test('counts are true, keys move, and Back keeps the page and the filters', async () => {
  await sees('1 to 25 of 28');
  await sees('27 requests of Refund');
  expect(await page.locator('.rows li').first().innerText()).toMatch(/Refund order lost\?\s+The action may or may not/);
  await button('Filters').click();
  await checkLooks(page, 'waiting-filters');
  await page.getByLabel('Kind').selectOption('Approval');
  await page.getByLabel('Order').selectOption('Oldest first');
  await sees('1 to 25 of 27');
  await button('Next').click();
  await rowsAre(['B1', 'B2']);

  for (const goBack of [() => page.goBack(), () => page.locator('a.back').click()]) {
    await sees('26 to 27 of 27');
    for (const key of ['j', 'j', 'k', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await page.getByRole('heading', { name: 'Refund order B2?' }).waitFor();
    await goBack();
    await rowsAre(['B1', 'B2']);
    expect(await page.getByLabel('Kind').inputValue()).toBe('confirmation');
  }
  await button('Previous').click();
  await sees('1 to 25 of 27');
});

test('an order number is found, whichever list it is typed into', async () => {
  await page.goto(inbox.url);
  await sees('1 to 25 of 28');
  await page.keyboard.press('/');
  await page.keyboard.type('t-b2');
  await rowsAre(['B2']);
  await page.getByLabel('Search').fill('order 1042?');
  await page.getByRole('link', { name: 'Look in Decided' }).click();
  await page.getByRole('heading', { name: 'Decided' }).waitFor();
  await rowsAre(['1042']);

  await button('Filters').click();
  const [{ endedAt }] = (await inbox.lead.call('/api/decisions')).json.items;
  const day = await page.evaluate((at) => new Date(at).toLocaleDateString('sv'), endedAt);
  await page.getByLabel('Job').fill('REFUND');
  await page.getByLabel('Person').fill('Clerk');
  for (const end of ['From', 'To']) await page.getByLabel(end, { exact: true }).fill(day);
  await button('Filters (4)').waitFor();
  await page.reload();
  await rowsAre(['1042']);
  for (const end of ['From', 'To']) expect(await page.getByLabel(end, { exact: true }).inputValue()).toBe(day);
  await checkLooks(page, 'decided-filters');
  await page.getByLabel('Status').selectOption('Done');
  await sees('No finished run matches');
});
