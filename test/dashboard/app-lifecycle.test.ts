import { z } from 'zod';
import { eventually, until } from '../support/basics.js';
import { Gateway } from '../support/gateway.js';
import { button, field, openDashboard, see } from '../support/browser.js';
import { describeWith } from '../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../support/provider.js';
import { startModern } from '../support/real-services.js';
import { say } from '../support/scripted-service.js';

/** It shows what it is told, reads two resources, and saves through a tool when it is torn down. */
const APP = `<body><script>
  const send = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
  let teardownId;
  onmessage = ({ data }) => {
    document.body.append(JSON.stringify(data));
    if (data.id === 'hello') {
      send({ method: 'ui/notifications/initialized' });
      send({ id: 'list', method: 'resources/list', params: {} });
      for (const id of ['mine', 'theirs']) send({ id, method: 'resources/read', params: { uri: 'notes://' + id } });
    }
    if (data.method === 'ui/resource-teardown') {
      teardownId = data.id;
      send({ id: 'save', method: 'tools/call', params: { name: 'save' } });
    }
    if (data.id === 'save') send({ id: teardownId, result: {} });
  };
  send({ id: 'hello', method: 'ui/initialize', params: { protocolVersion: '2026-01-26', appInfo: { name: 'a', version: '1' }, appCapabilities: {} } });
</script>`;

describeWith('chromium')('an App', () => {
  test("reads only its own service's resources, hears of a stop, and can save before it is removed", async () => {
    const [gateway, provider] = await Promise.all([Gateway.start(), startProvider()]);
    const runs = [];
    const addText = (server, uri, text) =>
      server.registerResource(uri, uri, {}, () => ({ contents: [{ uri, text }] }));
    const own = await startModern((server) => {
      addText(server, 'ui://app', APP);
      addText(server, 'notes://mine', 'My note');
      const wait = { inputSchema: z.object({}), _meta: { ui: { resourceUri: 'ui://app' } } };
      server.registerTool('wait', wait, () => new Promise(() => runs.push('wait')));
      server.registerTool('save', {}, () => (runs.push('save'), say('Saved')));
    });
    const other = await startModern((server) => addText(server, 'notes://theirs', 'Their note'));
    await gateway.addNode({}, [
      await gateway.addService({ url: own.url }),
      await gateway.addService({ url: other.url }),
    ]);
    await gateway.api('PUT', '/chat-provider', {
      baseUrl: provider.baseUrl,
      apiKey: PROVIDER_KEY,
      model: 'm',
    });
    provider.calls([['wait', {}]]);

    const { page, strays } = await openDashboard(gateway, '/chat');
    await button(page, 'New conversation').click();
    await field(page, 'Message').fill('Wait');
    await button(page, 'Send').click();
    const app = page.frameLocator('iframe').frameLocator('iframe');
    for (const text of ['My note', /"resources":.*notes:\/\/mine/, /"id":"theirs","error"/])
      await see(app, text);
    expect(await app.locator('body').innerText()).not.toMatch(/Their note|tool-cancelled/);

    await until(() => runs.length);
    await button(page, 'Stop').click();
    await see(app, 'ui/notifications/tool-cancelled');
    await page.getByRole('link', { name: 'Services', exact: true }).click();
    await eventually(async () =>
      expect([runs, await page.locator('iframe').count()]).toEqual([['wait', 'save'], 0]),
    );
    expect(strays).toEqual([]);
  });
});
