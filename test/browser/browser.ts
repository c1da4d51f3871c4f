import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import which from 'which';

const SIZES = { wide: { width: 1280, height: 860 }, narrow: { width: 360, height: 740 } };

export const launchBrowser = async () =>
  chromium.launch({ executablePath: process.env.COUNTERSIGN_TEST_BROWSER ?? (await which('chromium')) });

/** A page with cookies of its own. Script errors and breaches of the content security policy go to `faults`. */
export async function newPage(browser, faults) {
  const page = await browser.newPage({ viewport: SIZES.wide, locale: 'en-GB' });
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  return page;
}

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
