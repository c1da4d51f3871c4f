import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { requestPath } from '../../workflows/core/record/wording.js';
import { paid } from '../support/refunds.js';
import { served } from '../support/served.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

vi.setConfig({ testTimeout: 240_000 });

const Order = z.object({
  amount: z
    .int()
    .min(100)
    .describe('In cents')
    .meta({ money: { unit: 'minor', currency: 'USD' } }),
  memo: z.string(),
  lines: z.array(z.object({ sku: z.string(), qty: z.int().positive() })),
  shipTo: z.object({ street: z.string().min(1) }).optional(),
  billTo: z.object({ street: z.string().min(1) }).optional(),
});
const LINES = ['A', 'B', 'C'].map((sku) => ({ sku, qty: 1 }));
const DRAFT = { amount: 500, memo: 'Late', lines: LINES, shipTo: { street: 'High Street' } };
const writer = (_input, { notes }) => ({ ...DRAFT, amount: Number(/\d+/.exec(notes.at(-1))?.[0] ?? 5) * 100 });

const faults = [];
let browser;

beforeAll(async () => {
  browser = await launchBrowser();
});
afterEach(() => expect(faults.splice(0)).toEqual([]));
afterAll(() => browser.close());

/** A run that waits, with its request open in the browser of `lead`. */
async function opened(confirm = {}, startOptions = {}) {
  const desk = await served({ draft: { output: Order, agents: { writer } }, confirm });
  const [inbox, run, page] = await Promise.all([
    openInbox(desk.client, {}, ['lead']),
    desk.start({}, startOptions),
    newPage(browser, faults),
  ]);
  onTestFinished(() => page.close().then(inbox.stop));
  const request = await run.asked();
  async function signIn(to = request) {
    await page.goto(inbox.links[0].url);
    await page.goto(inbox.url + requestPath(run.runId, to.id));
  }
  await signIn();
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  return {
    ...{ ...desk, run, request, page, signIn, button },
    dialog: page.getByRole('dialog'),
    group: (name) => page.getByRole('group', { name, exact: true }),
    sees: (text) => page.getByText(text).first().waitFor(),
    save: () => button('Save and check again').click(),
    openNew: () => page.getByRole('link', { name: 'Open the new request' }).click(),
    marked: () => page.locator('[aria-invalid=true]').evaluateAll((inputs) => inputs.map(({ value }) => value)),
  };
}

test('nested fields come and go, money is typed in dollars, and a refusal stays with its field', async () => {
  const { page, run, world, button, group, sees, save, openNew, marked } = await opened();
  await button('Edit').click();
  const amount = page.getByLabel('Amount, in USD');
  expect(await amount.inputValue()).toBe('5.00');
  await amount.fill('700');
  await save();
  await sees('Amount: Too much');
  expect(await marked()).toEqual(['700']);

  await amount.fill('0.5');
  await group('Item 2').getByLabel('Qty').fill('-2');
  await button('Remove ship to').click();
  await button('Add bill to').click();
  await group('Bill to').getByLabel('Street').fill('Low Street');
  await save();
  await sees('Lines › Item 2 › Qty: Too small');
  await sees(/Amount: Too small.*1\.00 USD/);
  await sees('The edit was not accepted. Amount: Too small');
  expect(await page.locator('main').innerText()).not.toContain('lines.1');
  await checkLooks(page, 'edit-nested');
  await button('Remove item 1').click();
  await sees('Lines › Item 1 › Qty: Too small');
  expect(await marked()).toEqual(['0.5', '-2']);

  await amount.fill('7.10');
  await group('Item 1').getByLabel('Qty').fill('2');
  await page.setViewportSize({ width: 390, height: 740 });
  await save();
  const { y, height } = await page.getByRole('link', { name: 'Open the new request' }).boundingBox();
  expect(y > 0 && y + height <= 740).toBe(true);
  await openNew();
  await button('Approve').click();
  await run.ended();
  const lines = [{ sku: 'B', qty: 2 }, LINES[2]];
  const { idempotencyKey } = world.ledger[0];
  expect(world.ledger).toEqual([
    { amount: 710, memo: 'Late', lines, billTo: { street: 'Low Street' }, idempotencyKey },
  ]);
});

