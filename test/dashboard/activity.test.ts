import { until } from '../support/basics.js';
import { button, choose, expectPresentable, field, openDashboard, see } from '../support/browser.js';
import { Gateway, startEndpoint } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { say, ScriptedService, tool } from '../support/scripted-service.js';
import { startWebhook } from '../support/webhook.js';

describeWith('chromium')('what happened', () => {
  let gateway, scripted, agent, page, strays;
  const go = (name) => page.getByRole('navigation').getByRole('link', { name }).click();
  const failToDim = () => {
    scripted.onCall = () => ({ ...say('<i>No</i> such room'), isError: true });
    return agent.call('dim', { room: 'attic' });
  };

  // These screens show the calls and the figures of the whole gateway, and nothing clears those.
  beforeEach(async () => {
    [gateway, scripted] = await Promise.all([
      Gateway.start(),
      ScriptedService.start([tool('dim', { room: { type: 'string' } }), 'time']),
    ]);
    ({ agent } = await gateway.connect(
      await startEndpoint(),
      [await gateway.addService({ name: 'home', url: scripted.url })],
      { name: 'Hall' },
    ));
    ({ page, strays } = await openDashboard(gateway, '/activity'));
  });

  afterEach(async () => {
    await page.close();
    await gateway.child.kill();
    expect(strays).toEqual([]);
  });

  test('a failing call appears live with its cause, can be opened and tried again, and a pause holds the list', async () => {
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
    await expectPresentable(page, 'activity');
    await choose(page, 'Outcome', 'Tool error');
    await page.getByText('time', { exact: true }).waitFor({ state: 'detached' });

    await page.getByRole('button', { name: /dim/ }).click();
    await see(page, 'The tool failed: <i>No</i>');
    await expectPresentable(page, 'call');
    await page.getByRole('link', { name: 'Try again in the tester' }).click();
    expect(await field(page, 'room').inputValue()).toBe('attic');
  });

  test("a dropped socket appears in the heartbeat bar, and in the node's history", async () => {
    await failToDim();
    await go('Nodes');
    await page.locator('.node-row [data-beat=up]').waitFor();
    agent.drop(4004, 'Busy');
    await page.locator('.node-row [data-beat=mixed]').waitFor();
    await page.getByRole('link', { name: 'Hall' }).click();
    await page.getByRole('tab', { name: 'Activity' }).click();
    await see(page, 'Tool error');
    await page.getByRole('tab', { name: 'Connections' }).click();
    await see(page, 'code 4004 (Busy)');
  });

  test('the overview shows what needs attention, the charts and the failing tools', async () => {
    await failToDim();
    scripted.onCall = () => say('Noon');
    await agent.call('time');
    await until(async () => (await gateway.api('GET', '/calls')).total === 2);
    await go('Overview');
    await see(page, 'Nothing needs attention');
    await scripted.stop();
    await agent.call('time');
    for (const text of ['refused the connection', 'Latency, in ms', '1 / 1']) await see(page, text);
    await expectPresentable(page, 'overview');
  });

  test('the alert form sends a test, and is saved', async () => {
    const hook = await startWebhook();
    await go('Settings');
    await field(page, 'Webhook URL').fill(hook.url);
    await choose(page, 'Format', 'Feishu');
    await button(page, 'Send a test').click();
    await see(page, 'The test message was accepted');
    expect(hook.received[0].body.content.text).toContain('test');
    await field(page, 'Webhook URL').press('Enter');
    await button(page, 'Turn off').waitFor();
  });
});
