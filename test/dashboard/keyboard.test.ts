import { eventually, until } from '../support/basics.js';
import { button, field, openDashboard, see, seeLoaded, visit } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../support/provider.js';
import { ScriptedService, tool } from '../support/scripted-service.js';

describeWith('chromium')('with the keyboard alone', () => {
  let gateway, node, conversation, page;
  const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
  const isInMain = () => page.evaluate(() => Boolean(document.activeElement.closest('main')));
  async function tabUntil(check) {
    for (let presses = 0; !(await check()); presses++) {
      expect(presses).toBeLessThan(80);
      await page.keyboard.press('Tab');
    }
  }
  const tabTo = (locator) => tabUntil(() => hasFocus(locator));
  const press = (locator) => tabTo(locator).then(() => page.keyboard.press('Enter'));

  beforeAll(async () => {
    const [provider, scripted] = await Promise.all([
      startProvider(),
      ScriptedService.start([
        tool('dim', { room: { type: 'string', description: 'Where' } }, { required: ['room'] }),
      ]),
    ]);
    gateway = await Gateway.start();
    node = await gateway.addNode({ name: 'Hall' }, [
      await gateway.addService({ name: 'home', url: scripted.url }),
    ]);
    await gateway.call(node, 'dim', { room: 'hall' });
    await gateway.api('PUT', '/chat-provider', {
      baseUrl: provider.baseUrl,
      apiKey: PROVIDER_KEY,
      model: 'm',
    });
    conversation = await gateway.api('POST', '/conversations', { nodeId: node.id });
    ({ page } = await openDashboard(gateway, '/nodes'));
    await page.addInitScript(() =>
      addEventListener('focusin', ({ target }: any) => (target.wasFocused = true)),
    );
  });

  test.each([
    ['overview', () => '/', 'Slowest tools'],
    ['nodes', () => '/nodes', 'Last connected'],
    ['node', () => `/nodes/${node.id}`, 'Does dim'],
    ['services', () => '/services', 'Used by'],
    ['activity', () => '/activity', 'Succeeded'],
    ['chat', () => `/chat?id=${conversation.id}`, 'Working'],
    ['settings', () => '/settings', 'No keys yet'],
  ])('Tab reaches all that a pointer can use on the %s page', async (_, path, loaded) => {
    await visit(page, path());
    await see(page, loaded);
    await seeLoaded(page);
    // Arrow keys move within tabs and radios, and a password's eye changes nothing.
    const controls =
      'a, button:enabled:not([role=tab], [class*=visibilityToggle]), input:enabled:not([type=radio]), textarea, summary';
    // A control that arrives behind the focus is reached in the next round.
    await eventually(async () => {
      await press(page.getByRole('link', { name: 'Skip to the content' }));
      await page.keyboard.press('Tab');
      expect(await isInMain()).toBe(true);
      await tabUntil(async () => !(await isInMain()));
      const missed = await page
        .getByRole('main')
        .locator(controls)
        .filter({ visible: true })
        .evaluateAll((all) => all.filter((each) => !each.wasFocused).map((each) => each.outerHTML));
      expect(missed).toEqual([]);
    });
  });

  test("a service's row shows its tools' arguments, and a tool is run with the focus kept", async () => {
    await visit(page, '/services');
    await press(button(page, 'home'));
    await see(page.getByRole('list', { name: 'Tools' }), 'room: string * Where');

    await visit(page, `/nodes/${node.id}`);
    await press(button(page, 'Try dim'));
    await tabTo(page.getByLabel('room *'));
    await page.keyboard.type('attic');
    await press(button(page, 'Run'));
    await see(page, 'dim ran with {"room":"attic"}');
    expect(await hasFocus(button(page, 'Run'))).toBe(true);
  });

  test('a node is renamed through its menu and its dialog', async () => {
    await visit(page, '/nodes');
    await press(button(page, 'More for Hall'));
    const edit = page.getByRole('menuitem', { name: 'Edit' });
    await until(async () => (await hasFocus(edit)) || page.keyboard.press('ArrowDown'));
    await page.keyboard.press('Enter');
    await until(() => hasFocus(field(page, 'Name')));
    await page.keyboard.press('End');
    await page.keyboard.type('way\n');
    await gateway.nodeWhere(node.id, ({ name }) => name === 'Hallway');
    expect(await gateway.api('PATCH', `/mcp-servers/${node.id}`, { name: 'Hall' })).toMatchObject({
      name: 'Hall',
    });
  });
});
