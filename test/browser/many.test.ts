import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { guard, source } from 'countersign';
import { connect } from 'countersign/client';
import { installRuntime, startWorker } from 'countersign/worker';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { countersign } from '../cli/command.js';
import { runOn } from '../support/run-on.js';
import { placeApart, uniqueName } from '../support/server.js';
import { newSigner } from '../support/signing.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

installRuntime({ level: 'silent' });

const PATIENTLY = { timeout: 240_000, interval: 500 };
const Payment = z.object({
  invoice: z.string(),
  payee: z.string(),
  amount: z.int().meta({ money: { currency: 'EUR', unit: 'minor' } }),
});
const signer = newSigner();
let place;
let browser;
let client;

beforeAll(async () => {
  [place, browser] = await Promise.all([placeApart(), launchBrowser()]);
  client = await connect(place);
});
afterAll(() => Promise.all([browser.close(), client.close()]));

/** Payments from one account, whose balance each of them changes. */
async function openOffice(input = Payment) {
  const [paid, faults] = [[], []];
  const left = () => paid.reduce((balance, { amount }) => balance - amount, 100_000_000);
  const pay = guard({
    name: uniqueName('pay'),
    input,
    key: ({ invoice }) => invoice,
    sources: { balance: source({ name: 'balance', input: Payment, output: z.number(), lapses: false, read: left }) },
    checks: { overdraws: ({ balance, draft }) => draft.amount > balance },
    confirm: { ask: ({ draft }) => `Pay invoice ${draft.invoice}?`, approvers: ['group:finance'], decideMany: true },
    action: { run: ({ draft }) => void paid.push(draft) },
  });
  const newWorker = () => startWorker({ jobs: [pay], ...place, publicKeys: [signer.publicKey] });
  let worker = await newWorker();
  async function withoutWorker(meanwhile) {
    await worker.stop();
    await meanwhile();
    worker = await newWorker();
  }
  const inbox = await openInbox(client, { COUNTERSIGN_SIGNING_KEY: signer.privateKey }, ['lead=finance']);
  const page = await newPage(browser, faults);
  onTestFinished(() =>
    page
      .close()
      .then(inbox.stop)
      .then(() => worker.stop()),
  );
  const listed = (count) =>
    expect.poll(async () => (await inbox.lead.call(`/api/requests?job=${pay.name}`)).json.total, PATIENTLY).toBe(count);
  const button = (name) => page.getByRole('button', { name, exact: true });
  const box = (name) => page.getByRole('checkbox', { name: `Tick ${name}`, exact: true });
  const sees = (text) => page.getByText(text).first().waitFor(PATIENTLY);
  return { pay, paid, faults, inbox, page, listed, button, box, sees, withoutWorker };
}

