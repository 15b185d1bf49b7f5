import { scratchFolder, until } from '../support/basics.js';
import {
  button,
  byLanName,
  expectPresentable,
  field,
  openPage,
  see,
  switchLanguage,
  visit,
} from '../support/browser.js';
import { Gateway, startEndpoint, switchboard } from '../support/gateway.js';
import { PASSWORD } from '../support/people.js';
import { EMBEDDED } from '../support/postgres.js';
import { describeWith } from '../support/programs.js';
import { startEverything } from '../support/real-services.js';
import { ScriptedService } from '../support/scripted-service.js';
import { startWebApi } from '../support/web-api.js';

describeWith('chromium')('the first run', () => {
  test('goes from the one-time link to a green chip, and follows the node from there', async () => {
    const [gateway, endpoint, everything] = await Promise.all([
      Gateway.start(EMBEDDED),
      startEndpoint(),
      startEverything(),
    ]);
    const agent = endpoint.agent('kitchen');
    const [link] = await gateway.child.printed(/\/setup#code=\w+/);
    const { page, strays } = await openPage();
    const chip = (tone, text) =>
      page.locator(`[data-tone=${tone}]`, { hasText: new RegExp(`^${text}$`) }).waitFor();

    await page.goto(byLanName(gateway) + link);
    await field(page, 'Password').fill(PASSWORD);
    await expectPresentable(page, 'setup');
    await button(page, 'Set the password').click();
    await field(page, 'Endpoint address').fill(agent.address);
    await expectPresentable(page, 'welcome');
    await button(page, 'Next').click();
    await button(page, 'Choose another service').click();
    await field(page, 'What should it be able to do?').fill(everything.url);
    await page.keyboard.press('Enter');
    await button(page, 'Test').click();
    await button(page, 'Add').click();
    await see(page, 'get-sum');
    await button(page, 'Enable').click();
    await chip('good', 'Connected');
    await see(page, 'It last fetched this list: just now');
    await expectPresentable(page, 'node');

    await button(page, 'Try get-sum').click();
    await page.reload();
    await page.getByLabel('a *').fill('2');
    await page.getByLabel('b *').fill('forty');
    await button(page, 'Run').click();
    await see(page, 'This must be a number.');
    await page.getByLabel('b *').fill('40');
    await button(page, 'Run').click();
    await see(page, 'is 42');
    await see(page, /get-sum · \d+ ms/);
    await page.getByText('JSON', { exact: true }).click();
    expect(JSON.parse(await field(page, 'Arguments').inputValue())).toEqual({ a: 2, b: 40 });

    await endpoint.close();
    await chip('warn', 'Disconnected');
    await see(page, 'refused the connection');
    await see(page, /Next try in \d+ s/);
    await button(page, 'Disable My speaker').click();
    await chip('off', 'Disabled');
    expect(strays).toEqual([]);
  });

  test("gives a speaker that keeps a list and knows the browser's zone, in six actions and with no download", async () => {
    const [proxy, endpoint] = await Promise.all([startWebApi(), startEndpoint()]);
    const gateway = await Gateway.start({ PATH: '', HTTPS_PROXY: proxy.url, https_proxy: proxy.url });
    const agent = endpoint.agent('kitchen');
    const [link] = await gateway.child.printed(/\/setup#code=\w+/);
    const { page, strays } = await openPage({ timezoneId: 'Asia/Tokyo' });
    await page.goto(byLanName(gateway) + link);

    await field(page, 'Password').fill(PASSWORD);
    await button(page, 'Set the password').click();
    await field(page, 'Endpoint address').fill(agent.address);
    await button(page, 'Next').click();
    await see(page, 'Lists and notes');
    expect([await field(page, 'Reminders').isChecked(), await field(page, 'Messages').isChecked()]).toEqual([
      true,
      false,
    ]);
    await expectPresentable(page, 'first-services');
    await button(page, 'Add').click();
    await button(page, 'Enable').click();

    await until(() => agent.tools?.length === 16);
    expect(await agent.hear('add_to_list', { items: ['milk'] })).toBe('Added to the shopping list: milk.');
    expect(await agent.hear('tell_time', {})).toContain('Asia/Tokyo');
    await page.getByRole('link', { name: 'Lists', exact: true }).click();
    await see(page, 'milk');
    // With no PATH there is no npx, and a feed that had been asked for would have a verdict.
    const news = (await gateway.api('GET', '/mcp-services')).items.find(({ name }) => name === 'news');
    expect([news.health.state, strays]).toEqual(['unknown', []]);
  });

  test('works in Chinese, by keyboard, with a pasted code and no device', async () => {
    const [gateway, scripted] = await Promise.all([Gateway.start(), ScriptedService.start()]);
    const [, code] = await gateway.child.printed(/setup#code=(\w+)/);
    const { page } = await openPage({ locale: 'zh-CN' });
    const keys = async (...presses) => {
      for (const key of presses) await page.keyboard.press(key);
    };

    await page.goto(byLanName(gateway));
    await see(page, '设置码');
    await page.keyboard.type('wrong');
    await keys('Tab');
    await page.keyboard.type(PASSWORD);
    await keys('Enter');
    await see(page, '设置码不正确');
    await keys('Control+a');
    await page.keyboard.type(code);
    await keys('Enter');

    await see(page, '接入点地址');
    await page.keyboard.type(scripted.url);
    await keys('Enter');
    await see(page, '这看起来是服务网址');
    await keys('Tab', 'Tab', 'Enter');
    await button(page, '选择其他服务').press('Enter');
    await see(page, '想让它会做什么');
    await page.keyboard.type(scripted.url);
    await keys('Enter');
    await see(page, '它的地址是');
    await keys('Enter');
    await button(page, '添加').press('Enter');
    await page.getByRole('link', { name: '试用工具' }).press('Enter');
    await button(page, '运行').press('Enter');
    await see(page, 'echo ran with {}');

    expect((await gateway.api('GET', '/settings')).language).toBe('zh');
    await switchLanguage(page, 'English');
    await see(page, 'Succeeded');
    await button(page, 'Dark mode').press('Enter');
    await page.reload();
    await see(page, 'Try a tool');
    expect(await page.locator('html').getAttribute('data-mantine-color-scheme')).toBe('dark');
  });

  test("the demo's link opens it logged in, with a node in each state and a speaker that calls", async () => {
    const [, link] = await switchboard(['demo', '--port', '0'], { TMPDIR: scratchFolder() }).printed(
      /running at (http[^"]+)/,
    );
    const { page, strays } = await openPage();
    await page.goto(link);
    for (const text of [
      'Nothing is kept',
      'Connected 1',
      'Disconnected 1',
      'Disabled 1',
      'rejected the token',
    ])
      await see(page, text);
    await expectPresentable(page, 'nodes');
    await button(page, 'Make the speaker call a tool').click();
    await see(page, 'The kitchen light is now at');
    await button(page, 'Make it ask for the door').click();
    await button(page, 'Decide').click();
    await button(page, 'Approve').click();
    await see(page, 'It has run.');
    await visit(page, '/lists');
    await see(page, 'eggs');
    expect(strays).toEqual([]);
  });
});
