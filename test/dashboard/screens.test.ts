import { SCREENS } from '../../src/contracts/screens.js';
import { button, field, openDashboard, see } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { ScriptedService } from '../support/scripted-service.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

test.each(SCREENS.map(({ path }) => path))('the gateway serves the dashboard at %s', async (path) => {
  const { text } = await gateway.request('GET', path.replace('*', 'docs/api.md'), undefined, {});
  expect(text).toContain('id="root"');
});

test.each(['/unknown', '/nodes/1/more', '/.well-known/oauth-protected-resource'])(
  '%s is no screen',
  async (path) => {
    expect((await gateway.request('GET', path)).status).toBe(404);
  },
);

describeWith('chromium')('a kind of service that the dashboard has no file for', () => {
  test('is listed by its transport, and can be renamed', async () => {
    const { url } = await ScriptedService.start();
    const { id } = await gateway.addService({ name: 'toy', url });
    const { page, strays } = await openDashboard(gateway, '/services', {
      prepare: (early) =>
        early.route(/\/api\/mcp-services(\?|\/[^/]+$)/, async (route) => {
          if (route.request().method() !== 'GET') return route.continue();
          const { pathname, search } = new URL(route.request().url());
          const { text } = await gateway.request('GET', pathname + search);
          const body = text.replace(/"transport":"\w+"/g, '"transport":"pigeon"');
          await route.fulfill({ contentType: 'application/json', body });
        }),
    });
    await see(page.getByRole('group', { name: 'toy' }), 'pigeon');
    await button(page, 'Edit toy').click();
    await field(page, 'Name').fill('plaything');
    await button(page, 'Save & Sync').click();
    await see(page, /^Synced/);
    expect(await gateway.api('GET', `/mcp-services/${id}`)).toMatchObject({ name: 'plaything', url });
    expect(strays).toEqual([]);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  });
});

describeWith('chromium')('the dashboard', () => {
  test("saves a service's description although someone has changed its kind meanwhile", async () => {
    const { id } = await gateway.addService({ name: 'moved', url: (await ScriptedService.start()).url });
    const { page } = await openDashboard(gateway, '/services');
    await button(page, 'Edit moved').click();
    await field(page, 'Description').fill('Mine');
    await gateway.api('PATCH', `/mcp-services/${id}`, {
      transport: 'stdio',
      command: 'node',
      args: ['-e', '0'],
    });
    await see(page.getByRole('group', { name: 'moved' }), 'stdio');
    await button(page, 'Save & Sync').click();
    await gateway.serviceWhere(id, ({ description }) => description === 'Mine');
    expect(await gateway.api('GET', `/mcp-services/${id}`)).toMatchObject({ command: 'node' });
  });

  test('leads from a path that it does not know to its start', async () => {
    const { page } = await openDashboard(gateway, '/services');
    await page.evaluate(() => {
      history.pushState(null, '', '/nope');
      dispatchEvent(new PopStateEvent('popstate'));
    });
    await page.waitForURL(({ pathname }) => pathname !== '/nope');
    expect(await page.locator('#root').innerText()).toContain('Switchboard');
  });
});
