import { createServer } from 'node:http';
import { serve } from '../support/basics.js';
import {
  button,
  choose,
  expectPresentable,
  field,
  openDashboard,
  openFoldedTab,
  see,
  visit,
} from '../support/browser.js';
import { Gateway, textOf } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { CONTACTS, scriptOf, startEverything, startModern } from '../support/real-services.js';
import { say, ScriptedService } from '../support/scripted-service.js';

// A frame that is being torn down lingers out of sight.
const appIn = (page) => page.frameLocator('iframe:visible').frameLocator('iframe');

const NO_SET_UP = {};
const WITH_ORIGIN = { SWITCHBOARD_APPS_ORIGIN: 'http://apps.localhost' };
const dashboards = new Map();

/** One gateway and one page for each set-up. Call it in `beforeAll`, so that they last. */
async function dashboardWith(env) {
  if (!dashboards.has(env)) {
    const gateway = await Gateway.start(env);
    // The camera needs a secure context, which localhost is.
    const base = gateway.url.replace('127.0.0.1', 'localhost');
    dashboards.set(env, { gateway, base, ...(await openDashboard(gateway, '/nodes', { base })) });
  }
  return dashboards.get(env);
}

async function leaveAppsFor(page, path) {
  await visit(page, path);
  await page.locator('iframe').first().waitFor({ state: 'detached' });
}

async function run(page, node, tool, fill?) {
  await leaveAppsFor(page, `/nodes/${node.id}?tab=try&tool=${tool}`);
  await fill?.();
  await button(page, 'Run').click();
  return appIn(page);
}

/** An App that does nothing itself, so that the test can act from inside it. */
async function addIdleApp(gateway, connectDomains) {
  const { url } = await startModern((server) => {
    const csp = { connectDomains: [...connectDomains, "'unsafe-eval'; connect-src *"] };
    server.registerResource('idle', 'ui://idle', {}, () => ({
      contents: [{ uri: 'ui://idle', text: '<p>Idle</p>', _meta: { ui: { csp } } }],
    }));
    server.registerTool('idle', { _meta: { ui: { resourceUri: 'ui://idle' } } }, () => say('mine'));
    server.registerTool('model_only', { _meta: { ui: { visibility: ['model'] } } }, () =>
      say('not for Apps'),
    );
  });
  return gateway.addService({ name: 'idle', url });
}

describeWith('chromium').each([
  ['with no set-up', NO_SET_UP],
  ['with an origin for Apps', WITH_ORIGIN],
])('Apps %s', (_, env: any) => {
  const hasOrigin = Boolean(env.SWITCHBOARD_APPS_ORIGIN);
  let gateway, page, node, other, dashboardUrl, allowedUrl, forbiddenUrl;
  const reached = [];

  beforeAll(async () => {
    const listener = async () =>
      `http://127.0.0.1:${(await serve(createServer((request, response) => (reached.push(request.url), response.writeHead(200, { 'access-control-allow-origin': '*' }).end())))).port}`;
    [{ gateway, page, base: dashboardUrl }, other, allowedUrl, forbiddenUrl] = await Promise.all([
      dashboardWith(env),
      ScriptedService.start(['unlock_door']),
      listener(),
      listener(),
    ]);
    node = await gateway.addNode({}, [
      await gateway.addService({ name: 'contacts', ...CONTACTS }),
      await gateway.addService({ command: process.execPath, args: [scriptOf('basic-react'), '--stdio'] }),
      await gateway.addService({ url: other.url }),
      await addIdleApp(gateway, [allowedUrl, dashboardUrl]),
    ]);
  });

  test('the service page lists what each App asks for, and runs none', async () => {
    await leaveAppsFor(page, '/services');
    for (const name of ['contacts', 'idle']) await button(page, name).click();
    await see(page, 'Network: none · Permissions: camera');
    await see(page, `connectDomains: ${allowedUrl}`);
    expect(await page.locator('iframe').count()).toBe(0);
  });

  test('the public React App renders, and calls its tool', async () => {
    const app = await run(page, node, 'get-time');
    const shown = await app.getByText(/^\d{4}-\d\d-\d\dT/).textContent();
    await button(app, 'Get Server Time').click();
    await app.getByText(shown).waitFor({ state: 'detached' });
    await see(app, /^\d{4}-\d\d-\d\dT/);
  });

  test('the contact form saves an edit, tells the model, and gets the camera only when that is possible and agreed', async () => {
    const app = await run(page, node, 'edit_contact', () => page.getByLabel('id *').fill('1'));
    await button(app, 'Use the camera').click();
    await see(app, 'The camera is not available');
    if (hasOrigin) {
      await page.getByRole('switch', { name: /Allow this App: camera/ }).click();
      await page.locator('iframe[allow*=camera]').waitFor();
      await button(app, 'Use the camera').click();
      await button(app, 'Take the photo').click();
    } else {
      await app.getByLabel('Or upload a photo').setInputFiles('docs/pictures/en/dashboard.png');
    }
    await see(app, 'Photo saved.');
    await app.getByLabel('name').fill('Edited Sample');
    await button(app, 'Save').click();
    await see(page, 'The user saved contact 1: Edited Sample');
    await expectPresentable(page, `app-${hasOrigin}`);

    const { structuredContent } = await gateway.call(node, 'list_contacts');
    expect(structuredContent.contacts[0]).toMatchObject({
      name: 'Edited Sample',
      photo: expect.stringMatching(/^data:image\/jpeg;base64,.{200}/),
    });
    await see(await run(page, node, 'list_contacts'), 'Edited Sample');
    await see(await run(page, node, 'show_clock'), /\d:\d\d:\d\d/);
  });

  test('an App reaches its own tools and its declared domains, and neither another service nor the admin API', async () => {
    const inside = (await run(page, node, 'idle')).getByText('Idle');
    const ask = (method, params) =>
      inside.evaluate(
        (__, request) =>
          new Promise((resolve) => {
            addEventListener(
              'message',
              ({ data }) => data.id === request.id && resolve(data.result ?? data.error),
            );
            parent.postMessage(request, '*');
          }),
        { jsonrpc: '2.0', id: `${method} ${JSON.stringify(params)}`, method, params },
      );
    const fetched = (url, init?) =>
      inside.evaluate((__, args) => fetch(args.url, args.init).then(({ status }) => status, String), {
        url,
        init,
      });

    expect(textOf(await ask('tools/call', { name: 'idle' }))).toBe('mine');
    // On a real origin it could reach into its proxy, and into other Apps.
    expect(await inside.evaluate(() => origin)).toBe('null');
    for (const name of ['unlock_door', 'update_contact', 'model_only'])
      expect(textOf(await ask('tools/call', { name }))).toContain('no tool named');
    expect(other.runs).toEqual([]);

    const { total } = await gateway.api('GET', '/mcp-servers');
    const api = new URL('/api', page.url()).href;
    expect([
      await fetched(`${allowedUrl}/yes`),
      await fetched(`${forbiddenUrl}/no`),
      await fetched(`${api}/keys`, { credentials: 'include' }),
    ]).toEqual([200, 'TypeError: Failed to fetch', 'TypeError: Failed to fetch']);
    await fetched(`${api}/mcp-servers/import`, {
      method: 'POST',
      mode: 'no-cors',
      credentials: 'include',
      body: 'ws://127.0.0.1:9/planted',
    });
    expect([reached, (await gateway.api('GET', '/mcp-servers')).total]).toEqual([['/yes'], total]);
    expect(
      await inside.evaluate(() =>
        Promise.resolve()
          .then(() => top.document.title)
          .catch((error) => error.name),
      ),
    ).toBe('SecurityError');
    const viaAppsHost = await gateway.request('GET', '/api/keys', undefined, {
      'x-forwarded-host': 'apps.localhost',
    });
    expect(viaAppsHost.status).toBe(hasOrigin ? 404 : 401);

    expect(await ask('ui/open-link', { url: 'javascript:alert(1)' })).toEqual({ isError: true });
    await ask('ui/open-link', { url: `${allowedUrl}/link` });
    await see(page.getByRole('dialog'), `${allowedUrl}/link`);
  });
});

