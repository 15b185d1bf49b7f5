// Retakes the README's picture from the demo.
import { chromium } from 'playwright-core';
import { programs } from '../test/support/programs.js';
import { whileRunning } from './running.js';

const browser = await chromium.launch({ executablePath: programs.chromium });
await whileRunning([process.execPath, 'bin/switchboard.js', 'demo'], {}, async ({ link }) => {
  const page = await browser.newPage({ viewport: { width: 1180, height: 620 }, locale: 'en-US' });
  await page.goto(link);
  await page.getByText(/Next try in/).waitFor();
  await page.screenshot({ path: 'docs/dashboard.png' });
}).finally(() => browser.close());
