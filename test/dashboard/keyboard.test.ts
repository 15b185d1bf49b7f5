import { until } from '../support/basics.js';
import { button, field, openDashboard, see } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../support/provider.js';
import { ScriptedService, tool } from '../support/scripted-service.js';

describeWith('chromium')('with the keyboard alone', () => {
  let gateway, node, conversation, page;
  const open = (path) => page.goto(new URL(path, page.url()).href);
  const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
  const tabTo = (locator) => until(async () => (await hasFocus(locator)) || page.keyboard.press('Tab'));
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
    ({ page } = await openDashboard(gateway, '/'));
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
    await open(path());
    await see(page, loaded);
    await page.evaluate(() => addEventListener('focusin', ({ target }: any) => (target.wasFocused = true)));
    await tabTo(page.getByRole('link', { name: 'Skip to the content' }));
    await page.keyboard.press('Enter');
    await page.keyboard.press('Tab');
    expect(await page.evaluate(() => Boolean(document.activeElement.closest('main')))).toBe(true);
    for (let presses = 0; presses < 80; presses++) await page.keyboard.press('Tab');
    // Arrow keys move within tabs and radios, and a password's eye changes nothing.
    const controls =
      'a, button:enabled:not([role=tab], [class*=visibilityToggle]), input:enabled:not([type=radio]), textarea, summary';
    const missed = await page
      .getByRole('main')
      .locator(controls)
      .filter({ visible: true })
      .evaluateAll((all) => all.filter((each) => !each.wasFocused).map((each) => each.outerHTML));
    expect(missed).toEqual([]);
  });

  test("a service's row shows its tools' arguments, and a tool is run with the focus kept", async () => {
    await open('/services');
    await press(button(page, 'home'));
    await see(page.getByRole('list', { name: 'Tools' }), 'room: string * Where');

    await open(`/nodes/${node.id}`);
    await press(button(page, 'Try dim'));
    await tabTo(page.getByLabel('room *'));
    await page.keyboard.type('attic');
    await press(button(page, 'Run'));
    await see(page, 'dim ran with {"room":"attic"}');
    expect(await hasFocus(button(page, 'Run'))).toBe(true);
  });

  test('a node is renamed through its menu and its dialog', async () => {
    await open('/nodes');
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
