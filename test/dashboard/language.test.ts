import { readFileSync } from 'node:fs';
import { translator } from '../../src/contracts/language.js';
import { until } from '../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../support/gateway.js';
import { PASSWORD } from '../support/people.js';
import {
  button,
  byLanName,
  expectPresentable,
  field,
  openDashboard,
  openPage,
  see,
  seeLoaded,
  switchLanguage,
  visit,
} from '../support/browser.js';
import { describeWith } from '../support/programs.js';

const CATALOG = /\/assets\/zh-[\w-]+\.js$/;

const t = translator('vi');
const translations = JSON.parse(readFileSync('src/contracts/locales/vi.json', 'utf8'));
/** No Vietnamese word is spelt like these. */
const ENGLISH =
  /(?<![\p{L}_/.-])(and|of|is|are|for|with|your|you|not|this|that|from|has|it|or|ago|now|clock|calculator|lists|news|reminders|[AP]M)(?![\p{L}_/-])/iu;

const englishIn = (text) =>
  text
    .split(/[\n\t]/)
    .map((line) => line.trim())
    .filter((line) => ENGLISH.test(line) || (translations[line] ?? line) !== line);

/** What a person sees, and what a screen reader says. */
const textOn = (page) =>
  page.evaluate(() =>
    [
      document.title,
      document.body.innerText,
      ...['aria-label', 'placeholder', 'title'].flatMap((name) =>
        [...document.querySelectorAll(`[${name}]`)].map((element) => element.getAttribute(name)),
      ),
    ].join('\n'),
  );

describeWith('chromium')("the dashboard's language", () => {
  let gateway;
  beforeAll(async () => void (gateway = await Gateway.start()));

  test('English loads no catalog, and Chinese is loaded when it is chosen, and remembered', async () => {
    const catalogs = [];
    const prepare = (page) =>
      page.on('request', (each) => CATALOG.test(each.url()) && catalogs.push(each.url()));
    const { page } = await openDashboard(gateway, '/settings', { prepare });
    await see(page, 'Language of the speaker');
    expect(catalogs).toEqual([]);
    await switchLanguage(page, '简体中文');
    await see(page, '音箱的语言');
    expect(catalogs).toHaveLength(1);
    await page.reload();
    await see(page, '音箱的语言');
    expect(await page.locator('html').getAttribute('lang')).toBe('zh-CN');
  });

  test('a catalog that does not load leaves the page in English', async () => {
    const prepare = (page) => page.route(CATALOG, (route) => route.abort());
    const { page } = await openDashboard(gateway, '/settings', { prepare, locale: 'zh-CN' });
    await see(page, 'Language of the speaker');
  });

  test("the first of the browser's languages that we have is taken", async () => {
    const prepare = (page) =>
      page.addInitScript(() =>
        Object.defineProperty(navigator, 'languages', { value: ['km', 'vi-VN', 'en'] }),
      );
    const { page } = await openDashboard(gateway, '/settings', { prepare });
    await see(page, t('Language of the speaker'));
  });

  test('a Vietnamese phone goes from the printed link to a speaker that sets a reminder, and meets no English', async () => {
    const fresh = await Gateway.start();
    const agent = (await startEndpoint()).agent('bep');
    const viewport = { width: 375, height: 740 };
    const { page } = await openPage({ locale: 'vi-VN', timezoneId: 'Asia/Ho_Chi_Minh', viewport });
    async function expectVietnamese(name) {
      await page.waitForLoadState('networkidle');
      await seeLoaded(page);
      await expectPresentable(page, `vi-${name}`);
      expect([name, englishIn(await textOn(page))]).toEqual([name, []]);
      await page.setViewportSize(viewport);
    }

    await page.goto(byLanName(fresh) + /\/setup#code=\w+/.exec(fresh.child.output)[0]);
    await field(page, t('Password')).fill(PASSWORD);
    await expectVietnamese('setup');
    await button(page, t('Set the password')).click();
    await field(page, t('Endpoint address')).fill(agent.address);
    await expectVietnamese('address');
    await button(page, t('Next')).click();
    await see(page, t('Calculator'));
    await expectVietnamese('services');
    await button(page, t('Add')).click();
    await see(page, 'set_reminder');
    await expectVietnamese('tools');
    await button(page, t('Enable')).click();
    await see(page, t('Connected'));
    await until(() => namesOf(agent.tools)?.includes('set_reminder'));
    await expectVietnamese('node');

    expect(agent.tools.flatMap(({ description }) => englishIn(description))).toEqual([]);
    const said = await agent.hear('set_reminder', { text: 'Uống thuốc', inMinutes: 90 });
    expect([said, englishIn(said)]).toEqual([expect.stringContaining('Uống thuốc'), []]);
    await visit(page, '/messages');
    await see(page, 'Uống thuốc');
    await expectVietnamese('reminders');
    const loaded = {
      nodes: t('My speaker'),
      services: 'context7',
      lists: t('Add'),
      activity: 'set_reminder',
      overview: t('Connected'),
      settings: t('Download packages from'),
    };
    for (const [path, text] of Object.entries(loaded)) {
      await visit(page, `/${path}`);
      await see(page, text);
      await expectVietnamese(`${path}-page`);
    }
    expect(englishIn('Save\nIt is late')).toHaveLength(2);
  });
});
