import { createServer } from 'node:net';
import { serve, until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { addPerson, outcomeOf } from '../../support/people.js';
import { PROVIDER_KEY, startProvider } from '../../support/provider.js';
import { json, openApi, request, startWebApi } from '../../support/web-api.js';

/** A listener on this machine that counts its visitors. */
async function startTripwire(host?) {
  const wire = { visits: 0, port: 0 };
  ({ port: wire.port } = await serve(
    createServer((socket) => (wire.visits++, socket.destroy())),
    0,
    host,
  ));
  return wire;
}

describe('with no network allowed', () => {
  let gateway, member;

  beforeAll(async () => {
    gateway = await Gateway.start({ OF_THE_ADMIN: 'admins-secret' });
    member = await addPerson(gateway);
  });

  test.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]', '2130706433'])(
    "nothing of a member's connects to %s, and each refusal says why",
    async (host) => {
      const wire = await startTripwire();
      const url = `http://${host}:${wire.port}/a`;
      const answers = [];
      for (const [path, body] of [
        ['/mcp-services/test', { url }],
        ['/mcp-services/test', { url, transport: 'sse' }],
        ['/mcp-services/test', { transport: 'web', openapi: { url } }],
        ['/mcp-services/try', { transport: 'web', url, requests: [request('get', '/')], tool: 'get' }],
        ['/drafts/test', { text: url }],
        ['/alerts/test', { url }],
      ] as any[])
        answers.push((await member.request('POST', `/api${path}`, body)).text);
      const service = await member.addService({ url });
      const node = await member.addNode({ address: `ws://${host}:${wire.port}/mcp/?token=a` });
      const { lastError } = await member.nodeWhere(node.id, (each) => each.lastError);
      // An admin who acts on a member's service lends it nothing.
      answers.push((await gateway.request('POST', '/api/mcp-services/test', { id: service.id })).text);
      answers.push(service.health.cause.message, lastError.message);
      expect(answers).toEqual(Array(9).fill(expect.stringContaining('SWITCHBOARD_MEMBER_NETWORKS')));
      expect(wire.visits).toBe(0);
    },
  );

  test('a node that is handed to a member loses its private endpoint', async () => {
    const { node, agent } = await gateway.connect(await startEndpoint());
    await gateway.api('PATCH', `/mcp-servers/${node.id}`, { ownerId: member.id });
    await member.nodeWhere(node.id, ({ lastError }) => lastError?.code === 'network_forbidden');
    expect(agent.connections).toBe(1);
  });

  test('a member gets no program and no config file, by any way in', async () => {
    const program = { command: process.execPath, args: ['-e', ''] };
    const text = JSON.stringify({ mcpServers: { program } });
    const [node, service] = [await member.addNode(), await member.addService({ url: 'http://127.0.0.1:1' })];
    const answers = [];
    for (const [method, path, body] of [
      ['POST', '/mcp-services', { name: 'program', ...program }],
      ['PATCH', `/mcp-services/${service.id}`, { transport: 'stdio', ...program }],
      ['POST', '/mcp-services/test', program],
      ['POST', '/mcp-services/import', { text }],
      ['POST', '/drafts/test', { text }],
      ['POST', '/drafts/add', { text }],
      ['POST', `/mcp-servers/${node.id}/bindings`, { service: { name: 'program', ...program } }],
    ] as any[])
      answers.push((await member.request(method, `/api${path}`, body)).text);
    expect(answers).toEqual(Array(7).fill(expect.stringContaining('program_forbidden')));
    const inFile = { name: 'filed', url: 'http://127.0.0.1:1', source: 'file' };
    expect(await outcomeOf(member, 'POST', '/mcp-services', inFile)).toBe('role_forbidden');
    expect(
      (await member.api('GET', '/discover?registry=false')).items.filter((each) => each.runsProgram),
    ).toEqual([]);
  });

  test('a member may chat only once the admin allows it, and never sees the provider', async () => {
    const [provider, node] = [await startProvider(), await member.addNode()];
    await gateway.api('PUT', '/chat-provider', {
      baseUrl: provider.baseUrl,
      apiKey: PROVIDER_KEY,
      model: 'm',
    });
    const { id } = await member.api('POST', '/conversations', { nodeId: node.id });
    const chat = async () => [
      (
        await member.request('POST', `/openai/${node.id}/v1/chat/completions`, {
          messages: [{ role: 'user', content: 'Hi' }],
        })
      ).text,
      (await member.request('POST', `/api/conversations/${id}/turns`, { text: 'Hi' })).text,
    ];
    expect(await chat()).toEqual(Array(2).fill(expect.stringContaining('Members may not use')));
    expect(await outcomeOf(member, 'PATCH', '/settings', { membersMayChat: true })).toBe('role_forbidden');
    expect(provider.requests).toEqual([]);
    await gateway.api('PATCH', '/settings', { membersMayChat: true });
    expect(await chat()).toEqual(Array(2).fill(expect.stringContaining('OK')));
    expect(await member.api('GET', '/chat-provider')).toEqual({ baseUrl: '***', apiKey: '', model: 'm' });
    await gateway.api('PUT', '/chat-provider', { baseUrl: 'http://127.0.0.1:1/v1', apiKey: '', model: 'm' });
    expect(await chat()).toEqual(Array(2).fill(expect.stringContaining('provider_unreachable')));
  });
});

