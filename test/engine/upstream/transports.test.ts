import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { z } from 'zod';
import { eventually, scratchFolder, serve, until } from '../../support/basics.js';
import { API_KEY, Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { startProtectedService } from '../../support/oauth.js';
import {
  childrenOf,
  isRunning,
  scriptOf,
  startEverything,
  startModern,
  STDIO_SERVER,
} from '../../support/real-services.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start({ MCP_ENDPOINT: ' ', KEPT: 'yes', SWITCHBOARD_SECRET_KEY: 'k'.repeat(32) });
});

const program = (...args) => ({ command: process.execPath, args });

test('the real servers answer through one node on all three transports, also after each is killed', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'note.txt'), 'Buy rice');
  const [http, sse] = await Promise.all([startEverything(), startEverything('sse')]);
  const definitions = {
    http: { url: http.url },
    sse: { url: sse.url },
    stdio: program(scriptOf('everything'), 'stdio'),
    files: program(scriptOf('filesystem'), folder),
    memory: { ...program(scriptOf('memory')), env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') } },
  };
  const services = [];
  for (const [name, definition] of Object.entries(definitions))
    services.push(await gateway.addService({ name, ...definition }));
  expect(services[0].prompts).toContainEqual(
    expect.objectContaining({ name: 'args-prompt', arguments: expect.any(Array) }),
  );
  expect(services[0].resources.length * services[0].resourceTemplates.length).toBeGreaterThan(0);
  const { agent } = await gateway.connect(await startEndpoint(), services);
  await agent.hear('create_entities', {
    entities: [{ name: 'Mei', entityType: 'person', observations: [] }],
  });

  const expectAnswers = async () => {
    for (const name of ['echo', 'sse_echo', 'stdio_echo'])
      expect(await agent.hear(name, { message: name })).toBe(`Echo: ${name}`);
    expect(await agent.hear('read_text_file', { path: join(folder, 'note.txt') })).toBe('Buy rice');
    expect(await agent.hear('read_graph')).toContain('Mei');
  };
  await expectAnswers();

  const programs = childrenOf(gateway, '@modelcontextprotocol/server-');
  expect(programs).toHaveLength(3);
  for (const pid of programs) process.kill(pid, 'SIGKILL');
  await Promise.all([http, sse].map((server) => server.child.kill().then(() => server.start())));
  await expectAnswers();
  expect(agent).toMatchObject({ connections: 1, faults: [] });
});

