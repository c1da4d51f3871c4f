import { expect, onTestFinished, test } from 'vitest';
import { requestPath } from '../../workflows/core/record/wording.js';
import { newShop, serve, ticketJob } from '../acting/shop.js';
import { newSigner } from '../support/signing.js';
import { launchBrowser, newPage, openInbox } from './browser.js';

test('a page signs for the draft that was read, and not for one that changed under its reader', async () => {
  const [shop, { privateKey, publicKey }, faults] = [newShop(), newSigner(), []];
  const { ticket, client } = await serve(ticketJob(shop), { publicKeys: [publicKey] });
  const [inbox, browser, run] = await Promise.all([
    openInbox(client, { COUNTERSIGN_SIGNING_KEY: privateKey }, ['lead']),
    launchBrowser(),
    ticket(100),
  ]);
  onTestFinished(() => browser.close().then(inbox.stop));
  const page = await newPage(browser, faults);
  const approve = page.getByRole('button', { name: 'Approve', exact: true });
  await page.goto(inbox.links[0].url);

  // Stands in for a forged workflow that shows one draft first, and then another.
  const showOther = async (route) => {
    const view = await (await route.fetch()).json();
    await route.fulfill({ json: { ...view, record: { ...view.record, draft: { order: 'A', amount: 1 } } } });
  };
  await page.route(/\/api\/run\?/, showOther, { times: 1 });
  await page.goto(inbox.url + requestPath(run.runId, (await run.asked()).id));
  await approve.waitFor();
  // A page asks again only after it has shown the last reply.
  for (const _ of [1, 2]) await page.waitForResponse(/\/api\/run\?/);
  await approve.click();
  await page.getByText('The draft changed while this page was open').waitFor();
  expect((await run.get()).answers).toEqual([]);

  await page.reload();
  await approve.click();
  expect((await run.ended()).answers).toMatchObject([{ channel: 'inbox', signed: true }]);
  expect([shop.ledger, faults]).toEqual([[{ order: 'A', amount: 100 }], []]);
});