describe('with one address allowed', () => {
  let member, allowed, wire, beyond;

  beforeAll(async () => {
    const gateway = await Gateway.start({
      SWITCHBOARD_MEMBER_NETWORKS: '127.0.0.1',
      OF_THE_ADMIN: 'admins-secret',
    });
    [member, allowed, wire] = [
      await addPerson(gateway),
      await startWebApi(),
      await startTripwire('127.0.0.2'),
    ];
    beyond = `http://127.0.0.2:${wire.port}`;
  });

  test('no redirect, OpenAPI document or OAuth metadata leads beyond it', async () => {
    const paths = { '/a': { get: { operationId: 'get', responses: {} } } };
    const challenge = (metadata) => (response) =>
      response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${metadata}"` }).end();
    Object.assign(allowed.routes, {
      '/moved': (response) => response.writeHead(307, { location: beyond }).end(),
      '/document': openApi(paths, { servers: [{ url: beyond }] }),
      '/far-metadata': challenge(`${beyond}/about`),
      '/far-issuer': challenge(`${allowed.url}/about`),
      '/about': (response) =>
        json(response, { resource: `${allowed.url}/far-issuer`, authorization_servers: [beyond] }),
    });
    const auth = { type: 'client_credentials', clientId: 'a', clientSecret: 'b' };
    const web = { transport: 'web', url: allowed.url, tool: 'get' };
    for (const [path, body] of [
      ['test', { url: `${allowed.url}/moved` }],
      ['test', { transport: 'web', openapi: { url: `${allowed.url}/moved` } }],
      ['try', { ...web, requests: [request('get', '/moved')] }],
      ['try', { ...web, url: undefined, openapi: { url: `${allowed.url}/document` } }],
      ['try', { ...web, requests: [request('get', '/a')], auth: { ...auth, tokenUrl: beyond } }],
      ['test', { url: `${allowed.url}/far-metadata`, auth }],
      ['test', { url: `${allowed.url}/far-issuer`, auth }],
    ] as any[])
      expect(await outcomeOf(member, 'POST', `/mcp-services/${path}`, body)).not.toBe('invalid_input');
    const { id } = await member.addService({ url: `${allowed.url}/far-issuer`, auth: { type: 'oauth' } });
    await member.request('POST', `/api/mcp-services/${id}/sign-in`);
    await member.request('POST', '/api/alerts/test', { url: `${allowed.url}/moved` });
    expect(allowed.received.map(({ url }) => url)).toEqual(
      expect.arrayContaining(Object.keys(allowed.routes)),
    );
    expect(wire.visits).toBe(0);
  });

  test("a member's service gets none of the gateway's environment variables", async () => {
    const headers = { A: '${OF_THE_ADMIN}', B: '${env:OF_THE_ADMIN}' };
    const entry = { url: `${allowed.url}/mcp`, headers };
    const text = JSON.stringify({ mcpServers: { pasted: entry } });
    await member.request('POST', '/api/mcp-services/import', { text });
    await member.request('POST', '/api/drafts/test', { text });
    await member.addService(entry);
    await until(() => allowed.received.some((each) => each.headers.a));
    expect(JSON.stringify([allowed.received, await member.api('GET', '/mcp-services')])).not.toContain(
      'admins-secret',
    );
  });
});
