import { execFileSync } from 'node:child_process';
import { parseEnv } from 'node:util';
import { until } from '../support/basics.js';
import { startBridge } from '../support/bridge.js';
import {
  button,
  byLanName,
  expectPresentable,
  field,
  LAN_HOST,
  openDashboard,
  openDashboardAs,
  see,
  visit,
} from '../support/browser.js';
import { Gateway, textOf } from '../support/gateway.js';
import { addPerson } from '../support/people.js';
import { describeWith } from '../support/programs.js';

const README = '# Lamp\n\n```bash\npython mcp_pipe.py lamp.py\n```\n';
const TOOLS = { add: ({ a, b }) => String(a + b), shut_down: () => 'Bye' };

const option = (page, name) => page.getByRole('dialog').getByRole('button', { name });
const rowOf = (page, name) => page.getByRole('group', { name, exact: true });
/** Only the browser resolves the name by which it reaches the gateway. */
const dial = (address) => startBridge(address.replace(LAN_HOST, '127.0.0.1'), [{ name: 'PC', tools: TOOLS }]);

async function lineFor(page, place) {
  await page.getByRole('radiogroup').getByText(place, { exact: true }).click();
  return page.locator('pre').textContent();
}
const addressOn = (page) => lineFor(page, 'Switchboard');

async function paste(page, text) {
  await button(page, 'Add a service').click();
  await field(page, 'What should it be able to do?').fill(text);
  await button(page, 'Next').click();
}

