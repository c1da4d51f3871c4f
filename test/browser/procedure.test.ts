import { expect, onTestFinished, test } from 'vitest';
import { requestPath } from '../../workflows/core/record/wording.js';
import { serve } from '../acting/shop.js';
import { LETTER, leaverGuard } from '../support/leaver.js';
import { runOn } from '../support/run-on.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

test('a procedure is approved in stages, stops, and is undone', { timeout: 240_000 }, async () => {
  const { leaver, effects } = leaverGuard();
  const [browser, { client }] = await Promise.all([launchBrowser(), serve(leaver)]);
  const inbox = await openInbox(client, {}, { ann: { email: 'ann@example.com' } });
  onTestFinished(() => browser.close().then(inbox.stop));
  const page = await newPage(browser, inbox.faults);
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const card = (name) => page.getByRole('region', { name, exact: true });
  const sees = (text) => page.getByText(text).first().waitFor();

  const run = runOn(client, (await client.start(leaver, { employee: 'e-17' })).runId);
  const first = await run.asked();
  await page.goto(inbox.url + requestPath(run.runId, first.id));
  await page.getByLabel('Account').fill('ann');
  await button('Sign in').click();
  await sees('Stage 1 of 2');
  expect(await card('Actions').innerText()).toMatch(/sso\s+repo\s+laptop\s+mail\s+Cannot be undone/);
  expect(await page.getByRole('link', { name: LETTER.label }).getAttribute('href')).toBe(LETTER.url);
  await sees('on hr.example.com');
  await button('Approve').click();

  await sees('It has gone on to the next stage.');
  await page.getByRole('link', { name: 'Open the new request' }).click();
  await sees('Stage 2 of 2');
  expect(await card('People').innerText()).toMatch(/Approved earlier\s+ann@example.com/);
  expect([await button('Approve').count(), await button('Reject').count()]).toEqual([0, 1]);
  await checkLooks(page, 'second-stage');
  const second = await run.asked(first);
  await run.answer(second, 'yes', 'bo@example.com');

  await page.goto(inbox.url + requestPath(run.runId, (await run.asked(second)).id));
  await sees('The laptop is offline.');
  expect(await card("Today's facts").innerText()).toMatch(/Signs in\s+No/i);
  expect(await card('Draft').innerText()).toContain('e-17');
  expect(await card('Your answer').getByRole('button').allInnerTexts()).toEqual([
    ...['Try again', 'Skip this action', 'Undo what was done'],
    ...['Stop here', 'Release locks', 'Comment'],
  ]);
  await checkLooks(page, 'stopped');
  await button('Undo what was done').click();
  await sees('Undoes repo, then sso. Nothing stays done.');
  await button('Undo what was done', page.getByRole('dialog')).click();

  expect([(await run.ended()).status, effects]).toEqual(['undone', ['sso', 'repo', '-repo', '-sso']]);
  await page.getByRole('link', { name: 'Follow the run' }).click();
  await sees('The undo of "sso" took effect');
  expect(inbox.faults).toEqual([]);
});
