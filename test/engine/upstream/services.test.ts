import { eventually, freePort, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start({ SWITCHBOARD_CONNECT_TIMEOUT_MS: '5000' });
});

async function bound(definition = {}) {
  const scripted = await ScriptedService.start();
  const service = await gateway.addService({ url: scripted.url, ...definition });
  const node = await gateway.addNode({}, [service]);
  return { scripted, service, node, hear: async () => textOf(await gateway.call(node, 'echo')) };
}

describe('catalogs', () => {
  test('every page is read, and a malformed tool is reported and hides no other', async () => {
    const scripted = await ScriptedService.start([
      'a',
      'b',
      { name: 'broken', inputSchema: 'none' },
      7,
      'a',
      { name: 'bare', description: null },
    ]);
    scripted.pageSize = 2;
    const { tools, problems } = await gateway.addService({ url: scripted.url });
    expect(namesOf(tools)).toEqual(['a', 'b', 'bare']);
    expect(problems.map(({ params }) => params.name)).toEqual(['broken', '#4', 'a']);
  });

  test('a list that fails, a tool nested too deep, and a password that is also a word spoil no other tool', async () => {
    const deep = tool('deep', JSON.parse(`${'{"a":'.repeat(70)}1${'}'.repeat(70)}`));
    const scripted = await ScriptedService.start([deep, 'postgres_query']);
    scripted.capabilities.resources = {};
    scripted.intercept = ({ method }, response) =>
      method?.startsWith('resources/') && response.writeHead(500).end();
    const { tools, problems, health } = await gateway.addService({
      url: scripted.url,
      headers: { 'X-Password': 'postgres' },
    });
    expect([namesOf(tools), problems[0].params.name, health.state]).toEqual([
      ['postgres_query'],
      'deep',
      'up',
    ]);
  });

  test('2,000 tools are taken and 2,001 refused', async () => {
    const scripted = await ScriptedService.start(Array.from({ length: 2000 }, (_, n) => `t${n}`));
    const service = await gateway.addService({ url: scripted.url });
    expect(service.toolCount).toBe(2000);
    scripted.tools.push(tool('one_more'));
    const { body } = await gateway.request('POST', `/api/mcp-services/${service.id}/sync`);
    expect(body).toMatchObject({ code: 'catalog_too_large', detail: expect.stringContaining('2000') });
  });

  test('services that are down or never answer hold up no other, and join when they come up', async () => {
    const [good, mute, late] = await Promise.all(
      [['good'], ['mute'], ['late']].map((tools) => ScriptedService.start(tools)),
    );
    mute.intercept = () => true;
    await late.stop();
    const services = await Promise.all(
      [mute, late, good].map(({ url, tools }) =>
        gateway.api('POST', '/mcp-services', { name: tools[0].name, url }),
      ),
    );
    const { agent, node } = await gateway.connect(await startEndpoint(), services);
    expect(namesOf(agent.tools)).toEqual(['good']);
    expect(await agent.hear('good')).toBe('good ran with {}');
    await eventually(async () =>
      expect((await gateway.node(node.id)).servicesDown).toEqual(['mute', 'late']),
    );

    await late.listen();
    await eventually(() => expect(namesOf(agent.tools)).toEqual(['late', 'good']));
  });

  test('switches and selection decide what is listed and what can be called', async () => {
    const service = await gateway.addService({ url: (await ScriptedService.start(['a', 'b'])).url });
    const node = await gateway.addNode();
    const binding = await gateway.bind(node, service, { tools: ['b'] });
    const listed = async () => namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools);
    const edit = (body) => gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${binding.id}`, body);
    expect(await listed()).toEqual(['b']);
    expect(await gateway.call(node, 'a')).toMatchObject({ isError: true });
    await edit({ isActive: false });
    expect(await listed()).toEqual([]);
    expect(await edit({ isActive: true })).toMatchObject({ tools: ['b'] });
    await edit({ tools: null });
    expect(await listed()).toEqual(['a', 'b']);
    await gateway.api('POST', `/mcp-services/${service.id}/disable`);
    expect(await listed()).toEqual([]);
    await gateway.api('DELETE', `/mcp-services/${service.id}`);
    expect(await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).toEqual({ items: [], total: 0 });
  });
});

describe('calls', () => {
  test('nodes share one client, which sends the headers', async () => {
    const { scripted, service, hear } = await bound({ headers: { 'X-Api-Key': 'shared-secret' } });
    await hear();
    await gateway.call(await gateway.addNode({}, [service]), 'echo');
    expect(scripted.runs).toHaveLength(2);
    expect(scripted.count('initialize')).toBe(1);
    expect(new Set(scripted.received.map(({ headers }) => headers['x-api-key']))).toEqual(
      new Set(['shared-secret']),
    );
  });

  test.each([400, 401, 404])(
    'calls after a forgotten session (HTTP %d) succeed, and each runs once',
    async (status) => {
      const { scripted, hear } = await bound();
      scripted.staleStatus = status;
      scripted.sessions.clear();
      expect(await Promise.all([hear(), hear(), hear()])).toEqual(Array(3).fill('echo ran with {}'));
      expect(scripted.runs).toHaveLength(3);
      expect(scripted.count('initialize')).toBe(2);
    },
  );

  test.each([
    ['a reset', (response) => response.destroy()],
    ['HTTP 502', (response) => response.writeHead(502).end('<html>Bad Gateway</html>')],
    [
      'a stream that is cut',
      (response) =>
        response
          .writeHead(200, { 'content-type': 'text/event-stream' })
          .write('id: 1\ndata: \n\ndata: {"json', () => response.destroy()),
    ],
    [
      'a stream that ends early',
      (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(': bye\n\n'),
    ],
  ])(
    'after %s the call is not sent again, the reply says that it may have run, and the next call works',
    async (_, misbehave) => {
      const { scripted, hear } = await bound();
      scripted.intercept = ({ method }, response) => method === 'tools/call' && (misbehave(response), true);
      expect(await hear()).toContain('may have run');
      expect(scripted.count('tools/call')).toBe(1);
      scripted.intercept = undefined;
      expect(await hear()).toBe('echo ran with {}');
    },
  );

  test('a service that is down keeps its tools, is named in the reply, and works as soon as it is back', async () => {
    const { scripted, service, node, hear } = await bound();
    await scripted.stop();
    await gateway.request('POST', `/api/mcp-services/${service.id}/sync`);
    const heard = await hear();
    expect(heard).toContain(service.name);
    expect(heard).toContain('refused the connection');
    expect(heard).not.toContain('may have run');
    expect(await gateway.node(node.id)).toMatchObject({ servicesDown: [service.name] });
    await scripted.listen();
    expect(await hear()).toBe('echo ran with {}');
    await gateway.serviceWhere(service.id, ({ health }) => health.state === 'up');
  });

  test('a session that hangs is given up for a new one, and its requests are closed', async () => {
    const { scripted, hear } = await bound({ timeoutMs: 500 });
    const hung = new Set(scripted.sessions);
    let open = 0;
    scripted.intercept = ({ id }, response, { headers }) =>
      id !== undefined && hung.has(headers['mcp-session-id']) && (open++, response.on('close', () => open--));
    expect(await hear()).toContain('may have run');
    await until(() => scripted.count('initialize') === 2 && open === 0);
    expect(await hear()).toBe('echo ran with {}');
  });

  test('a call that outlasts the timeout of its service is answered and cancelled', async () => {
    const { scripted, hear } = await bound({ timeoutMs: 200 });
    scripted.hold();
    expect(await hear()).toContain('0.2 seconds');
    await until(() => scripted.count('notifications/cancelled'));
  });

  test.each(['application/json', 'text/event-stream'])(
    'a reply over 32 MiB as %s is refused',
    async (type) => {
      const { scripted, hear } = await bound();
      scripted.intercept = ({ method }, response) =>
        method === 'tools/call' &&
        response.writeHead(200, { 'content-type': type }).end(`data: ${'x'.repeat(33 * 1024 * 1024)}`);
      expect(await hear()).toContain('32 MiB');
    },
  );
});

describe('secrets', () => {
  test('a key that a service echoes reaches no reply and no log, and ordinary values are left alone', async () => {
    const scripted = await ScriptedService.start();
    const url = `${scripted.url}?key=plain-secret&city=Shanghai`;
    const service = await gateway.addService({
      url,
      headers: { Authorization: 'Bearer header-secret', 'X-Region': 'cn-east' },
    });
    const node = await gateway.addNode({}, [service]);
    const leak = `${url} with header-secret in cn-east`;
    const masked = `${scripted.url}?key=***&city=Shanghai with *** in cn-east`;

    scripted.onCall = () => say(leak);
    expect(textOf(await gateway.call(node, 'echo'))).toBe(masked);
    scripted.onCall = () => Promise.reject(new Error(leak));
    expect(textOf(await gateway.call(node, 'echo'))).toContain(masked);
    scripted.intercept = (_, response) => response.writeHead(500).end(leak);
    expect(textOf(await gateway.call(node, 'echo'))).toContain(masked);
    const down = await gateway.serviceWhere(service.id, ({ health }) => health.state === 'down');
    expect(JSON.stringify(down) + gateway.child.output).not.toMatch(/plain-secret|header-secret/);
  });

  test('an edit that sends the mask back, or leaves a secret out, keeps it', async () => {
    const scripted = await ScriptedService.start();
    const seen = [];
    scripted.intercept = (_, __, request) =>
      void seen.push(`${request.url} ${request.headers['x-key']} ${request.headers['x-new']}`);
    const service = await gateway.addService({ url: `${scripted.url}?key=one`, headers: { 'X-Key': 'two' } });
    expect(service).toMatchObject({ url: `${scripted.url}?key=***`, headers: { 'X-Key': '***' } });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { description: 'Leaves them out' });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, {
      url: `${service.url}&more=1`,
      headers: { ...service.headers, 'X-New': 'three' },
    });
    await eventually(() => expect(seen).toContain('/mcp?key=one&more=1 two three'));
  });

  test('headers do not follow a redirect to another origin', async () => {
    const [first, other] = await Promise.all([ScriptedService.start(), ScriptedService.start()]);
    first.intercept = (_, response) => response.writeHead(307, { location: other.url }).end();
    const { health } = await gateway.addService({ url: first.url, headers: { 'X-Key': 'stays-here' } });
    expect(health.state).toBe('down');
    expect(other.received).toEqual([]);
  });

  test('a service that cannot be reached says why', async () => {
    const { health } = await gateway.addService({ url: `http://127.0.0.1:${await freePort()}/mcp` });
    expect(health).toMatchObject({ state: 'down', cause: { code: 'connection_refused' } });
  });
});
