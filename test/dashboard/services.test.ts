import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, until } from '../support/basics.js';
import { button, choose, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { Gateway, textOf } from '../support/gateway.js';
import { startProtectedService } from '../support/oauth.js';
import { describeWith } from '../support/programs.js';
import { scriptOf } from '../support/real-services.js';
import { ScriptedService } from '../support/scripted-service.js';

describeWith('chromium')('the services', () => {
  let gateway, file, page;
  const row = (name) => page.getByRole('group', { name, exact: true });
  const dialog = () => page.getByRole('dialog');
  const add = async (kind) => {
    await button(page, 'Add a service').click();
    await button(dialog(), kind).click();
  };

  beforeAll(async () => {
    // The port is fixed, so that the page outlasts a restart.
    gateway = await Gateway.start({ SWITCHBOARD_PORT: `${await freePort()}` });
    file = join(gateway.home, '.agents/.mcp.json');
    ({ page } = await openDashboard(gateway, '/services'));
  });

  beforeEach(async () => {
    const isBroken = async () => (await gateway.api('GET', '/config-file')).error;
    if (await isBroken()) writeFileSync(file, '{"mcpServers": {}}');
    await until(async () => !(await isBroken()));
    await visit(page, '/services');
  });

  test('a program is tested, saved to the file, and opened to show what it offers', async () => {
    await add('a program');
    await field(page, 'Name').fill('everything');
    await field(page, 'Command').fill('no-such-program');
    await button(page, 'Test').click();
    await see(dialog(), 'could not be started');
    await field(page, 'Command').fill(process.execPath);
    await field(page, 'Arguments, one on each line').fill(`${scriptOf('everything')}\nstdio`);
    await field(page, 'The config file').check();
    await button(page, 'Test').click();
    await see(dialog(), 'It works');
    await expectPresentable(page, 'service-form');
    await button(page, 'Save & Sync').click();
    await see(page, /Synced \d+ tools/);
    expect(readFileSync(file, 'utf8')).toContain('"stdio"');

    await button(page, 'everything').click();
    for (const text of ['Returns the sum', 'args-prompt', 'city *', 'demo://resource'])
      await see(row('everything'), text);
    await button(page, 'everything').click();
    expect(
      await row('context7')
        .getByRole('button', { name: /Edit|Delete/ })
        .count(),
    ).toBe(0);
  });

  test('a pasted snippet is previewed and added, and Sync gives the cause when it fails', async () => {
    const scripted = await ScriptedService.start();
    await button(page, 'Import').click();
    await field(page, 'A config, or a part of one').fill(`“天气”： { “url”： “${scripted.url}” },`);
    await button(page, 'Preview').click();
    await button(page, 'Import 1').click();
    await see(row('天气'), 'Working');
    await scripted.stop();
    await button(row('天气'), 'Sync').click();
    await see(row('天气'), 'refused the connection');
  });

  test('a broken file shows its line, also in the dialog that the toolbar opens', async () => {
    await gateway.addService({ name: 'notes', url: (await ScriptedService.start()).url, source: 'file' });
    await button(page, 'Edit notes').waitFor();
    writeFileSync(file, '{\n"mcpServers": {\n');
    await see(page, 'not valid JSON at line');
    await expectPresentable(page, 'services');
    await page.getByRole('link', { name: 'Settings' }).click();
    await button(page, 'Open the services').click();
    await see(dialog(), '(read-only)');
    await see(dialog(), 'notes');
    expect(await button(dialog(), 'Edit notes').count()).toBe(0);
  });

  test('OAuth is finished in the browser, refreshed once for many calls, and asks again when the grant dies', async () => {
    const { scripted, grants, accepted, revokeGrant } = await startProtectedService();
    const consent = async () => {
      await button(page, 'Continue').click();
      await see(row('crm'), 'Working');
    };
    await add('a URL');
    await field(page, 'Name').fill('crm');
    await field(page, 'URL').fill(scripted.url);
    await choose(page, 'Sign-in', 'OAuth, in the browser');
    await button(page, 'Save & Sync').click();
    await page.locator('[name=login]').fill('mei');
    await page.locator('[name=password]').fill('any');
    await button(page, 'Sign-in').click();
    await consent();

    const [service] = (await gateway.api('GET', '/mcp-services?q=crm')).items;
    const node = await gateway.addNode({}, [service]);
    const hear = async () => textOf(await gateway.call(node, 'echo'));
    for (let round = 0; round < 2; round++) {
      accepted.clear();
      expect(await Promise.all([hear(), hear(), hear()])).toEqual(Array(3).fill('echo ran with {}'));
    }
    expect(grants).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);

    await revokeGrant();
    expect(await hear()).toContain('sign in again');
    await see(row('crm'), 'sign in again');
    await gateway.api('POST', `/mcp-services/${service.id}/sign-in`);
    const forged = await gateway.request('POST', '/api/mcp-services/signed-in', {
      state: `${service.id}.guess`,
      code: 'theirs',
    });
    expect(forged.body.code).toBe('sign_in_unexpected');
    await button(row('crm'), 'Sign in').click();
    await consent();

    await gateway.restart();
    expect(await hear()).toBe('echo ran with {}');
  });
});
