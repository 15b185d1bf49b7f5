import { createServer } from 'node:net';
import fc from 'fast-check';
import { eventually, freePort, serve, unique, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../../support/gateway.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

let gateway, cloud, relay;

beforeAll(async () => {
  [gateway, cloud, relay] = await Promise.all([
    Gateway.start({
      SWITCHBOARD_RETRY_ATTEMPTS: '3',
      SWITCHBOARD_RETRY_SLOW_MS: '1000',
      SWITCHBOARD_PING_MS: '1500',
      SWITCHBOARD_CONNECT_TIMEOUT_MS: '3000',
      SWITCHBOARD_SETTLE_MS: '1500',
    }),
    startEndpoint('cloud'),
    startEndpoint('relay'),
  ]);
});

async function connected(endpoint = cloud) {
  const scripted = await ScriptedService.start();
  const service = await gateway.addService({ url: scripted.url });
  return { scripted, service, ...(await gateway.connect(endpoint, [service])) };
}

const failsWith = (node, code) => gateway.nodeWhere(node.id, ({ lastError }) => lastError?.code === code);

describe('answering', () => {
  test.each(['cloud', 'relay', 'go'])('a %s endpoint gets its tools and can call them', async (kind) => {
    const { agent, node } = await connected(await startEndpoint(kind));
    expect(namesOf(agent.tools)).toEqual(['echo']);
    expect(await agent.hear('echo')).toBe('echo ran with {}');
    expect(await agent.line.request('ping')).toEqual({});
    expect(agent.faults).toEqual([]);
    await eventually(() =>
      expect(
        gateway.logs.filter((line) => line.node === node.name).map(({ msg }) => msg.split(' ')[0]),
      ).toEqual(['Connected', 'Listed', 'Called']),
    );
  });

  test('a call needs no handshake before it', async () => {
    const agent = Object.assign(relay.agent(unique('token')), { hasDevice: false });
    await gateway.addNode({ address: agent.address }, [
      await gateway.addService({ url: (await ScriptedService.start()).url }),
    ]);
    await until(() => agent.lines.length);
    expect(await agent.hear('echo')).toBe('echo ran with {}');
  });

  test('a slow call holds up no other request', async () => {
    const { agent, scripted } = await connected();
    const release = scripted.hold();
    const slow = agent.hear('echo');
    await until(() => scripted.runs.length);
    scripted.onCall = () => say('quick');
    expect(await agent.hear('echo')).toBe('quick');
    release();
    expect(await slow).toBe('echo ran with {}');
  });

  test('notifications and junk get no reply and do no harm', async () => {
    const { agent } = await connected();
    const junk = [
      '',
      'not json',
      'null',
      '[]',
      '7',
      '{"id":5}',
      '{"jsonrpc":"2.0","id":null,"result":{}}',
      '{"id":9,"method":"notifications/initialized"}',
      '{"method":"tools/list"}',
      Buffer.from([255, 0]),
    ];
    for (const frame of junk) agent.line.socket.send(frame);
    await expect(agent.line.request('constructor')).rejects.toMatchObject({ code: -32_601 });
    await expect(agent.line.request('tools/call', null)).rejects.toMatchObject({ code: -32_602 });
    await expect(agent.call('echo', JSON.parse(`${'{"a":'.repeat(70)}1${'}'.repeat(70)}`))).rejects.toThrow(
      '64 levels',
    );
    expect(await agent.hear('missing')).toContain('no tool named missing');
    expect(agent).toMatchObject({ faults: [], connections: 1 });
  });
});

describe('staying connected', () => {
  test('after the quick attempts it says that it cannot connect, and still comes back unaided', async () => {
    const port = await freePort();
    const node = await gateway.addNode({ address: `ws://127.0.0.1:${port}/mcp/?token=late` });
    const stuck = await gateway.nodeWhere(node.id, ({ cannotConnect }) => cannotConnect);
    expect(stuck).toMatchObject({
      status: 'disconnected',
      lastError: { code: 'connection_refused' },
      nextAttemptAt: expect.any(String),
    });
    (await startEndpoint('cloud', port)).agent('late');
    expect(await gateway.nodeWhere(node.id, ({ isConnected }) => isConnected)).toMatchObject({
      cannotConnect: false,
      nextAttemptAt: null,
    });
  });

  test('an endpoint that accepts and then closes counts as failing', async () => {
    const node = await gateway.addNode({ address: relay.addressOf('unknown') });
    const { lastError } = await gateway.nodeWhere(node.id, ({ cannotConnect }) => cannotConnect);
    expect(lastError).toMatchObject({ code: 'token_rejected', params: { closeCode: 1008 } });
  });

  test('a token refused at the upgrade is named as the cause', async () => {
    const node = await gateway.addNode({ address: cloud.addressOf('unknown') });
    expect((await failsWith(node, 'token_rejected')).lastError.message).toContain('HTTP 401');
  });

  test('a socket that goes silent is replaced', async () => {
    const { agent, node } = await connected();
    agent.goSilent();
    await failsWith(node, 'endpoint_silent');
    await agent.listed();
    expect(await agent.hear('echo')).toBe('echo ran with {}');
  });

  test('a frame over the limit ends the socket, and the next one works', async () => {
    const { agent, node } = await connected();
    agent.line.socket.send('x'.repeat(8 * 1024 * 1024 + 1));
    expect((await failsWith(node, 'frame_too_large')).lastError.message).toContain('8 MiB');
    await until(() => agent.connections === 2 && agent.tools);
  });

  test('dials that hang time out, and make room for those that wait', async () => {
    let open = 0;
    const { port } = await serve(
      createServer((socket) => {
        open++;
        socket.resume().on('end', () => open--);
      }),
    );
    // Two more than dial at once.
    const text = Array.from({ length: 66 }, (_, n) => `hanging-${n},ws://127.0.0.1:${port}/?token=${n}`).join(
      '\n',
    );
    await gateway.api('POST', '/mcp-servers/import', { text });
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'enable', filter: { q: 'hanging-' } });
    await eventually(async () =>
      expect((await gateway.api('GET', '/mcp-servers?q=hanging-&limit=100')).items).toMatchObject(
        Array(66).fill({ isConnected: false, lastError: { code: 'connect_timeout' } }),
      ),
    );
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'disable', filter: { q: 'hanging-' } });
    await until(() => open === 0);
  });
});

