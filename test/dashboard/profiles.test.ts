import { until } from '../support/basics.js';
import { button, choose, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { Gateway, textOf } from '../support/gateway.js';
import { startProtectedService } from '../support/oauth.js';
import { describeWith } from '../support/programs.js';
import { ScriptedService, tool } from '../support/scripted-service.js';

describeWith('chromium')('profiles', () => {
  let gateway, page;
  const dialog = () => page.getByRole('dialog');
  const closed = () => dialog().waitFor({ state: 'detached' });
  const row = (name) => page.getByRole('group', { name, exact: true });
  const save = () => button(dialog(), 'Save').click().then(closed);

  beforeAll(async () => {
    gateway = await Gateway.start();
    ({ page } = await openDashboard(gateway, '/nodes'));
  });

  beforeEach(async () => {
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', filter: {} });
    for (const { id } of (await gateway.api('GET', '/profiles')).items)
      await gateway.api('DELETE', `/profiles/${id}`);
    await page.locator('nav a[href="/profiles"]').waitFor({ state: 'detached' });
  });

  test('one node becomes a profile, whose edit reaches an imported fleet with a room each', async () => {
    const scripted = await ScriptedService.start([tool('light', { area: { type: 'string' } })]);
    const first = await gateway.addNode({ name: 'Bear' }, [
      await gateway.addService({ name: 'Home', url: scripted.url }),
    ]);
    await visit(page, `/nodes/${first.id}`);
    await see(page, 'Does light');
    expect(await page.getByText(/profile/i).count()).toBe(0);
    await button(page, 'More for Bear').click();
    await page.getByRole('menuitem', { name: 'Make a profile from this node' }).click();
    await field(page, 'Name').fill('Toys');
    await save();
    await row('Home: From its profile').waitFor();

    await visit(page, '/nodes');
    await button(page, 'Import').click();
    await dialog()
      .locator('textarea')
      .fill('name,address,profile,room\nCat,ws://127.0.0.1:9/?token=c,Toys,Study');
    await button(page, 'Preview').click();
    await choose(page, 'Columns to keep as variables', 'room');
    await see(dialog(), "Column 3 names each node's profile");
    await field(page, 'Columns to keep as variables').blur();
    await expectPresentable(page, 'import-variables');
    await button(page, 'Import 1 node').click();
    await closed();

    await page.getByRole('link', { name: 'Profiles' }).click();
    await see(page, '2 nodes');
    await page.getByRole('link', { name: 'Toys' }).click();
    await button(page, 'Choose the tools of Home').click();
    await see(dialog(), 'Saving reaches 2 nodes');
    await button(page, 'Add a fixed argument').click();
    await dialog().getByLabel('Parameter').first().fill('area');
    await dialog().getByLabel('Value', { exact: true }).fill('{{var.room}}');
    await save();
    const [cat] = (await gateway.api('GET', '/mcp-servers?q=Cat')).items;
    expect(textOf(await gateway.call(cat, 'light'))).toContain('Study');

    await visit(page, `/nodes/${first.id}`);
    await see(page, 'since this node lacks: var.room');
    await button(page, 'Give the value').click();
    await field(page, 'room').fill('Den');
    await save();
    await see(page, 'room = Den');
    await page.getByRole('button', { name: /^More for/ }).click();
    await page.getByRole('menuitem', { name: 'Edit' }).click();
    await field(page, 'Variables, one on each line').fill('room ＝ Den\nfloor：2');
    await button(dialog(), 'Save').click();
    await see(page, 'floor = 2');
    expect(textOf(await gateway.call(first, 'light'))).toContain('Den');

    await button(page, 'Customise').click();
    await button(dialog(), 'Customise').click();
    await see(dialog(), 'Fixed arguments');
    await button(dialog(), 'Close').click();
    await button(row('Home: Customised'), 'Remove Home').click();
    await button(dialog(), 'Remove').click();
    await row('Home: From its profile').waitFor();

    await gateway.call(cat, 'nothing');
    await visit(page, '/');
    await see(page, 'Busiest nodes');
    await page.getByText('Busiest nodes').scrollIntoViewIfNeeded();
    await expectPresentable(page, 'overview-nodes');
  });

  test('the list sets and filters by profile, and a deletion from an older screen is refused', async () => {
    const service = await gateway.addService({ name: 'Notes', url: (await ScriptedService.start()).url });
    const [node, profile] = [
      await gateway.addNode({ name: 'Bear' }, [service]),
      await gateway.api('POST', '/profiles', { name: 'Toys' }),
    ];
    await visit(page, `/profiles/${profile.id}`);
    await button(page, 'Add a service').click();
    await dialog()
      .getByRole('button', { name: /^Notes/ })
      .click();
    await button(dialog(), 'Add').click();
    await closed();

    await visit(page, '/nodes');
    await page.getByRole('checkbox', { name: /Bear/ }).check();
    await button(page, 'Set the profile').click();
    await field(dialog(), 'Profile').click();
    await page.getByRole('option', { name: 'Toys' }).click();
    await button(page, 'Apply').click();
    await closed();
    await choose(page, 'Profile', 'No profile');
    await see(page, 'No node matches');
    await visit(page, `/nodes/${node.id}`);
    await row('Notes: Customised').waitFor();
    await expectPresentable(page, 'node-joined');

    await visit(page, `/profiles/${profile.id}`);
    await button(page, 'Delete Toys').click();
    await see(dialog(), 'That reaches 1 node');
    await gateway.addNode({ profileId: profile.id });
    await button(dialog(), 'Delete').click();
    await see(page, '2 nodes follow this profile');
  });

  test('a node is given its own key and its own sign-in', async () => {
    const { scripted } = await startProtectedService();
    const node = await gateway.addNode();
    await visit(page, `/nodes/${node.id}`);
    await button(page, 'Add a service').click();
    await button(page, 'a URL').click();
    await field(page, 'Name').fill('CRM');
    await field(page, 'URL').fill(scripted.url);
    await choose(page, 'Sign-in', 'OAuth, in the browser');
    await field(page, 'Headers, one on each line').fill('X-Key: {{credential.key}}');
    await page.getByText('For each node').click();
    await field(page, 'Each node signs in by itself').check();
    await expectPresentable(page, 'service-per-node');
    await button(page, 'Save & Sync').click();
    await button(dialog(), 'Add').click();
    await closed();

    await button(page, 'Give the value').click();
    await field(page, 'key').fill('of-this-node');
    await save();
    await see(page, 'Needs a sign-in');
    await button(page, 'Sign in').click();
    await page.locator('[name=login]').fill('mei');
    await page.locator('[name=password]').fill('any');
    await button(page, 'Sign-in').click();
    await button(page, 'Continue').click();
    await see(page, 'Does echo');
    await until(() =>
      scripted.received.some(
        ({ method, headers }) => method === 'tools/list' && headers['x-key'] === 'of-this-node',
      ),
    );
    await button(page, 'Sign out').click();
    await see(page, 'Needs a sign-in');
  });
});
