import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { connect } from 'countersign/client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runPath } from '../../workflows/core/record/wording.js';
import { openDesk } from '../support/refund-desk.js';
import { temporalAddress } from '../support/server.js';
import { checkLooks, launchBrowser, newPage, openInbox } from './browser.js';

/** A line to the tests' Temporal that can hang or be down. */
async function openLine() {
  const [host, port] = temporalAddress().split(':');
  const pairs = [];
  const server = createServer((near) => {
    const far = createConnection(Number(port), host);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      pairs.push([from, to]);
      from.on('error', () => to.destroy()).pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    address: `127.0.0.1:${server.address().port}`,
    hang() {
      for (const [from, to] of pairs) from.unpipe(to);
    },
    resume() {
      for (const [from, to] of pairs) from.pipe(to);
    },
    cut() {
      server.close();
      for (const [from] of pairs) from.destroy();
    },
  };
}

let browser, desk, asked;

beforeAll(async () => {
  [browser, desk] = await Promise.all([launchBrowser(), openDesk({ single: {} })]);
  asked = await desk.ask('single', 'O-1', { requester: 'agent', onBehalfOf: 'visitor@example.com' });
  await desk.stop();
});
afterAll(() => browser.close());

async function visit(address, person) {
  const client = await connect({ address });
  const inbox = await openInbox(client);
  const page = await newPage(browser, inbox.faults);
  onTestFinished(async () => {
    await page.close();
    await inbox.stop();
    await client.close();
  });
  await page.goto(inbox.links.find((link) => link.person.name.startsWith(person)).url);
  return { page, inbox };
}

test('a list warns while Temporal hangs or is down, and the cause goes only to the log', async () => {
  const line = await openLine();
  const { page, inbox } = await visit(line.address, 'lead');
  await page.goto(`${inbox.url}/?job=${desk.jobs.single.refund.name}`);
  const row = page.getByText('Refund 120 for O-1?');
  const warning = page.getByText('This page may be out of date');
  await row.waitFor();

  line.hang();
  await warning.waitFor();
  line.resume();
  await warning.waitFor({ state: 'detached' });

  line.cut();
  await page.getByText('cannot reach the service that keeps its requests').waitFor({ timeout: 90_000 });
  await row.waitFor();
  expect(await page.locator('body').innerText()).not.toMatch(/ECONN|127\.0\.0\.1|UNAVAILABLE/i);
  expect(inbox.faults.map(({ code }) => code)).toContain('unreachable');
  await checkLooks(page, 'temporal-down');
});

test('with no worker, a real run looks like a made-up one to a stranger, even one whom its agent names', async () => {
  const { page, inbox } = await visit(temporalAddress(), 'visitor');
  const triedBy = async ({ call, answer }, runId) => {
    const replies = [
      await call(`/api${runPath(runId)}`),
      await answer({ ...asked, runId }, 'comment', { note: 'Hello' }),
    ];
    return replies.map(({ status, json }) => [status, json]);
  };
  const [real, madeUp] = [await triedBy(inbox.visitor, asked.runId), await triedBy(inbox.visitor, `${asked.runId}0`)];
  expect(real).toEqual(madeUp);
  await page.goto(inbox.url + runPath(asked.runId));
  await page.getByText('not yours to see').waitFor();
  expect((await inbox.lead.call(`/api${runPath(asked.runId)}`)).json.error.code).toBe('no_worker');
});
