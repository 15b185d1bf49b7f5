import { readFileSync } from 'node:fs';
import { runInThisContext } from 'node:vm';
import { afterTest, atEnd } from './basics.js';
import { PASSWORD } from './people.js';
import { programs } from './programs.js';

/** Node's own, where Jest's would load a library anew for each file. */
const require = runInThisContext('process')
  .getBuiltinModule('module')
  .createRequire(import.meta.url);
const { chromium } = require('playwright-core');

/** A name that is not localhost, so the browser treats it as it does a home server on plain HTTP. */
export const LAN_HOST = 'homeserver.test';

let browser;

/** A page in a fresh profile. `strays` collects script errors and requests that left this machine's servers. */
export async function openPage(options = {}) {
  if (!browser) {
    browser = await chromium.launch({
      executablePath: programs.chromium,
      args: [
        // No name outside this machine resolves and no proxy is asked, so the browser cannot call out.
        '--no-proxy-server',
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
  afterTest(() => page.context().close());
  const strays = [];
  const unknownFields = [];
  page.on('response', async (response) => {
    const text = response.status() === 400 ? await response.text().catch(() => '') : '';
    if (text.includes('This route does not take')) unknownFields.push(`${response.url()} ${text}`);
  });
  // A page may pass over such a refusal in silence, so every test looks for one.
  afterTest(() => expect(unknownFields).toEqual([]));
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

export const byLanName = (gateway) => gateway.url.replace('127.0.0.1', LAN_HOST);

/** Opens a page of the dashboard, logged in, by a name that is not localhost. `prepare` gets the page before it loads. */
export async function openDashboard(gateway, path, { base = byLanName(gateway), ...options }: any = {}) {
  const code = (await gateway.api('GET', '/auth')).hasPassword
    ? undefined
    : (await gateway.child.printed(/setup#code=(\w+)/))[1];
  const { headers } = await gateway.request(
    'POST',
    code ? '/api/auth/setup' : '/api/auth/login',
    { code, password: PASSWORD },
    {},
  );
  return openLoggedIn(headers.get('set-cookie').split(';')[0], base, path, options);
}

/** Opens a page of the dashboard as someone from `addPerson`. */
export const openDashboardAs = (person, path, options = {}) =>
  openLoggedIn(person.headers.cookie, byLanName(person), path, options);

/** `refusals` collects what the page asked for in vain. */
async function openLoggedIn(cookie, base, path, { prepare, ...options }: any) {
  const opened = await openPage(options);
  const [name, value] = cookie.split('=');
  await opened.page.context().addCookies([{ name, value, url: base }]);
  const refusals = [];
  opened.page.on(
    'response',
    (response) => [403, 404].includes(response.status()) && refusals.push(response.url()),
  );
  await prepare?.(opened.page);
  await opened.page.goto(base + path);
  await opened.page.getByRole('banner').waitFor();
  return { ...opened, refusals };
}

/** Loads another path of the gateway that the page is on. */
export const visit = (page, path) => page.goto(new URL(path, page.url()).href);

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const field = (scope, name) =>
  scope.getByLabel(name, { exact: true }).and(scope.locator('input, textarea'));
export const see = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

/** Waits until no part of the screen is still loading. */
export const seeLoaded = (page) =>
  page.locator('[role=status][aria-label=Loading]').first().waitFor({ state: 'detached' });

export async function choose(page, label, option) {
  await field(page, label).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

/** Chooses a language by its own name, in the header's menu. */
export async function switchLanguage(page, name) {
  await page.getByRole('button', { name: /^(EN|中文|VI)$/ }).press('Enter');
  await page.getByRole('menuitem', { name }).press('Enter');
}

/** Opens one of the tabs of a node's page that are in its menu. */
export async function openFoldedTab(page, name, more = 'More') {
  await button(page, more).click();
  await page.getByRole('menuitem', { name }).click();
}

/** Keeps the live feed from a page, as a sleeping phone or a bad network does. It must come before the page loads, as `prepare` does. */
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

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

/** Runs in the page. It tries each rule whose breach is serious or critical, or only that of contrast. */
async function seriousFaults(isContrastOnly) {
  const { axe } = globalThis as any;
  const serious = axe._audit.rules.filter(
    ({ enabled, tags, impact }) =>
      enabled && !tags.includes('experimental') && /serious|critical/.test(impact),
  );
  // Nobody reads the screen that a dialog dims.
  const skipsScreen = isContrastOnly && document.querySelector('[aria-modal=true]');
  const { violations } = await axe.run(
    { exclude: skipsScreen ? 'iframe, #root' : 'iframe' },
    {
      runOnly: isContrastOnly ? ['color-contrast'] : serious.map(({ id }) => id),
      resultTypes: ['violations'],
      iframes: false,
      preload: false,
    },
  );
  return violations.map(({ id, nodes }) => `${id} ${nodes[0].html.slice(-120)} ${nodes[0].any[0]?.message}`);
}

/** Runs in the page. One inside closed details never ends. */
const animationsEnded = () =>
  Promise.allSettled(
    document
      .getAnimations()
      .filter(({ effect }: any) => effect.getTiming().iterations === 1 && effect.target.checkVisibility())
      .map((each) => each.finished),
  );

const PHONE = { width: 375, height: 740 };
const DESKTOP = { width: 1280, height: 800 };
/** The theme changes only the colours, so two views show both themes and both layouts. */
const VIEWS = [
  { size: PHONE, colorScheme: 'dark' },
  { size: DESKTOP, colorScheme: 'light', isContrastOnly: true },
];
const ALL_VIEWS = [PHONE, DESKTOP].flatMap((size) =>
  ['dark', 'light'].map((colorScheme) => ({ size, colorScheme })),
);

/**
 * Checks the screen on a phone in the dark and on a desktop in the light: no serious fault for axe, and no sideways
 * scrolling. With SCREENSHOTS set to a folder, it checks all four views and saves what it saw.
 */
export async function expectPresentable(page, name) {
  const folder = process.env.SCREENSHOTS;
  const faults = [];
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(AXE);
  for (const { size, colorScheme, isContrastOnly } of (folder ? ALL_VIEWS : VIEWS) as any) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    await page.evaluate(animationsEnded);
    const where = `${name}-${size.width}-${colorScheme}`;
    if (folder) await page.screenshot({ path: `${folder}/${where}.png` });
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
      faults.push(`${where}: scrolls sideways`);
    for (const fault of await page.evaluate(seriousFaults, isContrastOnly)) faults.push(`${where}: ${fault}`);
  }
  expect(faults).toEqual([]);
}
