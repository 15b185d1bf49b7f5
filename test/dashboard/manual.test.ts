import { until } from '../support/basics.js';
import { Gateway } from '../support/gateway.js';
import {
  button,
  byLanName,
  expectPresentable,
  openDashboard,
  openPage,
  see,
  switchLanguage,
} from '../support/browser.js';
import { describeWith } from '../support/programs.js';

const heading = (page, name) => page.getByRole('heading', { name });
const isAtTop = (element) => until(async () => Math.abs((await element.boundingBox()).y) < 2);

describeWith('chromium')('the manual in the dashboard', () => {
  let gateway;
  beforeAll(async () => void (gateway = await Gateway.start()));

  test('needs no login, and its links and pictures work in Chinese', async () => {
    const { page, strays } = await openPage({ locale: 'zh-CN' });
    await page.goto(`${byLanName(gateway)}/manual/no-such-page.md`);
    await page.getByRole('link', { name: '入门', exact: true }).first().click();
    await heading(page, '入门').waitFor();
    const widths = await page
      .locator('.manual img')
      .evaluateAll((all) => Promise.all(all.map((each) => each.decode().then(() => each.naturalWidth))));
    expect(widths.filter(Boolean).length).toBeGreaterThan(2);
    await expectPresentable(page, 'manual-zh');
    await switchLanguage(page, 'English');
    await heading(page, 'Getting started').waitFor();
    await switchLanguage(page, '简体中文');
    await page.evaluate(() => (location.hash = '100%'));
    await heading(page, '入门').waitFor();

    await page.getByRole('link', { name: '全部页面' }).click();
    await page.getByRole('link', { name: '规则', exact: true }).last().click();
    await see(page, '本页只有英文版');
    await page.getByRole('link', { name: 'bounds', exact: true }).click();
    await isAtTop(heading(page, 'Bounds'));
    await expectPresentable(page, 'manual-tables');
    expect(strays).toEqual([]);
  });

  test('a script that an upgrade has removed leads to a reload, and not to a blank page', async () => {
    const { page } = await openPage();
    await page.route(/manual-reader/, (route) => route.fulfill({ status: 404 }), { times: 1 });
    await page.goto(`${byLanName(gateway)}/manual/README.md`);
    expect(await page.getByRole('alert').textContent()).toContain('may have been upgraded');
    await button(page, 'Reload').click();
    await heading(page, 'Limits').waitFor();
  });

  test('opens beside a screen, at the words of its finding', async () => {
    const node = await gateway.addNode({ address: 'ws://127.0.0.1:9/mcp/?token=nobody-listens' });
    const { page } = await openDashboard(gateway, `/nodes/${node.id}`);
    const [manual] = await Promise.all([
      page.context().waitForEvent('page'),
      page.locator('a[href$="#connection_refused"]').click(),
    ]);
    await isAtTop(manual.locator('h3:has(+ p code:text-is("connection_refused"))'));
    expect(new URL(page.url()).pathname).toBe(`/nodes/${node.id}`);
  });
});
