import { scratchFolder } from '../support/basics.js';
import { button, byLanName, expectPresentable, field, openPage, see } from '../support/browser.js';
import { Gateway, startEndpoint, switchboard } from '../support/gateway.js';
import { PASSWORD } from '../support/people.js';
import { EMBEDDED } from '../support/postgres.js';
import { describeWith } from '../support/programs.js';
import { startEverything } from '../support/real-services.js';
import { ScriptedService } from '../support/scripted-service.js';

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
    await button(page, 'EN').press('Enter');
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
    expect(strays).toEqual([]);
  });
});
