import { until } from '../support/basics.js';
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
import { Gateway, startEndpoint } from '../support/gateway.js';
import { TELLS_OF_LONG_CALLS, untilStored } from '../support/long-calls.js';
import { describeWith } from '../support/programs.js';
import { startProviderFor } from '../support/provider.js';
import { say, ScriptedService, tool } from '../support/scripted-service.js';
import { startWebhook } from '../support/webhook.js';

let gateway, scripted, agent, node, page, strays;
const go = (name) => page.getByRole('navigation').getByRole('link', { name }).click();
const failToDim = () => {
  scripted.onCall = () => ({ ...say('<i>No</i> such room'), isError: true });
  return agent.call('dim', { room: 'attic' });
};

async function connectHall() {
  scripted = await ScriptedService.start([tool('dim', { room: { type: 'string' } }), 'time']);
  const service = await gateway.addService({ url: scripted.url });
  ({ agent, node } = await gateway.connect(await startEndpoint(), [service], { name: 'Hall' }));
}

describeWith('chromium')('what happened on a new gateway', () => {
  // These tests look at the calls and the figures of the whole gateway, and nothing clears those.
  beforeEach(async () => {
    gateway = await Gateway.start(TELLS_OF_LONG_CALLS);
    await connectHall();
  });

  afterEach(() => expect(strays).toEqual([]));

  test('a call that a crash cut off shows as interrupted, in both languages', async () => {
    scripted.hold();
    agent.call('dim', { room: 'attic' }).catch(() => {});
    await untilStored(gateway);
    await gateway.child.kill();
    await gateway.launch();
    ({ page, strays } = await openDashboard(gateway, '/activity'));
    await see(page, 'Interrupted, may have run');
    await expectPresentable(page, 'activity-interrupted');
    await page.getByRole('button', { name: /dim/ }).click();
    await see(page, 'attic');
    await expectPresentable(page, 'activity-interrupted-details');
    const chinese = await openDashboard(gateway, '/activity', { locale: 'zh-CN' });
    await see(chinese.page, '已中断，可能已执行');
  });

  test('a failing call appears live with its cause, can be opened and tried again, and a pause holds the list', async () => {
    ({ page, strays } = await openDashboard(gateway, '/activity'));
    await see(page, 'No call has arrived');
    await failToDim();
    await see(page, '<i>No</i> such room');

    await button(page, 'Pause').click();
    await button(page, 'Resume').waitFor();
    scripted.onCall = () => say('Noon');
    await agent.call('time');
    await until(async () => (await gateway.api('GET', '/calls')).total === 2);
    await page.reload();
    await see(page, 'Tool error');
    expect(await page.getByText('time', { exact: true }).count()).toBe(0);
    await button(page, 'Resume').click();
    await see(page, 'Succeeded');
    await choose(page, 'Outcome', 'Tool error');
    await page.getByText('time', { exact: true }).waitFor({ state: 'detached' });

    await page.getByRole('button', { name: /dim/ }).click();
    await see(page, 'The tool failed: <i>No</i>');
    await page.getByRole('link', { name: 'Try again in the tester' }).click();
    expect(await field(page, 'room').inputValue()).toBe('attic');
  });

  test('the overview shows what needs attention, the charts and the failing tools', async () => {
    await failToDim();
    scripted.onCall = () => say('Noon');
    await agent.call('time');
    await until(async () => (await gateway.api('GET', '/calls')).total === 2);
    ({ page, strays } = await openDashboard(gateway, '/'));
    await see(page, 'Nothing needs attention');
    await scripted.stop();
    await agent.call('time');
    for (const text of ['refused the connection', 'Latency, in ms', '1 / 1']) await see(page, text);
  });
});