describe('changes', () => {
  test('disable closes the socket without waiting for a call, and enable opens another', async () => {
    const { agent, node, scripted } = await connected(relay);
    scripted.hold();
    const call = agent.call('echo').catch((error) => error.message);
    await until(() => scripted.runs.length);
    expect(await gateway.api('POST', `/mcp-servers/${node.id}/disable`)).toMatchObject({
      status: 'disabled',
      isConnected: false,
    });
    await gateway.api('POST', `/mcp-servers/${node.id}/enable`);
    expect(await call).toContain('closed');
    await until(() => agent.connections === 2 && agent.tools);
    expect(agent).toMatchObject({ closeCodes: [1000], faults: [] });
  });

  test('disable cancels the retries', async () => {
    const dials = { first: 0, second: 0 };
    const refuse = async (name) => {
      const { port } = await serve(createServer((socket) => void (dials[name]++, socket.destroy())));
      return gateway.addNode({ address: `ws://127.0.0.1:${port}/` });
    };
    const node = await refuse('first');
    await gateway.nodeWhere(node.id, ({ cannotConnect }) => cannotConnect);
    expect(await gateway.api('POST', `/mcp-servers/${node.id}/disable`)).toMatchObject({
      nextAttemptAt: null,
    });
    // A second node serves as the clock.
    await refuse('second');
    await until(() => dials.second >= 2);
    const { first } = dials;
    await until(() => dials.second >= 5);
    expect(dials.first).toBe(first);
  });

  test('a new address keeps the bindings', async () => {
    const { agent, node } = await connected();
    const moved = cloud.agent(unique('token'));
    await gateway.api('PATCH', `/mcp-servers/${node.id}`, { address: moved.address });
    expect(namesOf(await moved.listed())).toEqual(['echo']);
    expect(agent.lines).toEqual([]);
  });

  test('a burst of edits gives one restart, after the call in flight, and leaves other nodes alone', async () => {
    const { agent, node, scripted, service } = await connected();
    const bystander = await gateway.connect(cloud, [service]);
    const more = [];
    for (const name of ['a', 'b', 'c'])
      more.push(await gateway.addService({ url: (await ScriptedService.start([name])).url }));
    const release = scripted.hold();
    const call = agent.hear('echo');

    for (const each of more) await gateway.bind(node, each);
    await gateway.api('PATCH', `/mcp-servers/${bystander.node.id}`, { description: 'Changes no tool' });
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    await until(() =>
      gateway.logs.some((line) => line.node === node.name && line.msg.includes('tools changed')),
    );
    release();

    expect(await call).toBe('echo ran with {}');
    await eventually(() => expect(namesOf(agent.tools)).toEqual(['echo', 'a', 'b', 'c']));
    expect([agent.connections, bystander.agent.connections]).toEqual([2, 1]);
  });

  test('restart dials again, and the live feed tells of each step', async () => {
    const { agent, node } = await connected(relay);
    const { messages } = await gateway.listen();
    await gateway.api('POST', `/mcp-servers/${node.id}/restart`);
    const statuses = () =>
      messages
        .flatMap(({ data }) => data.items ?? [])
        .filter(({ id }) => id === node.id)
        .map(({ status }) => status)
        .join();
    await eventually(() => expect(statuses()).toMatch(/,disconnected,connected/));
    await gateway.api('DELETE', `/mcp-servers/${node.id}`);
    await until(
      () => agent.lines.length === 0 && messages.some(({ data }) => data.deletedIds?.includes(node.id)),
    );
    expect(agent).toMatchObject({ connections: 2, faults: [] });
  });
});

