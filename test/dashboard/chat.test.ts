import { eventually, until } from '../support/basics.js';
import { Gateway } from '../support/gateway.js';
import { button, choose, expectPresentable, field, openDashboard, see, visit } from '../support/browser.js';
import { describeWith } from '../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../support/provider.js';
import { CONTACTS, startEverything } from '../support/real-services.js';

describeWith('chromium')('the playground', () => {
  let gateway, provider, node, page, strays;
  const offered = () => provider.requests.at(-1).tools.map((tool) => tool.function.name);
  const say = async (text) => {
    await field(page, 'Message').fill(text);
    await button(page, 'Send').click();
  };
  const setProvider = () =>
    gateway.api('PUT', '/chat-provider', { baseUrl: provider.baseUrl, apiKey: PROVIDER_KEY, model: 'm' });
  const startNew = async () => {
    await visit(page, '/chat');
    await button(page, 'New conversation').click();
    await see(page, 'Ask what you would ask the speaker');
  };
  const flip = async (name) => {
    const control = page.getByRole('switch', { name });
    const was = await control.isChecked();
    await control.click();
    await until(async () => (await control.isChecked()) !== was);
  };

  beforeAll(async () => {
    let everything;
    [gateway, provider, everything] = await Promise.all([
      Gateway.start(),
      startProvider(),
      startEverything(),
    ]);
    node = await gateway.addNode({ name: 'Hall' }, [
      await gateway.addService({ name: 'everything', url: everything.url }),
      await gateway.addService({ name: 'contacts', ...CONTACTS }),
    ]);
    ({ page, strays } = await openDashboard(gateway, '/chat'));
  });

  afterEach(async () => {
    provider.script = () => ({ text: 'OK' });
    provider.hangUps = 0;
    await gateway.api('DELETE', '/chat-provider');
    expect(strays).toEqual([]);
  });

  test('with no provider it leads to the settings, where one is tested and saved', async () => {
    await visit(page, '/chat');
    await page.getByRole('link', { name: 'Set a provider' }).click();
    await button(page, 'Ollama').click();
    expect(await field(page, 'Base URL').inputValue()).toContain('11434');
    await field(page, 'Base URL').fill(provider.baseUrl);
    await button(page, 'Test').click();
    await see(page, 'answered HTTP 401');
    await field(page, 'API key').fill(PROVIDER_KEY);
    await button(page, 'Test').click();
    await see(page, 'The model answered');
    await field(page, 'API key').press('Enter');
    await see(page, 'Saved.');
    await page.getByRole('link', { name: 'Chat', exact: true }).click();
    await button(page, 'New conversation').click();
    await say('Hello');
    await see(page.getByRole('log'), 'OK');
  });

  test('a conversation has its own tools and settings, shows a call as a card, and keeps markup as text', async () => {
    await setProvider();
    await startNew();
    await flip('contacts');
    await field(page, 'System prompt').fill('Be brief');
    await field(page, 'Temperature').fill('0.2');
    await button(page, 'Save').click();
    await eventually(async () =>
      expect(
        (await gateway.api('GET', `/conversations/${new URL(page.url()).searchParams.get('id')}`))
          .temperature,
      ).toBe(0.2),
    );
    provider.calls([['get-sum', { a: 2, b: 40 }]], {
      text: '**Adding** <img src=x onerror=alert(1)> ![x](https://example.test/x.png)',
    });
    await say('Add them');
    await see(page.getByRole('group', { name: 'get-sum' }), /is 42/);
    await button(page, 'Retry').waitFor();
    await see(page.locator('strong'), 'Adding');
    expect(await page.getByRole('log').locator('img').count()).toBe(0);
    expect(offered()).not.toContain('edit_contact');
    expect(provider.requests.at(-1)).toMatchObject({
      temperature: 0.2,
      messages: [{ role: 'system', content: 'Be brief' }, {}, {}, {}],
    });
  });

  test('another has other tools, and shows an App that follows the input as it is written', async () => {
    await setProvider();
    await startNew();
    await flip('contacts');
    await startNew();
    await flip('everything');
    let resume;
    provider.calls([['edit_contact', '{"id": 2     }']], {
      pause: new Promise((resolve) => (resume = resolve)),
    });
    await say('Edit B');
    const app = page.frameLocator('iframe').frameLocator('iframe');
    await see(app, 'Preparing {"id":2}');
    resume();
    await app.getByLabel('phone').fill('555-0199');
    await button(app, 'Save').click();
    await see(app, 'Saved.');
    expect(offered()).not.toContain('get-sum');
    await expectPresentable(page, 'chat');

    provider.script = () => ({ text: 'Noted' });
    await say('Done');
    await see(page, 'Noted');
    expect(provider.requests.at(-1).messages.at(-2).content).toContain('555-0199');
  });

  test('stop keeps what was said, retry asks again as the speaker hears it, and a prompt can be inserted', async () => {
    await setProvider();
    const { id } = await gateway.api('POST', '/conversations', { nodeId: node.id });
    provider.calls([['get-sum', { a: 2, b: 40 }]]);
    await gateway.api('POST', `/conversations/${id}/turns`, { text: 'Sum them' });
    await startNew();
    await choose(page, 'Conversation', 'Sum them');
    await see(page, /is 42/);
    await button(page, 'Insert a prompt').click();
    await button(page, 'Insert').click();
    await eventually(async () =>
      expect(await field(page, 'Message').inputValue()).toContain('simple prompt'),
    );

    provider.script = () => ({ text: 'Once upon a time', pause: new Promise(() => {}) });
    await button(page, 'Send').click();
    await see(page, 'Once upon a tim');
    await button(page, 'Stop').click();
    await until(() => provider.hangUps);
    await until(async () => !(await gateway.api('GET', `/conversations/${id}`)).isRunning);
    await page.reload();
    await see(page, 'Once upon a tim');

    await flip('As the speaker hears it');
    provider.script = () => ({ text: 'The end' });
    await button(page, 'Retry').click();
    await see(page, 'The end');
    expect([await page.getByText('Once upon').count(), offered().at(-1)]).toEqual([0, 'continue_call']);
  });
});