describeWith('chromium')('what happened', () => {
  beforeAll(async () => {
    gateway = await Gateway.start();
    ({ page, strays } = await openDashboard(gateway, '/nodes'));
  });

  beforeEach(connectHall);

  afterEach(async () => {
    await page.unrouteAll();
    for (const { id } of (await gateway.api('GET', '/channels')).items)
      await gateway.api('DELETE', `/channels/${id}`);
    await gateway.api('DELETE', '/chat-provider');
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', filter: {} });
    expect(strays).toEqual([]);
  });

  test('a running call shows, and the list is filtered by node, by time and by what was said', async () => {
    const succeeded = () => see(page.getByRole('listitem').filter({ hasText: 'dim' }), 'Succeeded');
    await agent.call('time');
    scripted.onCall = () => ({ ...say('No clock'), isError: true });
    await agent.call('time');
    scripted.onCall = () => say('Dimmed');
    await visit(page, '/activity');
    await see(page, 'No clock');
    const release = scripted.hold();
    const reply = agent.call('dim', { room: 'attic' });
    await see(page.getByRole('listitem'), 'Running…');
    await expectPresentable(page, 'activity');
    release();
    await reply;
    await succeeded();
    expect(await page.getByText('Running…').count()).toBe(0);

    await gateway.addNode({ name: 'Porch' });
    for (const filter of [
      () => choose(page, 'Node', 'Porch'),
      () => field(page, 'To').fill('2020-01-01T08:00'),
      () => field(page, 'From').fill('2999-01-01T08:00'),
      () => field(page, 'Search').fill('cellar'),
    ]) {
      await go('Activity');
      await field(page, 'Search').fill('attic');
      await field(page, 'From').fill('2020-01-01T08:00');
      await succeeded();
      await filter();
      await see(page, 'No call matches');
    }
  });

  test('the tester opens the tool that was called or none, and gets no masked or clipped argument', async () => {
    const provider = await startProviderFor(gateway);
    const shop = await ScriptedService.start([
      'unlock_door',
      tool('3d.print', { part: { type: 'string' }, login: { type: 'object' } }),
    ]);
    const node = await gateway.addNode({}, [await gateway.addService({ url: shop.url })]);
    const [ownName, chatName] = await Promise.all(
      ['mcp', 'openai'].map(
        async (format) =>
          (await gateway.api('GET', `/mcp-servers/${node.id}/tools?format=${format}`)).origins[1].name,
      ),
    );
    expect(chatName).not.toBe(ownName);
    provider.calls([
      [chatName, { part: 'hook', login: { password: 'hunter2' } }],
      ['make_tea', {}],
    ]);
    const { id } = await gateway.api('POST', '/conversations', { nodeId: node.id });
    await gateway.api('POST', `/conversations/${id}/turns`, { text: 'Print' });
    await gateway.call(node, ownName, { part: 'x'.repeat(5000) });
    const tryAgain = async (name) => {
      await visit(page, '/activity');
      await page.getByRole('button', { name }).click();
      await page.getByRole('link', { name: 'Try again in the tester' }).click();
      await see(page, 'The log does not hold all arguments');
      await button(page, 'Run').click();
      await see(page, 'Succeeded');
      return shop.runs.at(-1);
    };

    expect(await tryAgain(/print.*Tester or API/)).toMatchObject({ name: '3d.print' });
    expect((await tryAgain(/print.*Chat/)).arguments).toEqual({ part: 'hook' });
    expect(shop.runs.at(-2).arguments).toEqual({});
    await go('Activity');
    await page.getByRole('button', { name: /Refused.*make_tea/ }).click();
    await see(page, 'It cannot be tried again');
    await visit(page, `/nodes/${node.id}?tab=try&tool=make_tea`);
    await see(page, 'does not offer make_tea');
    expect(await button(page, 'Run').count()).toBe(0);
  });

  test('the tester drops its old result when the next run fails', async () => {
    await visit(page, `/nodes/${node.id}`);
    await button(page, 'Try time').click();
    await button(page, 'Run').click();
    await see(page, 'time ran with');
    await page.route(/\/call\?/, (route) => route.abort());
    await button(page, 'Run').click();
    await see(page, 'cannot be reached');
    expect(await page.getByText('time ran with').count()).toBe(0);
  });

  test("uptime follows the feed's heartbeat, and times follow the gateway's clock", async () => {
    let feed;
    const { page, strays } = await openDashboard(gateway, '/nodes', {
      async prepare(early) {
        await early.routeWebSocket(/events/, (socket) => (feed = socket));
        await early.clock.setSystemTime(Date.now() + 3 * 3_600_000);
      },
    });
    await see(page, 'Last connected: just now');
    await see(page, '100%');
    await page.route(/heartbeats/, async (route) => {
      const { items } = await gateway.api('GET', `/heartbeats${new URL(route.request().url()).search}`);
      await route.fulfill({ json: { items: items.map((each) => ({ ...each, uptime24h: 0.11 })) } });
    });
    (await until(() => feed)).send('{"event":"heartbeat"}');
    await page.getByRole('img', { name: 'Connected for 11%' }).waitFor();
    expect([await page.getByText('3 hr').count(), strays]).toEqual([0, []]);
  });

  test('a hidden tab reads nothing at a heartbeat, and catches up when it is shown', async () => {
    let feed;
    const { page } = await openDashboard(gateway, '/nodes', {
      prepare: (early) => early.routeWebSocket(/events/, (socket) => (feed = socket)),
    });
    await see(page, '100%');
    await page.waitForLoadState('networkidle');
    const paths = [];
    page.on('request', (request) => paths.push(new URL(request.url()).pathname));
    const setHidden = (value) =>
      page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${value}, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'))`);

    await setHidden(true);
    for (const event of ['heartbeat', 'nodes']) feed.send(JSON.stringify({ event }));
    await until(() => paths.includes('/api/mcp-servers'));
    expect(paths).not.toContain('/api/heartbeats');
    await setHidden(false);
    await until(() => paths.includes('/api/heartbeats'));
  });

  test('an alert that could not be delivered needs attention', async () => {
    const hook = Object.assign(await startWebhook(), { status: 500 });
    await gateway.api('POST', '/channels', {
      name: 'Phone',
      kind: 'json',
      url: hook.url,
      alertAfterSeconds: 1,
    });
    await gateway.addNode({ address: 'ws://127.0.0.1:9/?token=a' });
    await visit(page, '/');
    await see(page, 'Sending to it has failed since');
    await page.getByRole('link', { name: 'Phone' }).click();
    await see(page.getByRole('alert'), 'Sending to it has failed since');
    expect(hook.received).not.toEqual([]);
  });

  test("a dropped socket appears in the heartbeat bar, and in the node's history", async () => {
    await failToDim();
    await visit(page, '/nodes');
    await page.locator('.node-row [data-beat=up]').waitFor();
    agent.drop(4004, 'Busy');
    await page.locator('.node-row [data-beat=mixed]').waitFor();
    await page.getByRole('link', { name: 'Hall' }).click();
    await page.getByRole('tab', { name: 'Activity' }).click();
    await see(page, 'Tool error');
    await openFoldedTab(page, 'Connections');
    await see(page, 'code 4004 (Busy)');
  });
});
