/** What the pages say of a request once its facts, its draft or its run have moved on. */

import { job, source, task } from 'countersign';
import { connect } from 'countersign/client';
import { installRuntime, startWorker } from 'countersign/worker';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { requestPath, runPath } from '../../workflows/core/record/wording.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

installRuntime({ level: 'error' });
vi.setConfig({ testTimeout: 240_000 });

const PHONE = { width: 390, height: 740 };
const LETTER = `${'We are sorry that your parcel came late and that its box was wet. '.repeat(6)}We refund 1,200.50 today.`;

const cents = z
  .int()
  .positive()
  .meta({ money: { unit: 'minor', currencyField: 'currency' } });
const Line = z.object({ sku: z.string(), name: z.string(), qty: z.int(), price: cents });
const input = z.object({ id: z.string() });

const orders = {};
const paid = [];
const order = source({
  name: 'order',
  input,
  output: z.object({ card: z.string(), shipped: z.boolean(), currency: z.string(), paid: cents, lines: z.array(Line) }),
  read: ({ id }) => orders[id],
});
const draft = task({
  name: 'write',
  input,
  needs: { order },
  output: z.object({ id: z.string(), amount: cents, currency: z.string(), letter: z.string() }),
  agents: { rules: ({ id }, { order }) => ({ id, amount: 12050, currency: order.currency, letter: LETTER }) },
});
const refund = job({
  name: uniqueName('refund'),
  input,
  key: ({ id }) => id,
  steps: { order, draft },
  review: {
    checks: {
      amount_exceeds_paid: ({ order, draft }) => draft.amount > order.paid,
      order_has_shipped: { when: ({ order }) => order.shipped, unfixable: true },
    },
  },
  confirm: {
    ask: ({ draft }) => `Refund ${draft.id}?`,
    approvers: ['group:finance'],
    policy: ({ draft }) => ({ quorum: draft.id === 'pair' ? 2 : 1 }),
  },
  cases: { approvers: ['group:finance'], overridable: ['order_has_shipped'] },
  action: {
    run: ({ draft }) => {
      paid.push(draft.id);
      if (draft.id === 'lost') throw new Error('The payment service did not reply.');
    },
  },
});

const faults = [];
let browser, client, worker, inbox, lead;

const work = () => startWorker({ jobs: [refund], address: temporalAddress() });
const button = (name) => lead.getByRole('button', { name, exact: true });
const region = (name) => lead.getByRole('region', { name });
const sees = (part, text) => part.getByText(text).first().waitFor();
const CLERK = { by: 'clerk@example.com', groups: ['finance'] };

async function start(id, changes = {}) {
  const lines = [
    { sku: 'A-1', name: 'Walnut desk lamp with a linen shade', qty: 1, price: 8000 },
    { sku: 'B-2', name: 'Bulb', qty: 2, price: 21000 },
  ];
  orders[id] = { card: 'visa', shipped: false, currency: 'USD', paid: 50000, lines, ...changes };
  const { runId } = await client.start(refund, { id });
  const run = { ...runOn(client, runId), runId };
  return [run, await run.asked()];
}

async function open({ runId }, { id }) {
  await lead.goto(inbox.url + requestPath(runId, id));
  await region('Draft').waitFor();
}

const isOnScreen = (part) =>
  part.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  });

beforeAll(async () => {
  [browser, client, worker] = await Promise.all([launchBrowser(), connect({ address: temporalAddress() }), work()]);
  inbox = await openInbox(client, {}, ['lead@example.com=finance']);
  lead = await newPage(browser, faults);
  await lead.goto(inbox.links[0].url);
});

afterEach(() => expect([...faults.splice(0), ...inbox.faults.splice(0)]).toEqual([]));

afterAll(async () => {
  await browser.close();
  await inbox.stop();
  await Promise.all([worker.stop(), client.close()]);
});

test('a lapse is on the screen of a scrolled phone, and its request keeps the evidence of its time', async () => {
  const [run, first] = await start('lapsing');
  await lead.setViewportSize(PHONE);
  await open(run, first);
  await sees(region('Draft'), '120.50 USD');
  expect(await region('Evidence').locator('tbody tr').last().locator('td').allTextContents()).toEqual([
    'B-2',
    'Bulb',
    '2',
    '210.00 USD',
  ]);
  orders.lapsing.card = 'mastercard';
  orders.lapsing.lines[1].qty = 1;
  await region('People').scrollIntoViewIfNeeded();
  await button('Approve').click();
  const next = lead.getByRole('link', { name: 'Open the new request' });
  await next.waitFor();
  expect(await isOnScreen(lead.getByRole('alert').first())).toBe(false);
  expect(await isOnScreen(region('Your answer').getByText('The approval lapsed, and nothing was done.'))).toBe(true);
  expect(await isOnScreen(next)).toBe(true);
  expect(await lead.locator('.banner.good').count()).toBe(0);

  await next.click();
  await button('Approve').waitFor();
  const changes = ['Order › Card visa → mastercard', 'Order › Lines › Item 2 › Qty 2 → 1'];
  expect(await lead.locator('.changes li').allTextContents()).toEqual(changes);
  await sees(region('Checks'), 'Ruled out: Amount exceeds paid');
  await checkLooks(lead, 'after-lapse');
  await button('Approve').click();
  expect((await run.ended()).requests[1].reason).toContain('order.lines, item 2, qty is now 1 (was 2)');

  await open(run, first);
  await sees(lead.getByRole('alert'), 'The approval lapsed, and nothing was done.');
  expect(await region('Evidence').textContent()).toMatch(/^Evidence at the time.*visa.*500\.00 USD/);
  expect(await lead.locator('.banner.good').count()).toBe(0);
  await checkLooks(lead, 'lapsed');

  await lead.goto(inbox.url + runPath(run.runId));
  const lapse = lead.locator('.timeline > li', { hasText: 'The approval lapsed, and' });
  await lapse.waitFor();
  expect(await lapse.locator('.changes li').allTextContents()).toEqual(changes);
  await checkLooks(lead, 'lapsed-run');
});