describe('HTTP', () => {
  test('a service that speaks only 2026-07-28 gets its parameter headers, announces changes, and survives a restart', async () => {
    const names = ['locate'];
    const register = (server) => {
      for (const name of names)
        server.registerTool(
          name,
          { inputSchema: z.object({ city: z.string().meta({ 'x-mcp-header': 'City' }) }) },
          ({ city }) => say(city),
        );
    };
    const modern = await startModern(register);
    const { service, hear } = await gateway.nodeWith({ url: modern.url });
    expect(await hear('locate', { city: '上海' })).toBe('上海');

    names.push('second');
    modern.handler.notify.toolsChanged();
    await gateway.serviceWhere(service.id, ({ toolCount }) => toolCount === 2);

    await modern.close();
    names.push('third');
    await startModern(register, { port: modern.port });
    await gateway.serviceWhere(service.id, ({ toolCount }) => toolCount === 3);
    expect(await hear('third', { city: 'Oslo' })).toBe('Oslo');
  });

  test.each([
    ['HTTP 500', (response) => response.writeHead(500).end()],
    ['a reset', (response) => response.destroy()],
    ['silence', () => true],
  ])('a service that answers the probe with %s is spoken to on the 2025 wire', async (_, misbehave) => {
    const scripted = await ScriptedService.start();
    scripted.intercept = ({ method }, response) => method === 'server/discover' && misbehave(response);
    const { hear } = await gateway.nodeWith({ url: scripted.url });
    scripted.sessions.clear();
    expect(await hear('echo')).toBe('echo ran with {}');
    expect(scripted.count('server/discover')).toBe(1);
  });

  test('SSE is found behind a URL that does not say so, and a dropped stream gets a new session', async () => {
    const everything = await startEverything('sse');
    const streams = [];
    const { port } = await serve(
      createServer((request, response) => {
        const upstream = forward(
          new URL(request.url.replace('/tools', '/sse'), everything.url),
          { method: request.method, headers: request.headers },
          (reply) => reply.on('error', () => {}).pipe(response.writeHead(reply.statusCode, reply.headers)),
        );
        request.pipe(upstream.on('error', () => {}));
        if (request.method === 'GET') streams.push(() => (upstream.destroy(), response.end()));
      }),
    );
    const { service, hear } = await gateway.nodeWith({ url: `http://127.0.0.1:${port}/tools` });
    expect(await hear('echo', { message: 'one' })).toBe('Echo: one');
    streams[0]();
    await until(() => gateway.logs.some((line) => line.service === service.name && line.level === 'warn'));
    expect(await hear('echo', { message: 'two' })).toBe('Echo: two');
    expect(streams).toHaveLength(2);
  });

  test.each([
    ['a web page', 200, 'text/html', '<html>Hello</html>'],
    ['a JSON list of tools', 200, 'application/json', '[{"name":"echo"}]'],
    ['a missing page', 404, 'text/html', '<html>Not found</html>'],
  ])('%s is said not to be MCP', async (_, status, type, body) => {
    const { port } = await serve(
      createServer((__, response) => response.writeHead(status, { 'content-type': type }).end(body)),
    );
    const { body: problem } = await gateway.request('POST', '/api/mcp-services/test', {
      url: `http://127.0.0.1:${port}/`,
    });
    expect(problem.code).toBe('service_not_mcp');
  });

  test.each([
    [{ auth: { type: 'bearer', token: 'Bearer abc' } }, '', 'Bearer abc'],
    [
      { auth: { type: 'basic', username: '梅', password: 'p:w' } },
      '',
      `Basic ${Buffer.from('梅:p:w').toString('base64')}`,
    ],
    [{}, 'me:p%40ss@', `Basic ${btoa('me:p@ss')}`],
  ])(
    'the credentials %j %s are sent, and kept by an edit that sends the masks back',
    async (definition, userInfo, header) => {
      const scripted = await ScriptedService.start();
      const service = await gateway.addService({
        url: scripted.url.replace('//', `//${userInfo}`),
        ...definition,
      });
      // A new header needs a new connection, which is made with the stored credentials.
      await gateway.api('PATCH', `/mcp-services/${service.id}`, {
        ...service,
        headers: { ...service.headers, 'X-Room': 'hall' },
      });
      await until(() => scripted.count('initialize') === 2);
      expect(new Set(scripted.received.map(({ headers }) => headers.authorization))).toEqual(
        new Set([header]),
      );
    },
  );

  test('client credentials get a token, and calls that find it refused share one renewal', async () => {
    const { scripted, grants, accepted } = await startProtectedService();
    const auth = { type: 'client_credentials', clientId: 'robot', clientSecret: 'robot-secret' };
    const { hear } = await gateway.nodeWith({ url: scripted.url, auth });
    accepted.clear();
    scripted.onCall = () => say([...accepted].join());
    expect(await Promise.all([hear('echo'), hear('echo'), hear('echo')])).toEqual(
      Array(3).fill('Bearer ***'),
    );
    expect(grants).toEqual(['client_credentials', 'client_credentials']);
    const { body } = await gateway.request('POST', '/api/mcp-services/test', {
      url: scripted.url,
      auth: { ...auth, clientSecret: 'wrong' },
    });
    expect(body.code).toBe('sign_in_failed');
  });

  test('a caller that hangs up cancels the call at the service', async () => {
    const scripted = await ScriptedService.start();
    const { node } = await gateway.nodeWith({ url: scripted.url });
    scripted.hold();
    const hangUp = new AbortController();
    const headers = { authorization: `Bearer ${API_KEY}`, 'content-type': 'application/json' };
    const call = fetch(`${gateway.url}/api/mcp-servers/${node.id}/call`, {
      method: 'POST',
      headers,
      body: '{"name":"echo"}',
      signal: hangUp.signal,
    });
    await until(() => scripted.runs.length);
    hangUp.abort();
    await expect(call).rejects.toThrow('abort');
    await until(() => scripted.count('notifications/cancelled'));
  });
});

