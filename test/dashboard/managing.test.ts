import { freePort, until } from '../support/basics.js';
import { button, choose, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { PASSWORD } from '../support/people.js';
import { describeWith } from '../support/programs.js';
import { ScriptedService } from '../support/scripted-service.js';

describeWith('chromium')('managing a gateway', () => {
  let gateway, page, strays;
  const dialog = () => page.getByRole('dialog');
  const total = async (query = '') => (await gateway.api('GET', `/mcp-servers?${query}`)).total;
  const addNotes = async () =>
    gateway.addService({ name: 'Notes', url: (await ScriptedService.start()).url });

  beforeAll(async () => {
    gateway = await Gateway.start({ SWITCHBOARD_PORT: `${await freePort()}` });
    ({ page, strays } = await openDashboard(gateway, '/nodes'));
  });

  beforeEach(async () => {
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', filter: {} });
    for (const { id } of (await gateway.api('GET', '/mcp-services?q=Notes')).items)
      await gateway.api('DELETE', `/mcp-services/${id}`);
  });

  afterEach(() => expect(strays).toEqual([]));

  test('a GBK file is previewed with its errors by row, and then imported', async () => {
    await visit(page, '/nodes');
    await see(page, 'No nodes yet');
    await expectPresentable(page, 'nodes-empty');
    await button(page, 'Import').click();
    const kitchen = Buffer.from([0xb3, 0xf8, 0xb7, 0xbf]);
    const buffer = Buffer.concat([
      kitchen,
      Buffer.from(',ws://127.0.0.1:9/?token=a\r\nhall,https://example.test/\r\n'),
    ]);
    await page.locator('input[type=file]').setInputFiles({ name: 'nodes.csv', mimeType: 'text/csv', buffer });
    await button(page, 'Preview').click();
    await see(dialog(), 'Line 2 hall');
    await see(dialog(), 'looks like a service URL');
    await expectPresentable(page, 'import');
    expect(await total()).toBe(0);
    await button(page, 'Import 1 node').click();
    await page.getByRole('link', { name: '厨房' }).waitFor();
  });

  test('a form keeps what was typed, and shows the error at its field', async () => {
    await gateway.addNode({ name: '厨房' });
    await visit(page, '/nodes');
    await button(page, 'Add a node').click();
    await field(page, 'Name').fill('厨房');
    await field(page, 'Description').fill('<img src=x onerror=alert(1)>');
    await button(page, 'Save').click();
    await see(dialog(), 'is taken');
    expect(await field(page, 'Name').getAttribute('aria-invalid')).toBe('true');
    await field(page, 'Name').fill('<b>Hall</b>');
    await button(page, 'Save').click();
    await page.getByRole('heading', { name: '<b>Hall</b>' }).waitFor();
    await see(page, '<img src=x');
  });

  test('a binding is added and switched off, and deleting its node asks first and names it', async () => {
    await gateway.addNode({ name: '厨房' });
    await visit(page, `/nodes/${(await gateway.addNode({ name: '<b>Hall</b>' })).id}`);
    await addNotes();
    await button(page, 'Add a service').click();
    await dialog()
      .getByRole('button', { name: /^Notes/ })
      .click();
    await button(dialog(), 'Add').click();
    await see(page, 'Does echo');
    await page.getByRole('switch', { name: 'Offer the tools of Notes' }).press('Space');
    await see(page, 'No tools yet');

    const url = page.url();
    await button(page, 'More for <b>Hall</b>').click();
    await page.getByRole('menuitem', { name: 'Delete' }).click();
    await see(dialog(), 'loses the tools of Notes');
    expect(await total()).toBe(2);
    await button(dialog(), 'Delete').click();
    await page.waitForURL('**/nodes');
    await visit(page, url);
    await see(page, 'There is no such node');
  });

  test('with over 1,000 nodes it shows one page, and acts on all that match', async () => {
    await gateway.addNode({ name: '厨房' });
    await addNotes();
    const text = Array.from(
      { length: 1100 },
      (_, n) => `${n % 11 ? 'shop' : 'flat'} ${n}, ws://127.0.0.1:9/?token=${n}`,
    ).join('\n');
    await gateway.api('POST', '/mcp-servers/import', { text });
    await visit(page, '/nodes?page=3');
    await see(page, '1,101 nodes');
    await see(page, 'shop 100');
    expect(await page.locator('.node-row').count()).toBe(50);

    await field(page, 'Search').fill('shop');
    await see(page, '1,000 nodes');
    const selectAll = async () => {
      await field(page, 'Select this page').click();
      await button(page, 'Select all 1,000 that match').click();
    };
    await selectAll();
    await button(page, 'Bind').click();
    await choose(page, 'Service', 'Notes');
    await button(page, 'Apply').click();
    await see(page, 'Done for 1,000 nodes');
    expect((await gateway.api('GET', '/mcp-services?q=Notes')).items[0].nodeCount).toBe(1000);

    await selectAll();
    await button(page, 'Delete').click();
    await button(dialog(), 'Delete').click();
    await see(page, 'No node matches');
    expect(await total()).toBe(101);
  });

  test('when the feed drops the page says so, and then catches up', async () => {
    await visit(page, '/nodes?q=newcomer');
    await see(page, 'No node matches');
    await gateway.stop();
    await see(page, 'This page is out of date');
    await page.getByRole('link', { name: 'Settings' }).click();
    await see(page, 'Switchboard cannot be reached');
    await expectPresentable(page, 'offline');
    await page.goBack();

    // The change is made on another port, where the page cannot hear of it.
    await gateway.launch([], { SWITCHBOARD_PORT: '0' });
    await gateway.addNode({ name: 'newcomer' });
    await gateway.restart();
    await page.getByRole('link', { name: 'newcomer' }).waitFor();
    expect(await page.getByText('This page is out of date').count()).toBe(0);
  });

  test('a key is shown once, can be copied over plain HTTP, and is revoked', async () => {
    await visit(page, '/settings');
    await button(page, 'Create a key').click();
    await field(page, 'What is it for?').fill('backup script');
    await choose(page, 'It expires', 'In 30 days');
    await dialog()
      .getByLabel(/^Read-only/)
      .check();
    await expectPresentable(page, 'new-key');
    await button(dialog(), 'Create').click();
    const key = await dialog().getByText(/^sb_/).textContent();
    expect(await page.evaluate(() => isSecureContext)).toBe(false);
    await button(dialog(), 'Copy').click();
    await button(dialog(), 'Close').click();
    await field(page, 'Current password').press('Control+v');
    expect(await field(page, 'Current password').inputValue()).toBe(key);
    const [{ isReadOnly, expiresAt }] = (await gateway.api('GET', '/keys')).items;
    expect([isReadOnly, Math.round((Date.parse(expiresAt) - Date.now()) / 86_400_000)]).toEqual([true, 30]);

    await button(page, 'Revoke backup script').click();
    await button(dialog(), 'Revoke').click();
    await see(page, 'No keys yet');
  });

  test('a change that comes while a page is still loading is shown', async () => {
    let feed, deliver;
    const { page: slow } = await openDashboard(gateway, '/nodes?q=latecomer', {
      async prepare(early) {
        await early.routeWebSocket(/events/, (socket) => (feed = socket));
        await early.route(
          /mcp-servers\?q=latecomer/,
          async (route) => {
            const json = await gateway.api('GET', '/mcp-servers?q=latecomer');
            deliver = () => route.fulfill({ json });
          },
          { times: 1 },
        );
      },
    });
    await until(() => feed && deliver);
    await gateway.addNode({ name: 'latecomer' });
    feed.send('{"event":"nodes"}');
    await slow.evaluate(() => new Promise(requestAnimationFrame));
    await deliver();
    await see(slow.getByRole('link'), 'latecomer');
  });

  test('the password is changed, and logging out asks for it', async () => {
    // On a gateway of its own, since the other tests log in with the first password.
    const { page, strays } = await openDashboard(await Gateway.start(), '/settings');
    await field(page, 'Current password').fill(PASSWORD);
    await field(page, 'New password').fill('another password');
    await button(page, 'Change the password').click();
    await see(page, 'The password is changed');
    await button(page, 'Log out').click();
    await field(page, 'Password').fill(PASSWORD);
    await button(page, 'Log in').click();
    await see(page, 'The password is wrong');
    await field(page, 'Password').fill('another password');
    await button(page, 'Log in').click();
    await see(page, 'API keys');
    expect(page.url()).toContain('/settings');
    expect(strays).toEqual([]);
  });
});
