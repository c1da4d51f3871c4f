import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import which from 'which';
import { readSettings } from '../../client/inbox/settings.js';
import { startInbox } from '../../client/inbox/start-inbox.js';
import { PEOPLE, visitorsOf } from '../inbox/visitors.js';
import { startOpenIdProvider } from '../support/openid-provider.js';
import { startTlsProxy } from '../support/tls-proxy.js';

const SIZES = { wide: { width: 1280, height: 860 }, narrow: { width: 360, height: 740 } };

/**
 * The inbox as it is deployed: two that share only their settings, behind a TLS proxy that takes them in turn.
 * `people` is a list, as for `--as`, who get links. Or it is accounts by name, who sign in at an OpenID provider.
 */
export async function openInbox(client, env = {}, people = PEOPLE) {
  const faults = [];
  const proxy = await startTlsProxy();
  const provider = Array.isArray(people) ? undefined : await startOpenIdProvider(proxy.url, people);
  const shared = {
    COUNTERSIGN_INBOX_URL: proxy.url,
    COUNTERSIGN_INBOX_SECRET: 'a secret that these two inboxes share',
  };
  const settings = readSettings({ ...shared, ...provider?.env, ...env }, { port: 0, as: provider ? [] : people });
  const report = (error) => faults.push(error);
  const inboxes = await Promise.all([1, 2].map(() => startInbox({ client, settings, report })));
  proxy.ports.push(...inboxes.map(({ port }) => port));
  const [{ url, links }] = inboxes;
  const stop = () => Promise.all([proxy, provider, ...inboxes].map((server) => server?.stop()));
  return { url, links, faults, proxy, stop, ...(await visitorsOf({ url, links })) };
}

export const launchBrowser = async () =>
  chromium.launch({
    executablePath: process.env.COUNTERSIGN_TEST_BROWSER ?? (await which('chromium')),
    // The proxy's certificate is its own.
    args: ['--ignore-certificate-errors'],
  });

const CONTEXT = { viewport: SIZES.wide, locale: 'en-GB', ignoreHTTPSErrors: true };

function watch(page, faults) {
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  return page;
}

/** A page with cookies of its own. Script errors and breaches of the content security policy go to `faults`. */
export const newPage = async (browser, faults) => watch(await browser.newPage(CONTEXT), faults);

/** The same for several tabs that share their cookies. */
export const newContext = async (browser, faults) =>
  (await browser.newContext(CONTEXT)).on('page', (page) => watch(page, faults));

/** Checks the page as it stands, wide and narrow, light and dark. COUNTERSIGN_TEST_SHOTS names a folder for pictures. */
export async function checkLooks(page, name) {
  const folder = process.env.COUNTERSIGN_TEST_SHOTS;
  await page.evaluate(axe.source);
  for (const [size, colorScheme] of [
    ['wide', 'dark'],
    ['narrow', 'dark'],
    ['narrow', 'light'],
    ['wide', 'light'],
  ]) {
    const label = `${name}-${size}-${colorScheme}`;
    await page.setViewportSize(SIZES[size]);
    await page.emulateMedia({ colorScheme });
    if (folder) {
      await mkdir(folder, { recursive: true });
      await page.screenshot({ path: join(folder, `${label}.png`), fullPage: true });
    }
    const { violations, overflow } = await page.evaluate(async () => ({
      violations: (await window.axe.run({ preload: false })).violations.map(
        ({ id, nodes }) => `${id}: ${nodes[0].html}`,
      ),
      overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    }));
    expect({ label, violations, overflow }).toEqual({ label, violations: [], overflow: 0 });
  }
}
