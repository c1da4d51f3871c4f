import { expect, onTestFinished, test } from 'vitest';
import { agentsOf, draftingJob, serving } from '../routing/support.js';
import { uniqueName } from '../support/server.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

test('the plots end where the table stands, and its figures are explained', async () => {
  const name = uniqueName('drafting');
  const failsEvery = (times: number) => {
    let calls = 0;
    return () => {
      if (++calls % times === 0) throw new Error('No reply.');
      return { amount: 1 };
    };
  };
  const job = draftingJob(name, { model: failsEvery(3), rules: failsEvery(11) });
  const [{ client }, browser] = await Promise.all([serving(job), launchBrowser()]);
  const inbox = await openInbox(client);
  onTestFinished(() => browser.close().then(inbox.stop));
  const RUNS = 20;
  await Promise.all(Array.from({ length: RUNS }, (_, id) => client.start(job, { id })));
  const successes = async () =>
    Object.values(await agentsOf(client, name).catch(() => ({}))).reduce((sum, one) => sum + one.successes, 0);
  await expect.poll(successes).toBeGreaterThan(RUNS / 2);

  const page = await newPage(browser, inbox.faults);
  await page.goto(inbox.links[0].url);
  await page.goto(`${inbox.url}/agents?job=${name}`);
  const plot = page.getByRole('img', { name: /^Success so far/ });
  await plot.waitFor();
  // Read in one go, since the page refreshes.
  const { ends, cells } = await plot.evaluate((svg) => ({
    ends: [...svg.querySelectorAll('.series circle:last-child title')].map((title) => title.textContent),
    cells: [...document.querySelectorAll('tbody tr')].map(
      ({ cells }) => `${cells[0].firstChild.childNodes[1].textContent}: ${cells[2].firstChild.textContent}`,
    ),
  }));
  expect(ends).not.toEqual([]);
  expect(ends).toEqual(cells.filter((cell) => cell.endsWith('%')));
  const explained = await page.getByRole('term').allTextContents();
  expect(explained).toEqual(expect.arrayContaining(['Likely range', 'Share', 'Health']));
  await checkLooks(page, 'agents-compared');
  expect(inbox.faults).toEqual([]);
});
