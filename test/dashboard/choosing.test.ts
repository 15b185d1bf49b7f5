import { button, choose, expectPresentable, field, openDashboard, see } from '../support/browser.js';
import { Gateway, startEndpoint } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { say, ScriptedService, tool } from '../support/scripted-service.js';

describeWith('chromium')("a node's page", () => {
  test('shows the diagnosis, edits the choices beside the meter, and tries a reply as the endpoint gets it', async () => {
    const [gateway, endpoint, scripted] = await Promise.all([
      Gateway.start(),
      startEndpoint(),
      ScriptedService.start([tool('dim', { room: { enum: ['hall', 'study'] } }), 'erase', 'time']),
    ]);
    const node = await gateway.addNode(
      { name: 'Hall', address: endpoint.addressOf('wrong'), listing: 'all' },
      [await gateway.addService({ name: 'home', url: scripted.url })],
    );
    await gateway.api('PATCH', '/settings', { tokenBudget: 175 });
    const { page } = await openDashboard(gateway, `/nodes/${node.id}`);
    await see(page, 'paste the new address');
    await see(page, 'Past the budget');
    await expectPresentable(page, 'diagnosis');

    const dialog = page.getByRole('dialog');
    await button(page, 'Choose the tools of home').click();
    await see(dialog, 'Past the budget');
    for (const name of ['erase', 'time']) await field(dialog, name).uncheck();
    await dialog.getByText('Past the budget').waitFor({ state: 'detached' });
    await field(page, 'Another name for dim').fill('light');
    await button(page, 'Add a fixed argument').click();
    await choose(page, 'Parameter', 'room');
    await choose(page, 'Value', 'hall');
    await expectPresentable(page, 'choices');
    await button(dialog, 'Save').click();
    await see(page, '1 of 3 offered · room = hall');

    await button(page, 'More for Hall').click();
    await page.getByRole('menuitem', { name: 'Edit' }).click();
    await page.getByText('Fitting to voice').click();
    await field(page, 'Largest reply, in bytes').fill('1024');
    await button(dialog, 'Save').click();

    scripted.onCall = () => say('word '.repeat(500));
    await button(page, 'Try light').click();
    await page.getByRole('switch').click();
    await button(page, 'Run').click();
    await see(page, /continue_call with ticket \w+/);
    expect(scripted.runs).toMatchObject([{ name: 'dim', arguments: { room: 'hall' } }]);

    await page.getByRole('tab', { name: 'Tools' }).click();
    await page.getByRole('switch', { name: 'Offer the tools of home' }).press('Space');
    await see(page, 'Off on this node');
    await button(page, 'Disable Hall').click();
    await see(page, 'Press Enable to connect it');
    await expectPresentable(page, 'switched-off');
  });

  test('"Tick all" ticks the tools that are there, and none that come later', async () => {
    const [gateway, { url }] = await Promise.all([Gateway.start(), ScriptedService.start(['read', 'erase'])]);
    const node = await gateway.addNode();
    await gateway.bind(node, await gateway.addService({ name: 'notes', url }), { tools: ['read'] });
    const { page } = await openDashboard(gateway, `/nodes/${node.id}`);
    await button(page, 'Choose the tools of notes').click();
    await see(page, 'Tick all');
    await expectPresentable(page, 'tick-all');
    await button(page, 'Tick all').click();
    await button(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    const { items } = await gateway.api('GET', `/mcp-servers/${node.id}/bindings`);
    expect(items).toMatchObject([{ tools: ['read', 'erase'] }]);
  });
});
