import { WebSocket } from 'ws';
import { atEnd, eventually, unique, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../../support/gateway.js';
import { ScriptedService } from '../../support/scripted-service.js';

let gateway, relay, scripted, service;

beforeAll(async () => {
  [gateway, relay, scripted] = await Promise.all([
    Gateway.start({ SWITCHBOARD_PING_MS: '1500', SWITCHBOARD_PROBE_MS: '1500' }),
    startEndpoint('relay'),
    ScriptedService.start(),
  ]);
  service = await gateway.addService({ url: scripted.url });
});

const findingsOf = async (node) => (await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings;

async function expectCured(agent, node, connections) {
  await until(() => agent.connections >= connections && agent.tools);
  expect(await agent.hear('echo')).toBe('echo ran with {}');
  expect(agent).toMatchObject({ connections, faults: [] });
  expect((await gateway.node(node.id)).lastError.code).toBe('endpoint_deaf');
  expect(await findingsOf(node)).toMatchObject([{ code: 'relay_deaf', severity: 'warning' }]);
}

test('after a reset of only our side, the socket that the relay leaves deaf is replaced', async () => {
  const { agent, node } = await gateway.connect(relay, [service]);
  agent.goSilent();
  await expectCured(agent, node, 3);
});

test('a node that is enabled while another bridge holds its token gets its tools', async () => {
  const agent = Object.assign(relay.agent(unique('token')), { hasDevice: false });
  const bridge = new WebSocket(agent.address);
  atEnd(() => bridge.terminate());
  await until(() => agent.lines.length);
  agent.hasDevice = true;
  await expectCured(agent, await gateway.addNode({ address: agent.address }, [service]), 3);
});

test('a socket that goes deaf later is replaced too, once its call is answered', async () => {
  const own = await ScriptedService.start();
  const { agent, node } = await gateway.connect(relay, [await gateway.addService({ url: own.url })]);
  await until(() => agent.deviceRequests >= 3);
  expect(agent.connections).toBe(1);

  const release = own.hold();
  const call = agent.hear('echo');
  await until(() => own.runs.length);
  agent.unregister();
  const { deviceRequests } = agent;
  await until(() => agent.deviceRequests >= deviceRequests + 2);
  release();
  expect(await call).toBe('echo ran with {}');
  await expectCured(agent, node, 2);
});

test('where the probe cannot be made, nothing changes', async () => {
  const closed = Object.assign(await startEndpoint('relay'), { servesDevices: false });
  const { agent, node } = await gateway.connect(closed, [service]);
  // A node on the other relay serves as the clock.
  const clock = (await gateway.connect(relay, [service])).agent;
  await until(() => clock.deviceRequests >= 3);
  expect([agent.connections, namesOf(agent.tools), (await gateway.node(node.id)).lastError]).toEqual([
    1,
    ['echo'],
    null,
  ]);
});

test("the devices' address gets a finding although it connects, and is not called normal", async () => {
  const address = relay.agent(unique('token')).address.replace('/mcp/', '/call/');
  const node = await gateway.addNode({ address }, [service]);
  await gateway.nodeWhere(node.id, ({ isConnected }) => isConnected);
  await eventually(async () =>
    expect(await findingsOf(node)).toMatchObject([
      { code: 'address_malformed', severity: 'error', remedy: expect.stringContaining('/call/ with /mcp/') },
    ]),
  );
});

test('a deaf socket is no failed attempt, so it does not lengthen the pauses of an outage', async () => {
  const own = await Gateway.start({
    SWITCHBOARD_RETRY_FIRST_MS: '60000',
    SWITCHBOARD_RETRY_LONGEST_MS: '60000',
  });
  const agent = Object.assign(relay.agent(unique('token')), { hasDevice: false });
  const bridge = new WebSocket(agent.address);
  atEnd(() => bridge.terminate());
  await until(() => agent.lines.length);
  const { id } = await own.addNode({ address: agent.address });
  expect(await own.nodeWhere(id, ({ nextAttemptAt }) => nextAttemptAt)).toMatchObject({
    lastError: { code: 'endpoint_deaf' },
    failedAttempts: 0,
  });
});

describe('with a second gateway on the same token', () => {
  test('one serves, the other says why it does not, neither dials again, and the other takes over later', async () => {
    const gateways = await Promise.all([0, 1].map(() => Gateway.start({ SWITCHBOARD_PROBE_MS: '500' })));
    const agent = relay.agent(unique('token'));
    const bridges = [];
    for (const own of gateways) {
      const node = await own.addNode({ address: agent.address }, [
        await own.addService({ url: scripted.url }),
      ]);
      await own.nodeWhere(node.id, ({ lastConnectedAt }) => lastConnectedAt);
      bridges.push({ own, id: node.id });
    }
    const read = () =>
      Promise.all(bridges.map(async (bridge) => ({ ...bridge, ...(await bridge.own.node(bridge.id)) })));
    const [serving, waiting] = await until(async () => {
      const nodes = await read();
      const taken = nodes.find(
        ({ isConnected, lastError }) => !isConnected && lastError?.code === 'endpoint_taken',
      );
      return taken && agent.tools && [nodes.find((each) => each !== taken), taken];
    });
    const { connections, deviceRequests } = agent;
    await until(() => agent.deviceRequests >= deviceRequests + 8);
    expect([agent.connections, await agent.hear('echo')]).toEqual([connections, 'echo ran with {}']);
    expect((await read()).filter(({ isConnected }) => isConnected)).toMatchObject([{ id: serving.id }]);
    expect((await waiting.own.api('GET', `/mcp-servers/${waiting.id}/diagnosis`)).findings).toMatchObject([
      { code: 'another_bridge', severity: 'error' },
    ]);

    await serving.own.stop();
    await until(() => agent.connections > connections && agent.tools);
    expect(await agent.hear('echo')).toBe('echo ran with {}');
    await waiting.own.nodeWhere(waiting.id, ({ isConnected }) => isConnected);
  });

  test.each([{ result: {} }, { error: { code: -32_602, message: 'Invalid request parameters' } }])(
    'one that was replaced does not dial while the other answers %j',
    async (answer) => {
      const own = await Gateway.start({
        SWITCHBOARD_RETRY_FIRST_MS: '2000',
        SWITCHBOARD_RETRY_LONGEST_MS: '2000',
      });
      const { agent, node } = await own.connect(relay);
      agent.hasDevice = false;
      agent.drop(1000, '新连接替换');
      await own.nodeWhere(node.id, ({ nextAttemptAt }) => nextAttemptAt);
      await until(() => agent.isCleanedUp);
      const bridge = new WebSocket(agent.address).on('message', (frame: Buffer) =>
        bridge.send(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(frame.toString()).id, ...answer })),
      );
      atEnd(() => bridge.terminate());
      await own.nodeWhere(node.id, ({ lastError }) => lastError.code === 'endpoint_taken');
      expect([agent.connections, bridge.readyState]).toEqual([2, WebSocket.OPEN]);
    },
  );
});
