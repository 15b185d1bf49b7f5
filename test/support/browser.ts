import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { chromium } from 'playwright-core';
import { atEnd } from './basics.js';
import { programs } from './programs.js';

/** A name that is not localhost, so the browser treats it as it does a home server on plain HTTP. */
export const LAN_HOST = 'homeserver.test';

let browser;

/** A page in a fresh profile. `strays` collects script errors and requests that left this machine's servers. */
export async function openPage(options = {}) {
  if (!browser) {
    browser = await chromium.launch({
      executablePath: programs.chromium,
      args: [
        `--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
        '--disable-gpu',
        '--disable-quic',
        '--use-fake-device-for-media-stream',
        '--use-fake-ui-for-media-stream',
      ],
    });
    atEnd(() => browser.close());
  }
  const page = await (
    await browser.newContext({ locale: 'en-US', reducedMotion: 'reduce', ...options })
  ).newPage();
  const strays = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => strays.push(error.message));
  page.on('request', (request) => {
    if (
      !/^(data:|blob:|about:|http:\/\/(127\.0\.0\.1|(\w+\.)?localhost|homeserver\.test):)/.test(request.url())
    )
      strays.push(request.url());
  });
  return { page, strays };
}

export const PASSWORD = 'correct horse';

export const byLanName = (gateway) => gateway.url.replace('127.0.0.1', LAN_HOST);

/** Opens a page of the dashboard, logged in, by a name that is not localhost. */
export async function openDashboard(gateway, path, { base = byLanName(gateway), ...options }: any = {}) {
  if (!(await gateway.api('GET', '/auth')).hasPassword) {
    const [, code] = await gateway.child.printed(/setup#code=(\w+)/);
    await gateway.api('POST', '/auth/setup', { code, password: PASSWORD });
  }
  const opened = await openPage(options);
  await opened.page.goto(base + path);
  await opened.page.locator('input[type=password]').fill(PASSWORD);
  await opened.page.keyboard.press('Enter');
  await opened.page.getByRole('banner').waitFor();
  return opened;
}

/** Opens a page of the dashboard as someone from `addPerson`. `refusals` collects what the page asked for in vain. */
export async function openDashboardAs(person, path, options = {}) {
  const opened = await openPage(options);
  const [name, value] = person.headers.cookie.split('=');
  await opened.page.context().addCookies([{ name, value, url: byLanName(person) }]);
  const refusals = [];
  opened.page.on(
    'response',
    (response) => [403, 404].includes(response.status()) && refusals.push(response.url()),
  );
  await opened.page.goto(byLanName(person) + path);
  await opened.page.getByRole('banner').waitFor();
  return { ...opened, refusals };
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const field = (scope, name) =>
  scope.getByLabel(name, { exact: true }).and(scope.locator('input, textarea'));
export const see = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export async function choose(page, label, option) {
  await field(page, label).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

/** Opens one of the tabs of a node's page that are in its menu. */
export async function openFoldedTab(page, name, more = 'More') {
  await button(page, more).click();
  await page.getByRole('menuitem', { name }).click();
}

/** Keeps the live feed from a page, as a sleeping phone or a bad network does. Call it before the page loads. */
export const muteFeed = (page) => page.routeWebSocket(/events/, () => {});

/** Holds back the page's requests that match, until the returned function is called. */
export async function holdRequests(page, method, url) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(url, async (route) => {
    if (route.request().method() === method) await released;
    await route.continue();
  });
  return release;
}

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Runs in the page. */
async function seriousFaults() {
  const { violations } = await (globalThis as any).axe.run(
    { exclude: 'iframe' },
    { resultTypes: ['violations'], iframes: false, preload: false },
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id} ${nodes[0].html.slice(-120)} ${nodes[0].any[0]?.message}`);
}

/** Runs in the page. One inside closed details never ends. */
const animationsEnded = () =>
  Promise.allSettled(
    document
      .getAnimations()
      .filter(({ effect }: any) => effect.getTiming().iterations === 1 && effect.target.checkVisibility())
      .map((each) => each.finished),
  );

/** The theme changes the colours and the width the layout, so two views show both of each. */
const VIEWS = [
  [375, 740, 'dark'],
  [1280, 800, 'light'],
] as const;
const OTHER_VIEWS = [
  [375, 740, 'light'],
  [1280, 800, 'dark'],
] as const;

/**
 * Checks the screen on a phone in the dark and on a desktop in the light: no serious fault for axe, and no sideways
 * scrolling. With SCREENSHOTS set to a folder, it checks all four views and saves what it saw.
 */
export async function expectPresentable(page, name) {
  const folder = process.env.SCREENSHOTS;
  const faults = [];
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(AXE);
  for (const [width, height, colorScheme] of folder ? [...OTHER_VIEWS, ...VIEWS] : VIEWS) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    await page.evaluate(animationsEnded);
    const where = `${name}-${width}-${colorScheme}`;
    if (folder) await page.screenshot({ path: `${folder}/${where}.png` });
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
      faults.push(`${where}: scrolls sideways`);
    for (const fault of await page.evaluate(seriousFaults)) faults.push(`${where}: ${fault}`);
  }
  expect(faults).toEqual([]);
}