describeWith('chromium')('bridges', () => {
  let gateway;

  beforeAll(async () => {
    gateway = await Gateway.start();
  });

  test("a script on a PC is added on a node's page, connects, and gives the node the ticked tools", async () => {
    const node = await gateway.addNode();
    const { page, strays } = await openDashboard(gateway, `/nodes/${node.id}`);
    await button(page, 'Add a service').click();
    await field(page, 'What should it be able to do?').fill('my Python script');
    await option(page, 'A script on my computer').click();
    await field(page, 'Name').fill('Study');
    await button(page, 'Next').click();
    await see(page, 'Waiting for it to connect');
    await expectPresentable(page, 'bridge-waiting');

    dial(await addressOn(page));
    await see(page, 'It has connected, and has 2 tools: add, shut_down');
    await button(page, 'Next').click();
    await field(page, 'shut_down').uncheck();
    await button(page, 'Add').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });

    const { items } = await gateway.api('GET', `/mcp-servers/${node.id}/bindings`);
    expect(items).toMatchObject([{ tools: ['add'], service: { name: 'Study' } }]);
    expect(textOf(await gateway.call(node, 'add', { a: 2, b: 3 }))).toBe('5');
    expect(strays).toEqual([]);
  });

  test('a bridge from an import gets its address later, in a line that bash, PowerShell and .env each read', async () => {
    const node = await gateway.addNode();
    await gateway.api('POST', `/mcp-servers/${node.id}/bindings`, {
      service: { name: 'Attic', transport: 'bridge' },
    });
    const { page } = await openDashboard(gateway, '/services');
    await see(rowOf(page, 'Attic'), 'Has no address yet');
    await button(rowOf(page, 'Attic'), 'Make the address').click();

    const address = await addressOn(page);
    expect(address).toMatch(/^ws:\/\/homeserver\.test:\d+\/bridge\/\?token=sbb_/);
    const script = `${await lineFor(page, 'bash')}; printenv MCP_ENDPOINT`;
    expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(`${address}\n`);
    expect(await lineFor(page, 'PowerShell')).toBe(`$env:MCP_ENDPOINT = '${address}'`);
    expect(parseEnv(await lineFor(page, '.env')).MCP_ENDPOINT).toBe(address);

    await button(page, 'Connect it later').click();
    await see(rowOf(page, 'Attic'), 'Waiting for its first connection');
    expect(await rowOf(page, 'Attic').textContent()).not.toContain('Its computer is off');
    await expectPresentable(page, 'bridge-rows');
  });

  test('replacing an address asks first, ends the former one, and waits for the new one', async () => {
    const { bridgeAddress } = await gateway.api('POST', '/mcp-services', {
      name: 'Garage',
      transport: 'bridge',
    });
    const [former] = dial(bridgeAddress).programs;
    const { page } = await openDashboard(gateway, '/services');
    const row = rowOf(page, 'Garage');
    await see(row, 'Working');
    await button(row, 'Replace the address').click();
    await see(page, 'The present address stops working at once');
    expect(former.closes).toBe(0);
    await button(page, 'Replace').click();
    await until(() => former.refusal === 401);
    await see(row, 'Its computer is off');
    await see(page, 'Waiting for it to connect');

    dial(await addressOn(page));
    await button(page, 'Done').click();
    await see(row, 'Working');
    await visit(page, '/audit');
    await see(page, "Replaced a bridge's address");
  });

  test('a script that connects and does not start is reported beside the address', async () => {
    const { page } = await openDashboard(gateway, '/services');
    await paste(page, 'python mcp_pipe.py broken.py');
    await option(page, 'keep it on my computer').click();
    await button(page, 'Next').click();
    const [program] = dial(await addressOn(page)).programs;
    program.socket.on('open', () => (program.isDead = true));
    program.socket.on('close', () => program.stop());
    await see(page.getByRole('dialog'), 'the script did not start');
    await expectPresentable(page, 'bridge-failing');
  });

  test('a pasted README offers to keep the script where it is, or to run it here', async () => {
    const { page } = await openDashboard(gateway, '/services');
    await paste(page, README);
    await option(page, 'let Switchboard run it').waitFor();
    await expectPresentable(page, 'bridge-choice');
    await option(page, 'let Switchboard run it').click();
    await see(page, 'It runs this program');
    await button(page, 'Back').click();
    await button(page, 'Next').click();
    await option(page, 'keep it on my computer').click();
    await see(page, 'The script stays on your computer');
    expect(await field(page, 'Name').inputValue()).toBe('lamp');
  });

  test('an address on loopback says so, and follows when the admin opens the home network', async () => {
    const closed = await Gateway.start();
    // The machine that runs the tests may be on no home network.
    const prepare = (page) =>
      page.route('**/api/settings/network', async (route) => {
        const network = await closed.api('GET', '/settings/network');
        await route.fulfill({ json: { ...network, homeUrls: network.isOpen ? [byLanName(closed)] : [] } });
      });
    const { page } = await openDashboard(closed, '/services', { base: closed.url, prepare });
    await button(page, 'Add a service').first().click();
    await option(page, 'A script on my computer').click();
    await button(page, 'Next').click();
    await see(page, 'For another computer, open Switchboard to the home network');
    await expectPresentable(page, 'bridge-loopback');

    await page.getByRole('switch', { name: /^Open to the home network/ }).press('Space');
    await see(page.locator('pre'), LAN_HOST);
    dial(await addressOn(page));
    await see(page, 'It has connected');
  });

  test('a member adds one in the first run, in Chinese', async () => {
    const member = await addPerson(gateway);
    const node = await member.addNode();
    const { page, refusals } = await openDashboardAs(member, `/welcome?node=${node.id}`, { locale: 'zh-CN' });
    await button(page, '选择其他服务').click();
    await page.getByRole('button', { name: '我电脑上的脚本' }).click();
    await button(page, '下一步').click();
    dial(await addressOn(page));
    await see(page, '已连接，有 2 个工具');
    await lineFor(page, 'PowerShell');
    await expectPresentable(page, 'bridge-connected');
    await button(page, '下一步').click();
    await button(page, '添加').click();
    await until(async () => (await member.api('GET', `/mcp-servers/${node.id}/bindings`)).total === 1);
    expect(refusals).toEqual([]);
  });

  test('a viewer sees that a bridge waits, and gets no button for its address', async () => {
    await gateway.api('POST', '/mcp-services', { name: 'Shed', transport: 'bridge' });
    const { page } = await openDashboardAs(await addPerson(gateway, 'viewer'), '/services');
    await see(rowOf(page, 'Shed'), 'Waiting for its first connection');
    expect(
      await rowOf(page, 'Shed')
        .getByRole('button', { name: /address/ })
        .count(),
    ).toBe(0);
    await expectPresentable(page, 'bridge-viewer');
  });
});
