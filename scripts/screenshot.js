// Retakes the README's picture from the demo.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { programs } from '../test/support/programs.js';

async function linkOf(demo) {
  for await (const line of createInterface(demo.stdout)) {
    const link = /running at (http[^"]+)/.exec(line)?.[1];
    if (link) return link;
  }
  throw new Error('The demo did not start.');
}

const browser = await chromium.launch({ executablePath: programs.chromium });
const demo = spawn(process.execPath, ['bin/switchboard.js', 'demo', '--port', '0'], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
try {
  const page = await browser.newPage({ viewport: { width: 1180, height: 620 }, locale: 'en-US' });
  await page.goto(await linkOf(demo));
  await page.getByText(/Next try in/).waitFor();
  await page.screenshot({ path: 'docs/dashboard.png' });
} finally {
  demo.kill();
  await browser.close();
}