test("someone else's edit voids a vote in sight of its voter, and shows the word that changed", async () => {
  const [run, request] = await start('pair', { currency: 'KWD' });
  await lead.setViewportSize(PHONE);
  await open(run, request);
  await button('Approve').click();
  await sees(region('Your answer'), '1 of 2');
  await region('People').scrollIntoViewIfNeeded();
  const edited = { id: 'pair', amount: 9000, currency: 'KWD', letter: LETTER.replace('1,200.50', '1,900.50') };
  await client.answer({ runId: run.runId, requestId: request.id, answer: 'edit', draft: edited, ...CLERK });

  await sees(region('Your answer'), 'The vote of lead@example.com no longer counts.');
  expect(await lead.getByText('1 of 2').count()).toBe(0);
  const next = lead.getByRole('link', { name: 'Open the new request' });
  await next.waitFor();
  expect(await isOnScreen(next)).toBe(true);
  expect(await lead.getByRole('alert').locator('del, ins').allTextContents()).toEqual([
    '12.050 KWD',
    '9.000 KWD',
    '1,200.50',
    '1,900.50',
  ]);
  await checkLooks(lead, 'vote-voided');
});

test('an overridden check says by whom, and an action that was settled names its approver too', async () => {
  const [run, problem] = await start('lost', { shipped: true });
  const answer = ({ id }, word, note) =>
    client.answer({ runId: run.runId, requestId: id, answer: word, note, ...CLERK });
  await open(run, problem);
  await sees(lead.getByRole('heading', { level: 1 }), 'The draft failed the check “Order has shipped”.');
  await answer(problem, 'override', 'The carrier lost it.');
  const request = await run.asked(problem);
  await open(run, request);
  await sees(region('Checks'), 'Failed, and overridden: Order has shipped');
  await sees(region('Checks'), 'Overridden by clerk@example.com: The carrier lost it.');
  await sees(lead, 'clerk@example.com overrode “Order has shipped”: The carrier lost it.');
  await checkLooks(lead, 'overridden');
  await button('Approve').click();
  const outcome = await run.asked(request);
  await answer(outcome, 'not_done');
  await run.ended();

  await open(run, outcome);
  await sees(lead.getByRole('alert'), 'Settled as not done by clerk@example.com');
  await sees(region('People'), /Approved the action\s*lead@example.com/);
  await lead.goto(inbox.url + runPath(run.runId));
  await sees(lead, /approved by lead@example.com · clerk@example.com settled/);
  expect(await lead.locator('.timeline').innerText()).not.toMatch(/order_has_shipped|amount_exceeds_paid/);
  const decided = `/api/decisions?job=${refund.name}`;
  await expect
    .poll(async () => (await inbox.lead.call(decided)).json.items.map(({ runId }) => runId))
    .toContain(run.runId);
  await lead.goto(`${inbox.url}/decided?job=${refund.name}`);
  await sees(lead, 'approved by lead@example.com · settled by clerk@example.com');
});

test('answers that were queued each get their verdict once a worker is back', async () => {
  const [run, request] = await start('queued');
  await open(run, request);
  await worker.stop();
  await button('Edit').click();
  await lead.getByLabel('Amount').fill('900000');
  await button('Save and check again').click();
  await sees(lead, 'Your answer is queued');
  // The page holds Approve back for as long as it keeps the edit.
  await button('Edit').click();
  await button('Cancel').click();
  await button('Approve').click();
  await sees(region('Your answer'), 'Your answer is queued');

  worker = await work();
  // A query that began while no worker ran has to time out first.
  lead.setDefaultTimeout(90_000);
  await sees(region('Your answer'), 'Your earlier “Edit” was refused');
  await sees(region('Your answer'), 'Your answer was refused');
  await sees(region('People'), /“Edit” from lead@example.com: .*Amount exceeds paid/);
  expect(await lead.getByText('is queued').count()).toBe(0);
  expect(paid).not.toContain('queued');
  await checkLooks(lead, 'verdicts');
});
