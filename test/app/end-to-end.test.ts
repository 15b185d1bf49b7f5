import { until } from '../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../support/gateway.js';
import { onBothDatabases } from '../support/postgres.js';
import { startEverything } from '../support/real-services.js';
import { ScriptedService } from '../support/scripted-service.js';

let everything;

beforeAll(async () => {
  everything = await startEverything();
});

onBothDatabases('a node with two services', (environment) => {
  test('lists and calls their tools, also after close 4004, kill -9 and a new binding, and is not shown as connected after the crash', async () => {
    const [endpoint, notes, lights] = await Promise.all([
      startEndpoint(),
      ScriptedService.start(['echo', 'add_note']),
      ScriptedService.start(['dim']),
    ]);
    const gateway = await Gateway.start({ ...(await environment()), SWITCHBOARD_RETRY_SLOW_MS: '400' });
    const { messages } = await gateway.listen();
    const { port } = endpoint;
    let agent = endpoint.agent('kitchen');

    const node = await gateway.api('POST', '/mcp-servers', { name: 'kitchen', address: agent.address });
    expect(node).toMatchObject({ status: 'disabled', isEnabled: false, isConnected: false });
    const bind = (name, url) =>
      gateway.api('POST', `/mcp-servers/${node.id}/bindings`, { service: { name, url } });
    await bind('everything', everything.url);
    await bind('notes', notes.url);
    await gateway.api('POST', `/mcp-servers/${node.id}/enable`);

    const expectWorking = async (connections) => {
      await until(() => agent.connections >= connections && namesOf(agent.tools)?.includes('add_note'));
      expect(namesOf(agent.tools)).toEqual(expect.arrayContaining(['echo', 'get-sum', 'notes_echo']));
      expect(await agent.hear('get-sum', { a: 2, b: 40 })).toContain('42');
      expect(await agent.hear('echo', { message: '你好' })).toBe('Echo: 你好');
      expect(await agent.hear('notes_echo', { n: 1 })).toBe('echo ran with {"n":1}');
      expect(await gateway.node(node.id)).toMatchObject({ status: 'connected', isConnected: true });
    };
    await expectWorking(1);

    const { connections } = agent;
    agent.drop(4004, 'Internal server error');
    await expectWorking(connections + 1);
    const { lastError, lastConnectedAt } = await gateway.node(node.id);
    expect(lastError.params).toEqual({ closeCode: 4004, reason: 'Internal server error' });
    expect(agent.faults).toEqual([]);

    await until(() => messages.some(({ data }) => data.items?.[0]?.lastConnectedAt === lastConnectedAt));
    // The status was queued for writing before its event went out, so it is stored once a later write is.
    await gateway.addNode();
    const listed = async () => namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools);
    const before = await listed();
    await gateway.child.kill('SIGKILL');
    await Promise.all([endpoint.close(), notes.stop()]);
    await gateway.launch();
    expect(await gateway.node(node.id)).toMatchObject({
      status: 'disconnected',
      isConnected: false,
      lastConnectedAt,
      lastDisconnectedAt: expect.any(String),
    });
    // One of its services is away, so these are the stored tools.
    expect([await listed(), before]).toEqual([before, expect.arrayContaining(['add_note'])]);

    await notes.listen();
    agent = (await startEndpoint('cloud', port)).agent('kitchen');
    await expectWorking(1);

    const connectionsBefore = agent.connections;
    await bind('lights', lights.url);
    await expectWorking(connectionsBefore + 1);
    expect(await agent.hear('dim')).toBe('dim ran with {}');
    expect(agent.faults).toEqual([]);
  });
});
