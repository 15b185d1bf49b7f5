import { Gateway } from '../support/gateway.js';
import { button, openDashboard, see } from '../support/browser.js';
import { describeWith } from '../support/programs.js';

const CATALOG = /\/assets\/zh-[\w-]+\.js$/;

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
    await button(page, '中文').click();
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
});