describe('under a flood', () => {
  // A flood of requests thins out the log, which other tests read on the file's own gateway.
  let flooded;

  beforeAll(async () => {
    flooded = await Gateway.start();
  });

  test.each(['cloud', 'standard'])(
    'on a %s socket, any request gets exactly one reply, and none an internal error',
    async (dialect) => {
      const scripted = await ScriptedService.start([
        tool('echo', { n: { type: 'integer' }, list: { type: 'array' } }),
      ]);
      const { agent } = await flooded.connect(relay, [await flooded.addService({ url: scripted.url })], {
        dialect,
      });
      const methods = [
        'initialize',
        'tools/list',
        'tools/call',
        'prompts/get',
        'resources/read',
        'completion/complete',
      ];
      const value = fc.oneof(
        fc.jsonValue({ maxDepth: 2 }),
        fc.dictionary(
          fc.constantFrom('n', 'list', 'ticket', 'type', 'progressToken', '__proto__'),
          fc.jsonValue({ maxDepth: 1 }),
        ),
      );
      const params = fc.record(
        {
          name: fc.oneof(fc.constantFrom('echo', 'continue_call'), value),
          arguments: value,
          _meta: value,
          uri: value,
          ref: value,
        },
        { requiredKeys: [] },
      );
      await fc.assert(
        fc.asyncProperty(
          fc.constantFrom(...methods),
          fc.oneof(params, value),
          fc.string({ unit: 'binary' }),
          async (method, sent, noise) => {
            agent.line.socket.send(noise);
            const outcome = await agent.line.request(method, sent).catch((error) => error);
            expect(
              outcome instanceof Error
                ? [-32_601, -32_602].includes((outcome as any).code)
                : !JSON.stringify(outcome).includes('inside Switchboard'),
            ).toBe(true);
          },
        ),
        { numRuns: 500 },
      );
      expect([agent.faults.filter((fault) => fault.startsWith('a reply')), agent.connections]).toEqual([
        [],
        1,
      ]);
    },
  );
});
