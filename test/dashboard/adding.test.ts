import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/basics.js';
import {
  button,
  byLanName,
  expectPresentable,
  field,
  openDashboard,
  openPage,
  see,
  visit,
} from '../support/browser.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../support/gateway.js';
import { PASSWORD } from '../support/people.js';
import { startProtectedService } from '../support/oauth.js';
import { describeWith } from '../support/programs.js';
import { pathWithNpx } from '../support/real-services.js';
import { startRegistry } from '../support/registry.js';
import { ScriptedService } from '../support/scripted-service.js';

describeWith('chromium')('adding a service', () => {
  const PATH = pathWithNpx();
  let gateway, registry, page, node;
  const dialog = () => page.getByRole('dialog');
  const box = () => field(page, 'What should it be able to do?');
  const option = (name) => page.getByRole('button', { name }).first();
  const heard = (scripted, header, value) =>
    until(() => scripted.received.some(({ headers }) => headers[header] === value));

  async function visitNewNode() {
    node = await gateway.addNode();
    await visit(page, `/nodes/${node.id}`);
  }

  async function enter(text) {
    await button(page, 'Add a service').click();
    await box().fill(text);
    await dialog()
      .getByRole('button', { name: /^(Next|Search)$/ })
      .click();
  }

  beforeAll(async () => {
    registry = await startRegistry();
    gateway = await Gateway.start({ PATH, SWITCHBOARD_REGISTRY_URL: registry.url });
    ({ page } = await openDashboard(gateway, '/nodes'));
  });

  test("in Chinese on a phone, a new user reaches a speaker that calls a template's tool in at most 12 actions", async () => {
    const [fresh, endpoint] = await Promise.all([Gateway.start({ PATH }), startEndpoint()]);
    const agent = endpoint.agent('kitchen');
    const [link] = await fresh.child.printed(/\/setup#code=\w+/);
    const { page: phone, strays } = await openPage({
      locale: 'zh-CN',
      viewport: { width: 375, height: 740 },
      hasTouch: true,
    });
    const actions = {
      link: () => phone.goto(byLanName(fresh) + link),
      password: () => field(phone, '密码').fill(PASSWORD),
      set: () => button(phone, '设置密码').tap(),
      address: () => field(phone, '接入点地址').fill(agent.address),
      next: () => button(phone, '下一步').tap(),
      other: () => button(phone, '选择其他服务').tap(),
      search: () => field(phone, '想让它会做什么？').fill('记忆'),
      template: () => phone.getByRole('button', { name: /^记忆/ }).tap(),
      // These follow a change of the window's size. Unlike a tap's, a click's target is checked to the end.
      test: () => button(phone, '测试').click(),
      add: () => button(phone, '添加').click(),
      enable: () => button(phone, '启用').tap(),
    };
    for (const [name, action] of Object.entries(actions)) {
      await action();
      const shown = { other: '全球天气', template: '保存到的文件夹', test: '已勾选适合音箱的工具' }[name];
      if (!shown) continue;
      await see(phone, shown);
      await expectPresentable(phone, `newcomer-${name}`);
      await phone.setViewportSize({ width: 375, height: 740 });
    }
    expect(Object.keys(actions).length).toBeLessThanOrEqual(12);

    await until(() => agent.tools);
    expect(namesOf(agent.tools).toSorted()).toEqual([
      'add_observations',
      'confirm_call',
      'create_entities',
      'delete_entities',
      'delete_observations',
      'search_nodes',
    ]);
    await agent.call('create_entities', {
      entities: [{ name: '妈妈', entityType: '人', observations: ['喜欢绿茶'] }],
    });
    expect(textOf(await agent.call('search_nodes', { query: '妈妈' }))).toContain('喜欢绿茶');
    expect(strays).toEqual([]);
  });

  test('a paste gets a field for its placeholder, and Back keeps what was typed', async () => {
    await visitNewNode();
    const scripted = await ScriptedService.start(['echo', 'shout']);
    const text = `claude mcp add --transport http notes ${scripted.url} --header "Authorization: Bearer YOUR_TOKEN"`;
    await enter(text);
    await button(page, 'Back').click();
    expect(await box().inputValue()).toBe(text);
    await button(page, 'Next').click();
    await button(page, 'Test').click();
    await see(dialog(), 'This is required');
    await field(page, 'Authorization').fill('mine');
    await button(page, 'Test').click();
    await see(dialog(), 'has 2 tools');
    await button(page, 'Back').click();
    expect(await field(page, 'Authorization').inputValue()).toBe('mine');
    await button(page, 'Test').click();
    await field(page, 'shout').uncheck();
    await button(dialog(), 'Add').click();
    await dialog().waitFor({ state: 'detached' });
    expect(namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools)).toEqual(['echo']);
    await heard(scripted, 'authorization', 'Bearer mine');

    await visitNewNode();
    await enter(text);
    await see(dialog(), 'You already have it, as notes');
    await see(dialog(), 'loses or overwrites: the header Authorization');
    await expectPresentable(page, 'draft-twice');
    await button(page, 'Use that one').click();
    await button(dialog(), 'Add').click();
    await see(page.getByRole('main'), 'Does shout');
  });

  test('the registry is asked only when a search is sent, and its command is shown before it runs', async () => {
    await visitNewNode();
    await button(page, 'Add a service').click();
    await box().fill('weather');
    await see(dialog(), 'also asks the MCP Registry');
    expect(registry.asked).toEqual([]);
    await button(dialog(), 'Search').click();
    await see(dialog(), 'entries of the MCP Registry are left out');
    await option(/^Weather station/).scrollIntoViewIfNeeded();
    await expectPresentable(page, 'discover');
    await option(/^Weather station/).click();
    await see(dialog(), 'Unreviewed');
    await see(dialog(), 'npx -y @example/weather-station@1.4.0');

    writeFileSync(join(PATH, 'hold'), '');
    await field(page, 'STATION_KEY').fill('mine');
    await button(page, 'Test').click();
    await see(dialog(), 'it is downloaded');
    await see(dialog(), 'will be installed');
    await expectPresentable(page, 'draft-starting');
    rmSync(join(PATH, 'hold'));
    await see(dialog(), 'It answers');
  });

  test('a URL that asks for OAuth is signed in to after a cancel, bound, and signed out of', async () => {
    await visitNewNode();
    const { scripted } = await startProtectedService();
    await enter(scripted.url);
    await field(page, 'Name').fill('crm');
    await button(page, 'Test').click();
    await button(page, 'Sign in').waitFor();
    await expectPresentable(page, 'draft-sign-in');
    await button(page, 'Sign in').click();
    await page.getByRole('link', { name: 'Cancel' }).click();
    await see(page, 'was cancelled');
    await button(page, 'Sign in again').click();
    await page.locator('[name=login]').fill('mei');
    await page.locator('[name=password]').fill('any');
    await button(page, 'Sign-in').click();
    await button(page, 'Continue').click();
    await button(page, 'Add').click();
    await page.waitForURL(`**/nodes/${node.id}`);
    await button(page, 'Sign out').click();
    await button(page, 'Sign in').waitFor();
  });

  test("a placeholder is filled from the diagnosis, and a config file's variable from the services", async () => {
    await visitNewNode();
    const scripted = await ScriptedService.start();
    await gateway.bind(
      node,
      await gateway.addService({ url: scripted.url, headers: { 'X-Key': '<your key>' } }),
    );
    await see(page, 'Needs a value');
    await see(page, 'needs a value for: X-Key');
    await expectPresentable(page, 'needs-a-value');
    await button(page, 'Give the value').first().click();
    await field(page, 'X-Key').fill('first');
    await button(dialog(), 'Save').click();
    await heard(scripted, 'x-key', 'first');

    mkdirSync(join(gateway.home, '.agents'), { recursive: true });
    const mcpServers = { diary: { url: scripted.url, headers: { 'X-Key': '${DIARY_KEY}' } } };
    writeFileSync(join(gateway.home, '.agents/.mcp.json'), JSON.stringify({ mcpServers }));
    await visit(page, '/services');
    await see(page, 'DIARY_KEY is not set');
    await button(page, 'Give the value').click();
    await field(page, 'DIARY_KEY').fill('second');
    await button(dialog(), 'Save').click();
    await see(page, 'is stored encrypted');
    await heard(scripted, 'x-key', 'second');
    await expectPresentable(page, 'given-variable');
  });

  test('a variable that is typed in quotes loses them', async () => {
    await visit(page, '/services');
    await button(page, 'Add a service').click();
    await button(page, 'a program').click();
    await field(page, 'Command').fill('npx');
    await field(page, 'Environment variables, one on each line').fill('CITY="Su zhou"');
    const sent = page.waitForRequest(/test\/events/);
    await field(page, 'Name').fill('quoted');
    await button(page, 'Test').click();
    expect((await sent).postDataJSON().env).toEqual({ CITY: 'Su zhou' });
  });
});