describe('stdio', () => {
  test('a noisy program runs in its folder, with little of our environment, and with its secrets masked', async () => {
    const cwd = scratchFolder();
    const { service, hear } = await gateway.nodeWith({
      ...program(STDIO_SERVER, '--api-key', 'arg-secret'),
      cwd,
      env: { PRECISION: '4', API_KEY: 'env-secret' },
    });
    const about = JSON.parse(await hear('about'));
    expect(about.cwd).toBe(cwd);
    expect(about.env).toEqual({
      PATH: process.env.PATH,
      PYTHONUTF8: '1',
      PYTHONUNBUFFERED: '1',
      PRECISION: '4',
      API_KEY: '***',
    });
    expect(service).toMatchObject({
      args: [STDIO_SERVER, '--api-key', '***'],
      env: { PRECISION: '***', API_KEY: '***' },
    });

    await gateway.api('PATCH', `/mcp-services/${service.id}`, {
      ...service,
      description: 'The same program',
    });
    expect(JSON.parse(await hear('about')).pid).toBe(about.pid);
  });

  test('a program that dies in a call says why, and the next call succeeds', async () => {
    const { hear } = await gateway.nodeWith(program(STDIO_SERVER));
    expect(await hear('die')).toMatch(/Out of cheese.*may have run/);
    expect(await hear('about')).toContain('pid');
  });

  test.each([
    ['is missing', { command: 'no-such-program' }, 'no-such-program could not be started (ENOENT)'],
    ['has no folder', { ...program(STDIO_SERVER), cwd: '/no/such/folder' }, '/no/such/folder does not exist'],
    ['has a mistyped path', program('/no/such.js'), "It last said: Error: Cannot find module '/no/such.js'"],
    [
      'crashes in GBK',
      { ...program(STDIO_SERVER, 'gbk-crash'), env: { API_KEY: 'env-secret' } },
      '(code 3). It last said: key=*** 错误',
    ],
  ])('a program that %s is down with that cause', async (_, definition, cause) => {
    const service = await gateway.addService(definition);
    expect(service.health.cause.message).toContain(cause);
    await gateway.api('DELETE', `/mcp-services/${service.id}`);
  });

  test('a known program waits for its first call, and stopping the gateway leaves none of its processes behind', async () => {
    const own = await Gateway.start();
    const STARTS_FILE = join(scratchFolder(), 'starts');
    const started = () => readFileSync(STARTS_FILE, 'utf8').trim().split('\n').map(Number);
    const node = await own.addNode({}, [
      await own.addService({ ...program(STDIO_SERVER, 'wrapper'), env: { STARTS_FILE } }),
    ]);
    expect(started().map(isRunning)).toEqual([true, true]);
    await own.restart();
    expect(started().map(isRunning)).toEqual([false, false]);
    expect(childrenOf(own, STDIO_SERVER)).toEqual([]);
    expect(textOf(await own.call(node, 'about'))).toContain('pid');
    await own.stop();
    expect(started().map(isRunning)).toEqual([false, false, false, false]);
  });
});

test('settings can forbid programs, choose a proxy, and set how often services are checked', async () => {
  const [endpoint, proxied, direct] = await Promise.all([
    startEndpoint(),
    ScriptedService.start(['far']),
    ScriptedService.start(['near']),
  ]);
  // The names exist only at the proxy, which leads everything to loopback.
  const asked = new Set();
  const proxy = createServer((request, response) => {
    asked.add(new URL(request.url).hostname);
    request.pipe(
      forward(proxied.url, { method: request.method, headers: request.headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ).on('error', () => {}),
    );
  }).on('connect', (request, socket) => {
    asked.add(request.url);
    if (request.url.endsWith(':443')) return void socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(endpoint.port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const proxyUrl = `http://127.0.0.1:${(await serve(proxy)).port}`;
  const own = await Gateway.start({
    HTTP_PROXY: proxyUrl,
    HTTPS_PROXY: proxyUrl,
    NO_PROXY: '127.0.0.1',
    SWITCHBOARD_ALLOW_STDIO: 'false',
    SWITCHBOARD_HEALTH_CHECK_MS: '200',
    SWITCHBOARD_SYNC_MS: '1000',
  });

  const agent = endpoint.agent('far');
  const services = [
    await own.addService({ url: 'http://service.invalid/mcp' }),
    await own.addService({ url: direct.url }),
  ];
  await own.addNode({ address: 'ws://endpoint.invalid/mcp/?token=far' }, services);
  await own.addNode({ address: 'wss://secure-endpoint.invalid/mcp/?token=far' });
  await own.addService({ url: 'https://secure-service.invalid/mcp' });
  expect(namesOf(await agent.listed())).toEqual(['far', 'near']);
  await eventually(() =>
    expect(asked).toEqual(
      new Set([
        'service.invalid',
        'endpoint.invalid:80',
        'secure-endpoint.invalid:443',
        'secure-service.invalid:443',
      ]),
    ),
  );

  direct.tools.push(tool('unannounced'));
  await own.serviceWhere(services[1].id, ({ toolCount }) => toolCount === 2);
  await direct.stop();
  expect(await own.serviceWhere(services[1].id, ({ health }) => health.state === 'down')).toMatchObject({
    toolCount: 2,
  });

  const stdio = { name: 'program', ...program(STDIO_SERVER) };
  const codes = [
    (await own.request('POST', '/api/mcp-services', { ...stdio, source: 'file' })).body.code,
    (await own.request('POST', '/api/mcp-services/test', program(STDIO_SERVER))).body.code,
    (await own.request('PATCH', `/api/mcp-services/${services[0].id}`, stdio)).body.code,
    (await own.api('POST', '/mcp-services/import', { text: JSON.stringify(stdio) })).items[0].error.code,
  ];
  expect(codes).toEqual(Array(4).fill('stdio_forbidden'));
});
