// Retakes the manual's pictures in every language, or in those that are named.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { LANGUAGES, loadLanguage, translator } from '../build/contracts/language.js';
import { SimulatedEndpoint } from '../build/simulator/endpoint.js';
import { programs } from '../test/support/programs.js';
import { whileRunning } from './running.js';

const SWITCHBOARD = [process.execPath, 'bin/switchboard.js'];
const browser = await chromium.launch({ executablePath: programs.chromium });
const endpoint = await SimulatedEndpoint.start('cloud');
const homes = mkdtempSync(join(tmpdir(), 'switchboard-pictures-'));

async function open(language, link, options) {
  const page = await browser.newPage({ locale: language, reducedMotion: 'reduce', ...options });
  page.setDefaultTimeout(120_000);
  await page.goto(link);
  return page;
}

async function take(page, language, name, awaited) {
  await page.getByText(awaited).first().waitFor();
  await page.waitForLoadState('networkidle');
  await page.screenshot({ path: `docs/pictures/${language}/${name}.png`, animations: 'disabled' });
}

const takeDemo = (language, t) =>
  whileRunning([...SWITCHBOARD, 'demo'], {}, async ({ link }) => {
    const page = await open(language, link, { viewport: { width: 1180, height: 620 } });
    await take(
      page,
      language,
      'dashboard',
      new RegExp(t('Next try in {seconds} s', { seconds: 0 }).replace('0', '\\d+')),
    );
  });

/** The steps of docs/getting-started.md. */
function takeFirstRun(language, t) {
  const env = { ...process.env, SWITCHBOARD_HOME: join(homes, language), SWITCHBOARD_REGISTRY_URL: 'off' };
  return whileRunning([...SWITCHBOARD, 'start'], env, async ({ link, output }) => {
    const page = await open(language, link + /\/setup#code=\w+/.exec(output)[0], {
      viewport: { width: 375, height: 720 },
    });
    const press = (name) => page.getByRole('button', { name, exact: true }).last().click();
    const agent = endpoint.agent(language);
    await page.locator('input[type=password]').fill('a password for pictures');
    await page.keyboard.press('Enter');
    await take(page, language, 'address', t('Endpoint address'));
    await page.getByLabel(t('Endpoint address'), { exact: true }).fill(agent.address);
    await press(t('Next'));
    await take(page, language, 'service', t('Time and date'));
    for (const name of [t('Add'), t('Enable')]) await press(name);
    await agent.listed();
    await take(page, language, 'node', new RegExp(`^${t('Connected')}$`));
    await agent.call('tell_time', { zone: 'Europe/London' });
    await page.getByRole('tab', { name: t('Activity') }).click();
    await take(page, language, 'activity', 'tell_time');
  });
}

try {
  for (const language of process.argv.length > 2 ? process.argv.slice(2) : LANGUAGES) {
    await loadLanguage(language);
    const t = translator(language);
    await takeDemo(language, t);
    await takeFirstRun(language, t);
  }
} finally {
  await Promise.all([browser.close(), endpoint.close()]);
  rmSync(homes, { recursive: true });
}