test("what is typed survives Escape, an expired sign-in and someone else's edit", async () => {
  const { page, run, request, dialog, button, group, sees, save, signIn, openNew } = await opened();
  await button('Reject').click();
  await dialog.getByRole('textbox').fill('Ask the customer first');
  await page.keyboard.press('Escape');
  await sees('Your note for “Reject” is kept.');
  await button('Edit').click();
  await page.getByLabel('Memo').fill('Broken');
  await group('Item 1').getByLabel('Qty').fill('4');
  await page.keyboard.press('Escape');

  await page.context().clearCookies();
  await save();
  await page.locator('form').getByRole('link', { name: 'Sign in again' }).waitFor();
  await signIn();
  expect(await page.getByLabel('Memo').inputValue()).toBe('Broken');

  const theirs = { ...DRAFT, amount: 300, lines: LINES.with(2, { sku: 'C', qty: 9 }) };
  await run.answer(request, 'edit', 'clerk', { draft: theirs });
  await sees('Your unsaved edit is kept');
  await checkLooks(page, 'edit-overtaken');
  await openNew();
  await sees('The draft changed while you were editing');
  await save();
  await openNew();
  expect((await run.get()).draft).toEqual({
    ...theirs,
    memo: 'Broken',
    lines: theirs.lines.with(0, { sku: 'A', qty: 4 }),
  });
  await button('Reject').click();
  expect(await dialog.getByRole('textbox').inputValue()).toBe('Ask the customer first');
});

test('an edit that waits for a worker holds Approve back, and returns with its refusal', async () => {
  const { page, world, button, sees, save, marked, stopWorker, startWorker, run } = await opened();
  await button('Edit').click();
  await page.getByLabel('Amount').fill('0.07');
  await stopWorker();
  await save();
  await sees('You can approve once your edit has its verdict.');
  await button('Approve').click({ force: true });
  await startWorker();
  await sees('Amount: Too small');
  expect(await marked()).toEqual(['0.07']);
  expect((await run.get()).answers).toMatchObject([{ decision: 'edit' }]);
  expect(paid(world)).toEqual([]);
});

test('a send-back warns of edits, grants rounds and needs words, and the last revision says so', async () => {
  const { page, run, request, world, dialog, button, sees, signIn, openNew } = await opened({ maxRevisions: 3 });
  await run.answer(request, 'edit', 'lead', { draft: { ...DRAFT, amount: 900 } });
  await signIn(await run.asked(request));
  await button('Send back').click();
  await sees('Edited by hand: Amount');
  await dialog.getByRole('textbox').fill('  \u200b\n ');
  await button('Send back', dialog).click();
  await sees('Write a note first.');
  await checkLooks(page, 'send-back');
  await dialog.getByRole('textbox').fill('Make it 7');
  await dialog.getByLabel('Drop the edits').check();
  await dialog.getByLabel('Rounds to grant').selectOption('2');
  await button('Send back', dialog).click();
  await openNew();
  await sees('This run has used all of its revisions');
  const bar = page.getByRole('region', { name: 'Your answer' });
  expect(await bar.getByRole('button').allInnerTexts()).toEqual(['Approve', 'Reject', 'Comment']);
  await button('Approve').click();
  await run.ended();
  expect(paid(world)).toEqual([700]);
});

test('a requester who is no approver is offered no Reject, and can withdraw', async () => {
  const { page, run, dialog, button, sees } = await opened({ approvers: ['clerk'] }, { requester: 'Lead' });
  await button('Withdraw').click();
  const offered = page.getByRole('region', { name: 'Your answer' }).locator('> .buttons > button');
  expect(await offered.allInnerTexts()).toEqual(['Comment', 'Withdraw']);
  await button('Withdraw', dialog).click();
  await sees('Cancelled by lead.');
  expect(await run.ended()).toMatchObject({ status: 'cancelled', answers: [] });
});