test('300 payments from a CSV file: 3 are unticked, and 297 are paid once each', { timeout: 600_000 }, async () => {
  const { pay, paid, faults, inbox, page, listed, button, box, sees } = await openOffice();
  const payments = Array.from({ length: 300 }, (_, index) => ({
    invoice: String(index + 1).padStart(4, '0'),
    payee: `Supplier ${index % 40}, Ltd`,
    amount: 10_050 + index * 100,
  }));
  const folder = await mkdtemp(join(tmpdir(), 'countersign-many-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const lines = payments.map(({ invoice, payee, amount }) => `${invoice},"${payee}",${(amount / 100).toFixed(2)}`);
  await writeFile(join(folder, 'payments.csv'), ['Invoice,Payee,Amount (EUR)', ...lines].join('\r\n'));
  const env = { TEMPORAL_ADDRESS: place.address, TEMPORAL_NAMESPACE: place.namespace };
  expect(await countersign(['run', pay.name, 'payments.csv', '--no-wait'], { cwd: folder, env })).toMatchObject({
    code: 0,
  });
  await listed(300);

  const clicks = [];
  await page.exposeFunction('noteInput', (type) => clicks.push(type));
  await page.addInitScript(() => {
    for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => window.noteInput(type), true);
  });
  await page.goto(inbox.links[0].url);
  await page.getByRole('link', { name: 'Review as a table' }).click();
  await sees('0 of 300 ticked');
  expect(await page.getByRole('row', { name: /Tick 0007/ }).innerText()).toMatch(
    /0007\s+Supplier 6, Ltd\s+106\.50 EUR\s+1 of 1 passed/,
  );
  await box('all').click();
  await sees('75,000.00 EUR');
  const unticked = ['0007', '0150', '0300'];
  for (const invoice of unticked) await box(invoice).click();
  await sees('297 of 300 ticked');
  await button('Approve').click();
  expect(await page.getByRole('dialog').innerText()).toContain('74,244.50 EUR');
  await button('Approve 297 requests').click();
  await sees('297 counted');
  expect(clicks).toEqual(Array(7).fill('pointerdown'));

  const ended = async () => (await client.runs({ job: pay.name, finished: true, pageSize: 1000 })).items;
  await expect.poll(async () => (await ended()).length, PATIENTLY).toBe(297);
  const byInvoice = (one, other) => one.invoice.localeCompare(other.invoice);
  expect(paid.toSorted(byInvoice)).toEqual(payments.filter(({ invoice }) => !unticked.includes(invoice)));
  for (const { runId } of await ended()) {
    expect((await client.get(runId)).answers).toMatchObject([{ by: 'lead', decision: 'approve', signed: true }]);
  }
  await listed(3);
  expect([faults, inbox.faults]).toEqual([[], []]);
});

test('a row that changed is left out and named, and no key alone answers', { timeout: 240_000 }, async () => {
  const { pay, paid, faults, inbox, page, listed, button, box, sees } = await openOffice();
  const draftOf = (invoice, amount = 12_050) => ({ invoice, payee: '<b>Acme</b>', amount });
  const runs = {};
  for (const invoice of ['plain', 'edited', 'early', 'late', 'gone', 'own']) {
    const { runId } = await client.start(pay, draftOf(invoice), { requester: invoice === 'own' ? 'lead' : 'agent' });
    runs[invoice] = runOn(client, runId);
  }
  const asClerk = async (invoice, answer, more = {}) => {
    const [run, sent] = [runs[invoice], { answer, by: 'clerk', groups: ['finance'], ...more }];
    const request = await run.asked();
    const signature = await signer.signFor(await run.get(), request, sent, { namespace: place.namespace });
    await run.answer(request, answer, 'clerk', { ...sent, signature });
    await run.until(({ requests }) => requests[0].status === 'decided');
  };
  const edit = (invoice) => asClerk(invoice, 'edit', { draft: draftOf(invoice, 990_000) });
  await edit('edited');
  const questions = async () => (await inbox.lead.call(`/api/drafts?job=${pay.name}`)).json.items.length;
  await expect.poll(questions, PATIENTLY).toBe(6);

  await page.goto(inbox.links[0].url);
  await page.goto(`${inbox.url}/many?job=${pay.name}`);
  await box('all').click();
  // One was edited before, which the table says, and one is the reader's own.
  await sees('4 of 6 ticked');
  await sees('clerk edited the draft.');
  expect([await box('edited').isChecked(), await box('own').count()]).toEqual([false, 0]);
  await edit('early');
  await sees('3 of 6 ticked');
  await checkLooks(page, 'many');

  await button('Approve').press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await button('Approve').click();
  await checkLooks(page, 'many-confirm');
  await edit('late');
  await asClerk('gone', 'reject');
  await button('Approve 3 requests').click();
  await sees('1 counted');
  await sees('3 left out');
  expect((await page.locator('.many-named a').allInnerTexts()).sort()).toEqual(['early', 'gone', 'late']);
  await checkLooks(page, 'many-verdicts');

  const { answers } = await runs.plain.ended();
  expect(paid).toEqual([draftOf('plain')]);
  // The table showed no evidence, so the signature vouches for none.
  const signed = JSON.parse(Buffer.from(answers[0].signature.split('.')[1], 'base64url').toString());
  expect([answers.length, signed.by, signed.evidence]).toEqual([1, 'lead', undefined]);

  await page.keyboard.press('j');
  await page.keyboard.press('Space');
  await sees('1 of 6 ticked');
  await button('Reject').click();
  await page.getByLabel('Reason').fill('Too much');
  await page.keyboard.press('Escape');
  await button('Reject').click();
  await button('Reject 1 request').click();
  expect((await runs.edited.ended()).reason).toBe('Rejected by lead: Too much');
  await listed(3);
  expect([faults, inbox.faults]).toEqual([[], []]);
});

test('answers that were queued get their verdicts once a worker is back', { timeout: 240_000 }, async () => {
  const { pay, paid, faults, inbox, page, listed, button, box, sees, withoutWorker } = await openOffice();
  for (const invoice of ['1', '2']) await client.start(pay, { invoice, payee: 'Acme', amount: 100 });
  await listed(2);
  await page.goto(inbox.links[0].url);
  await page.goto(`${inbox.url}/many?job=${pay.name}`);
  await box('all').click();
  await withoutWorker(async () => {
    await button('Approve').click();
    await button('Approve 2 requests').click();
    await sees('2 queued');
    expect([await page.getByText('Approved').count(), paid]).toEqual([0, []]);
  });
  await sees('2 counted');
  await expect.poll(() => paid.length, PATIENTLY).toBe(2);
  expect([faults, inbox.faults]).toEqual([[], []]);
});

test('a draft with a list inside can be read in the table, on a phone too', async () => {
  const lines = z.array(z.object({ sku: z.string(), name: z.string(), qty: z.int(), price: Payment.shape.amount }));
  const { pay, inbox, page, listed, box } = await openOffice(Payment.extend({ lines }));
  const line = { sku: 'A-1', name: 'Lamp', qty: 2, price: 6025 };
  await client.start(pay, { invoice: '1', payee: 'Smith, Jones & Partners', amount: 12_050, lines: [line] });
  await listed(1);
  await page.goto(inbox.links[0].url);
  await page.goto(`${inbox.url}/many?job=${pay.name}`);
  await box('1').click();
  for (const width of [1280, 390]) {
    await page.setViewportSize({ width, height: 800 });
    await page.locator(width === 390 ? 'table.stacked' : '.drafts > table:not(.stacked)').waitFor();
    for (const text of ['Lamp', '60.25 EUR', '120.50 EUR']) {
      const place = await page.getByRole('region', { name: 'Drafts' }).getByText(text).boundingBox();
      expect([text, place.width > place.height, place.x + place.width < width]).toEqual([text, true, true]);
    }
  }
  await checkLooks(page, 'many-lists');
});

test('a table that is too wide for its screen shows each row as a block, and never scrolls sideways', async () => {
  const more = Object.fromEntries(Array.from({ length: 5 }, (_, index) => [`account${index}`, 'DE89370400440532013']));
  const { pay, faults, inbox, page, listed, box } = await openOffice(Payment.catchall(z.string()));
  for (const invoice of ['1', '2']) await client.start(pay, { invoice, payee: 'Acme Ltd', amount: 12_050, ...more });
  await listed(2);
  await page.goto(inbox.links[0].url);
  await page.goto(`${inbox.url}/many?job=${pay.name}`);
  await box('1').click();
  const layout = () =>
    page.getByRole('region', { name: 'Drafts' }).evaluate((drafts) => ({
      overflow: drafts.scrollWidth - drafts.clientWidth,
      hasColumns: drafts.querySelector('th').checkVisibility(),
    }));
  for (const width of [1280, 800, 360]) {
    await page.setViewportSize({ width, height: 800 });
    await expect.poll(layout).toEqual({ overflow: 0, hasColumns: false });
  }
  await checkLooks(page, 'many-wide');
  expect([faults, inbox.faults]).toEqual([[], []]);
});