describeWith('chromium')("a node's page", () => {
  let gateway, page;

  beforeAll(async () => {
    ({ gateway, page } = await dashboardWith(NO_SET_UP));
  });

  test('gets a prompt, reads a resource, and gives snippets with a key for this node', async () => {
    const everything = await startEverything();
    const node = await gateway.addNode({}, [await gateway.addService({ url: everything.url })]);
    await visit(page, `/nodes/${node.id}?tab=library`);
    await choose(page, 'Prompt', 'args-prompt');
    await page.getByLabel('city *').fill('Oslo');
    await button(page, 'Get').click();
    await see(page, /weather in Oslo/);
    await field(page, 'URI').fill('demo://resource/dynamic/text/3');
    await button(page, 'Read').click();
    await see(page, 'Resource 3');
    await expectPresentable(page, 'library');

    await openFoldedTab(page, 'Use elsewhere');
    await page.getByLabel('The key may chat').check();
    await button(page, 'Create a key').click();
    await see(page, new RegExp(`/mcp/${node.id}\\?key=sb_\\w+`));
    expect((await gateway.api('GET', '/keys')).items).toMatchObject([{ nodeId: node.id, mayChat: true }]);
  });
});

describeWith('chromium')('an App that starts again for a permission', () => {
  let gateway, page;
  const allow = () => page.getByRole('switch', { name: /Allow this App: camera/ }).click();

  beforeAll(async () => {
    ({ gateway, page } = await dashboardWith(WITH_ORIGIN));
  });

  test('starts from a new result, so that its next save keeps the earlier one', async () => {
    const { node } = await gateway.nodeWith(CONTACTS);
    const app = await run(page, node, 'edit_contact', () => page.getByLabel('id *').fill('1'));
    await app.getByLabel('name').fill('Edited Sample');
    await button(app, 'Save').click();
    await see(app, 'Saved.');
    await allow();
    await page.locator('iframe[allow*=camera]').waitFor();
    await app.getByLabel('phone').fill('555-0123');
    await button(app, 'Save').click();
    await see(app, 'Saved.');
    const { structuredContent } = await gateway.call(node, 'list_contacts');
    expect(structuredContent.contacts[0]).toMatchObject({ name: 'Edited Sample', phone: '555-0123' });
  });

  test('asks before it runs a tool again that may change something', async () => {
    let runs = 0;
    const { url } = await startModern((server) => {
      server.registerResource('order', 'ui://order', {}, () => ({
        contents: [
          { uri: 'ui://order', text: '<p>Order</p>', _meta: { ui: { permissions: { camera: {} } } } },
        ],
      }));
      server.registerTool('order', { _meta: { ui: { resourceUri: 'ui://order' } } }, () => say(`${++runs}`));
      server.registerTool('amend', {}, () => say('amended'));
    });
    const { node } = await gateway.nodeWith({ url });
    const inside = (await run(page, node, 'order')).getByText('Order');
    const called = page.waitForResponse(/apps\/.*\/call/);
    await inside.evaluate(() =>
      parent.postMessage({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'amend' } }, '*'),
    );
    await called;
    await allow();
    await see(page, 'needs a new result');
    expect(runs).toBe(1);
    await button(page, 'Run order again').click();
    await inside.waitFor();
    expect(runs).toBe(2);
  });
});
