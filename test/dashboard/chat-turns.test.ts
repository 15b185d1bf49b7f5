import { freePort, until } from '../support/basics.js';
import {
  button,
  expectPresentable,
  field,
  holdRequests,
  muteFeed,
  openDashboard,
  see,
  visit,
} from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../support/provider.js';
import { say, ScriptedService } from '../support/scripted-service.js';

describeWith('chromium')('a turn of the playground', () => {
  let gateway, provider, shop, services, node, id, shared, page, strays;
  const log = () => page.getByRole('log');
  const card = (name) => page.getByRole('group', { name, exact: true });
  const send = async (text) => {
    await field(page, 'Message').fill(text);
    await button(page, 'Send').click();
  };
  const asked = () =>
    provider.requests
      .at(-1)
      .messages.filter(({ role }) => role === 'user')
      .map(({ content }) => content);
  const open = () => visit(page, `/chat?id=${id}`);
  /** In a tab of its own, which hears nothing of what happens elsewhere. */
  async function openMuted(prepare?) {
    ({ page, strays } = await openDashboard(gateway, `/chat?id=${id}`, {
      prepare: (early) => Promise.all([muteFeed(early), prepare?.(early)]),
    }));
  }
  /** Lets `order` end at once, and holds `wait`. */
  function holdWait() {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    shop.onCall = ({ name }) => (name === 'wait' ? released.then(() => say('waited')) : say('ordered'));
    provider.calls([
      ['wait', {}],
      ['order', {}],
    ]);
    return release;
  }

  beforeAll(async () => {
    // The port is fixed, so that the page outlasts a restart.
    const port = await freePort();
    [gateway, provider, shop] = await Promise.all([
      Gateway.start({ SWITCHBOARD_PORT: `${port}` }),
      startProvider(),
      ScriptedService.start(['order', 'wait']),
    ]);
    services = [
      await gateway.addService({ name: 'shop', url: shop.url }),
      await gateway.addService({ name: 'notes', url: (await ScriptedService.start()).url }),
    ];
    node = await gateway.addNode({}, services);
    await gateway.api('PUT', '/chat-provider', {
      baseUrl: provider.baseUrl,
      apiKey: PROVIDER_KEY,
      model: 'm',
    });
    shared = await openDashboard(gateway, '/chat');
  });

  beforeEach(async () => {
    shop.runs.length = 0;
    shop.onCall = () => say('ordered');
    provider.calls([['order', {}]]);
    ({ id } = await gateway.api('POST', '/conversations', { nodeId: node.id }));
    ({ page, strays } = shared);
  });

  afterEach(async () => {
    await page.unrouteAll();
    expect(strays).toEqual([]);
  });

  test('Retry after a message that failed to send sends that message, and places no earlier order again', async () => {
    await open();
    await send('Order tea');
    await button(page, 'Retry').waitFor();
    provider.script = () => ({ text: 'Sunny' });
    await page.route(/turns/, (route) => route.abort(), { times: 1 });
    await send('The weather?');
    await see(page, 'cannot be reached');
    await button(page, 'Retry').click();
    await see(log(), 'Sunny');
    expect([asked(), shop.runs.length, await field(page, 'Message').inputValue()]).toEqual([
      ['Order tea', 'The weather?'],
      1,
      '',
    ]);
  });

  test('Retry in a tab that has not seen the last order does nothing but show it', async () => {
    provider.script = () => ({ text: 'Hello' });
    await gateway.api('POST', `/conversations/${id}/turns`, { text: 'Hi' });
    await openMuted();
    await see(log(), 'Hello');
    provider.calls([['order', {}]]);
    await gateway.api('POST', `/conversations/${id}/turns`, { text: 'Order tea' });
    await button(page, 'Retry').click();
    await see(page, 'has gone on elsewhere');
    await see(card('order'), 'Succeeded');
    expect([shop.runs.length, provider.requests.length]).toEqual([1, 2]);
  });

  test('Retry after a 429 goes on from the stored results, and the failure outlasts a reload', async () => {
    await open();
    const { script } = provider;
    provider.script = (request) =>
      request.messages.at(-1).role === 'tool' ? { status: 429 } : script(request);
    await send('Order tea');
    await see(page, 'HTTP 429');
    await page.reload();
    await see(page, 'HTTP 429');
    provider.script = script;
    await button(page, 'Retry').click();
    await see(log().getByRole('paragraph'), /^ordered$/);
    await see(card('order'), 'Succeeded');
    expect([shop.runs.length, await page.getByText('HTTP 429').count()]).toEqual([1, 0]);
  });

  test('Stop marks only the tool that had not finished, and Retry runs neither again', async () => {
    await open();
    holdWait();
    await send('Both');
    await see(card('order'), 'Succeeded');
    await see(card('wait'), 'Running');
    await button(page, 'Stop').click();
    await see(card('wait'), 'Stopped');
    await expectPresentable(page, 'chat-stopped');
    await button(page, 'Retry').click();
    await see(log(), '| ordered');
    await see(card('order'), 'Succeeded');
    expect(shop.runs).toHaveLength(2);
  });

  test('a double click on Send sends once and stops nothing, and the turn outlasts the page', async () => {
    await open();
    const release = holdWait();
    await field(page, 'Message').fill('Both');
    await button(page, 'Send').hover();
    await page.mouse.down();
    await page.mouse.up();
    await button(page, 'Stop').waitFor();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.getByRole('link', { name: 'Settings' }).click();
    await page.goBack();
    await see(card('wait'), 'Running');
    release();
    await see(log(), 'waited | ordered');
    expect(asked()).toEqual(['Both']);
  });

  test('a crash keeps the cards, and says which tool may have run', async () => {
    await open();
    holdWait();
    await send('Both');
    await see(card('order'), 'Succeeded');
    await gateway.child.kill('SIGKILL');
    await gateway.launch();
    await see(card('wait'), 'Switchboard stopped during this call');
    expect(await card('order').textContent()).toContain('Succeeded');
  });

  test('two services that are switched off in quick succession are both off', async () => {
    await open();
    const release = await holdRequests(page, 'PATCH', /conversations/);
    for (const name of ['shop', 'notes']) await page.getByRole('switch', { name }).click();
    release();
    const off = await until(async () =>
      [(await gateway.api('GET', `/conversations/${id}`)).offServiceIds].find(({ length }) => length > 1),
    );
    expect(off.toSorted()).toEqual(services.map((service) => service.id).toSorted());
  });

  test('Retry sends the text as it now stands in the box, after what another tab has added', async () => {
    provider.script = () => ({ text: 'Hello' });
    await openMuted();
    await field(page, 'Message').waitFor();
    await gateway.api('POST', `/conversations/${id}/turns`, { text: 'Hi' });
    await send('Ten teas');
    await see(log(), 'Hello');
    await field(page, 'Message').fill('One tea');
    provider.script = () => ({ text: 'Coming' });
    await button(page, 'Retry').click();
    await see(log(), 'Coming');
    expect(asked()).toEqual(['Hi', 'One tea']);
  });

  test('a text that arrived although its reply was lost leaves the box', async () => {
    await open();
    await page.route(/turns/, async (route) => {
      await gateway.api('POST', `/conversations/${id}/turns`, route.request().postDataJSON());
      await route.abort();
    });
    await send('Order tea');
    await until(async () => (await field(page, 'Message').inputValue()) === '');
    expect(await page.getByText('cannot be reached').count()).toBe(0);
  });

  test('nothing is sent with other tools than those on the screen', async () => {
    await openMuted();
    const release = await holdRequests(page, 'PATCH', /conversations/);
    await page.getByRole('switch', { name: 'shop' }).click();
    await field(page, 'Message').fill('Order tea');
    await page.keyboard.press('Enter');
    release();
    await button(page, 'Send').click({ trial: true });
    await gateway.api('PATCH', `/conversations/${id}`, { offServiceIds: [] });
    await button(page, 'Send').click();
    await page.getByRole('alert').filter({ hasText: 'elsewhere' }).waitFor();
    expect((await gateway.api('GET', `/conversations/${id}`)).messages).toEqual([]);
  });

  test('a failure goes once another tab has had its answer, and a restart is not called a stop', async () => {
    await open();
    provider.script = () => ({ status: 429 });
    await send('One');
    await button(page, 'Retry').waitFor();
    await see(page, 'HTTP 429');
    provider.script = () => ({ text: 'Fine' });
    await gateway.api('POST', `/conversations/${id}/turns`, {});
    await page.getByText('HTTP 429').waitFor({ state: 'detached' });

    provider.script = () => ({ text: 'Once upon a time', pause: new Promise(() => {}) });
    await send('A story');
    await see(log(), 'Once upon');
    await gateway.child.kill('SIGTERM');
    await gateway.launch();
    await see(log(), 'This answer broke off');
  });

  test('an answer stays on the page from its first word to the end of the turn', async () => {
    let resume;
    provider.script = () => ({ text: 'Hello', pause: new Promise((resolve) => (resume = resolve)) });
    // As on a busy machine, where timers lose every race against rendering.
    await openMuted((early) =>
      early.addInitScript(
        '{ const { setTimeout: later } = window; window.setTimeout = (run, ms) => later(run, ms || 100); }',
      ),
    );
    const removed = await log().evaluateHandle((element) => {
      const texts = [];
      new MutationObserver((changes) =>
        texts.push(
          ...changes.flatMap(({ removedNodes }) => [...removedNodes].map((each) => each.textContent)),
        ),
      ).observe(element, { childList: true, subtree: true });
      return texts;
    });
    const reread = page.waitForResponse((response) => response.url().endsWith(id));
    await send('One');
    await Promise.all([reread, see(log(), 'Hel')]);
    resume();
    await button(page, 'Retry').waitFor();
    await see(log(), 'Hello');
    expect((await removed.jsonValue()).filter((text) => text.includes('想一想'))).toEqual([]);
  });

  test('reasoning, an empty answer, a cut one and an unsaved prompt all show', async () => {
    await open();
    provider.script = () => ({ text: '' });
    await send('One');
    await see(log(), 'The model gave an empty answer');
    await log().getByText('Reasoning').click();
    await see(log(), '想一想');
    provider.script = () => ({ text: 'Once upon', finish: 'length' });
    await send('Two');
    await see(log(), 'cut at the token limit');
    await field(page, 'System prompt').fill('Be brief');
    await see(page, 'Not saved');
    await expectPresentable(page, 'chat-cut');
  });

  test('every conversation is listed', async () => {
    await Promise.all(
      Array.from({ length: 110 }, (_, n) => gateway.api('POST', '/conversations', { title: `Talk ${n}` })),
    );
    await visit(page, '/chat');
    await field(page, 'Conversation').click();
    await page.getByRole('option').first().waitFor();
    expect(await page.getByRole('option', { name: /^Talk/ }).count()).toBe(110);
  });
});
