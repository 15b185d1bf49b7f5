import { until } from '../support/basics.js';
import { Gateway } from '../support/gateway.js';
import { button, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { describeWith } from '../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../support/provider.js';
import { ScriptedService } from '../support/scripted-service.js';

describeWith('chromium')('a stored secret', () => {
  let gateway, page;
  const stored = (name) => page.getByRole('group', { name, exact: true });
  const save = async () => {
    await button(page, 'Save & Sync').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };
  const edit = async (name) => {
    await visit(page, '/services');
    await button(page, `Edit ${name}`).click();
  };

  beforeAll(async () => {
    gateway = await Gateway.start();
    ({ page } = await openDashboard(gateway, '/services'));
  });

  test('is replaced whole, and a value that is marked as plain is shown', async () => {
    const scripted = await ScriptedService.start();
    const headers = { 'X-Region': 'eu', 'X-Api-Key': 'header-secret' };
    await gateway.addService({
      name: 'maps',
      url: scripted.url,
      headers,
      auth: { type: 'bearer', token: 'old' },
    });
    await edit('maps');
    await see(stored('Key'), 'Stored');
    expect(
      await page
        .locator('input, textarea')
        .evaluateAll((all) => all.some(({ value }) => value.includes('***'))),
    ).toBe(false);
    await button(stored('Key'), 'Replace').click();
    await page.keyboard.type('newkey');
    for (const name of Object.keys(headers)) await field(page, `${name} is not a secret`).check();
    await save();
    await until(() => scripted.received.at(-1).headers.authorization === 'Bearer newkey');
    expect(scripted.received.at(-1).headers).toMatchObject({
      'x-region': 'eu',
      'x-api-key': 'header-secret',
    });

    await edit('maps');
    expect(await field(page, 'X-Region').inputValue()).toBe('eu');
    await see(stored('X-Api-Key'), 'so it stays hidden');
    await expectPresentable(page, 'stored-secrets');
  });

  test('of a service is asked for again when its host changes', async () => {
    const [first, second] = await Promise.all([ScriptedService.start(), ScriptedService.start()]);
    await gateway.addService({
      name: 'crm',
      url: first.url,
      headers: { 'X-Key': 'one' },
      auth: { type: 'bearer', token: 'two' },
    });
    await edit('crm');
    await field(page, 'URL').fill(second.url);
    await button(page, 'Test').click();
    await see(page, 'This is required');
    await field(page, 'X-Key').fill('three');
    await button(page, 'Save & Sync').click();
    await until(async () => (await field(page, 'Key').getAttribute('aria-invalid')) === 'true');
    expect(second.received).toEqual([]);
    await field(page, 'Key').fill('four');
    await save();
    await until(() => second.received.length);
    expect(second.received[0].headers).toMatchObject({ 'x-key': 'three', authorization: 'Bearer four' });
  });

  test.each(['Test', 'Save & Sync'])(
    'goes to no host that a dialog did not show with it, on %s',
    async (action) => {
      const [first, second] = await Promise.all([ScriptedService.start(), ScriptedService.start()]);
      const name = `moved ${action.length}`;
      const { id } = await gateway.addService({
        name,
        url: first.url,
        auth: { type: 'bearer', token: 'first' },
      });
      await edit(name);
      if (action === 'Test') await field(page, 'Description').fill('Typed');
      else {
        await button(stored('Key'), 'Replace').click();
        await page.keyboard.type('first-again');
      }
      await gateway.api('PATCH', `/mcp-services/${id}`, {
        url: second.url,
        auth: { type: 'bearer', token: 'second' },
      });
      await button(page, action).click();
      await until(async () => (await field(page, 'URL').inputValue()) === second.url);
      const keysAt = ({ received }) => received.map(({ headers }) => headers.authorization);
      expect(keysAt(first)).not.toContain('Bearer second');
      expect(keysAt(second)).not.toContain('Bearer first-again');
    },
  );

  test('of the provider does not go to a newly typed address', async () => {
    const [first, second] = await Promise.all([startProvider(), startProvider()]);
    await gateway.api('PUT', '/chat-provider', { baseUrl: first.baseUrl, apiKey: PROVIDER_KEY, model: 'm' });
    await visit(page, '/settings');
    await field(page, 'Base URL').fill(second.baseUrl);
    await see(page, 'The address has changed');
    await button(page, 'Test').click();
    await see(page, 'answered HTTP 401');
    await field(page, 'Base URL').fill(first.baseUrl);
    await see(stored('API key'), 'Stored');
    await button(page, 'Test').click();
    await see(page, 'The model answered');
    expect([first.requests.length, second.requests.length]).toEqual([1, 0]);
  });
});
