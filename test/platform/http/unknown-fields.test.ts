import { sayFault } from '../../../src/contracts/faults.js';
import { translator } from '../../../src/contracts/language.js';
import { Gateway } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf } from '../../support/people.js';
import { STDIO_SERVER } from '../../support/real-services.js';
import { ScriptedService } from '../../support/scripted-service.js';
import { request } from '../../support/web-api.js';

const url = 'http://127.0.0.1:9/mcp';
let gateway, node;

beforeAll(async () => {
  gateway = await Gateway.start(MEMBERS_REACH_LOOPBACK);
  node = await gateway.addNode();
});

test.each([
  ['POST /keys', { name: 'a', readOnly: true }, 'readOnly', 'isReadOnly'],
  ['POST /profiles', { name: 'a', shared: true }, 'shared', 'isShared'],
  [
    'POST /mcp-servers/NODE/bindings',
    { service: { name: 'b', url, header: {} } },
    'service.header',
    'headers',
  ],
  [
    'POST /mcp-servers/NODE/bindings',
    { serviceId: 'a', overrides: { a: { pinned: true } } },
    'overrides.a.pinned',
    'isPinned',
  ],
  ['POST /mcp-services', { name: 'd', url, auth: { type: 'basic', user: 'u' } }, 'auth.user', 'username'],
  [
    'POST /mcp-services',
    { name: 'd', url, requests: [request('a', '/', { querry: {} })] },
    'requests.0.querry',
    'query',
  ],
  ['POST /mcp-servers/bulk', { action: 'disable', filter: { statu: 'connected' } }, 'filter.statu', 'status'],
  ['POST /mcp-servers/import', { text: 'ws://127.0.0.1:9/a', preview: true }, 'preview', 'text'],
  ['POST /mcp-servers/import?previw=true', { text: 'ws://127.0.0.1:9/a' }, 'previw', 'preview'],
  ['GET /calls?nodeid=a', undefined, 'nodeid', 'nodeId'],
])('%s with %j is refused for %s, with the nearest name %s', async (route, body, field, nearest) => {
  const [method, path] = route.replace('NODE', node.id).split(' ');
  const problem = (await gateway.request(method, `/api${path}`, body)).body;
  expect(problem).toMatchObject({
    status: 400,
    code: 'invalid_input',
    field,
    detail: `This route does not take "${field}". The nearest name that it takes is "${nearest}".`,
  });
  expect(sayFault(translator('zh'), problem)).toBe(
    `这个接口不接受“${field}”。它接受的名称中最接近的是“${nearest}”。`,
  );
});

test('a route that takes nothing refuses anything, and does nothing', async () => {
  expect([
    await outcomeOf(gateway, 'DELETE', `/mcp-servers/${node.id}?preview=true`),
    await outcomeOf(gateway, 'DELETE', `/mcp-servers/${node.id}`, { preview: true }),
    await outcomeOf(gateway, 'GET', `/mcp-servers/${node.id}`),
  ]).toEqual(['invalid_input', 'invalid_input', 200]);
});

test('a field that can only be read is refused where it was meant to be set', async () => {
  const { body } = await gateway.request('PATCH', `/api/mcp-servers/${node.id}`, { isEnabled: false });
  expect(body).toMatchObject({ field: 'isEnabled', detail: expect.stringContaining('only be read') });
});

test('an object can be sent back as it was read, but not with an unknown field', async () => {
  const service = await gateway.addService({
    url: (await ScriptedService.start()).url,
    headers: { 'X-Key': 'a' },
  });
  const program = await gateway.addService({ command: process.execPath, args: [STDIO_SERVER] });
  const profile = await gateway.api('POST', '/profiles', { name: 'Toys' });
  const conversation = await gateway.api('POST', '/conversations', { nodeId: node.id });
  await gateway.bind(node, service, { rules: { echo: { limit: { calls: 1, per: 'day' } } } });
  const bindings = `/mcp-servers/${node.id}/bindings`;
  const [binding] = (await gateway.api('GET', bindings)).items;
  const paths = [
    `/mcp-servers/${node.id}`,
    `/mcp-services/${service.id}`,
    `/mcp-services/${program.id}`,
    `/profiles/${profile.id}`,
    `/conversations/${conversation.id}`,
    `/users/${(await addPerson(gateway)).id}`,
    '/settings',
  ];
  const things = await Promise.all(paths.map(async (path) => [path, await gateway.api('GET', path)]));
  for (const [path, read] of [...things, [`${bindings}/${binding.id}`, binding]]) {
    expect([path, await outcomeOf(gateway, 'PATCH', path, read)]).toEqual([path, 200]);
    expect((await gateway.request('PATCH', `/api${path}`, { ...read, nmae: 'a' })).body.field).toBe('nmae');
  }
  expect(await outcomeOf(gateway, 'POST', '/mcp-services/test', service)).toBe(200);
  expect(await outcomeOf(gateway, 'POST', '/mcp-services', { ...program, name: 'copy' })).toBe(201);
});

test('one body tests a service and adds it, and what an addition answers can be sent on', async () => {
  const body = { name: 'tested', description: 'A shop', url: (await ScriptedService.start()).url };
  expect(await outcomeOf(gateway, 'POST', '/mcp-services/test', body)).toBe(200);
  const service = { ...(await gateway.addService(body)), name: 'copied' };
  const user = await gateway.api('POST', '/users', { name: 'invited', role: 'member' });
  expect([
    await outcomeOf(gateway, 'POST', `/mcp-servers/${node.id}/bindings`, { service }),
    await outcomeOf(gateway, 'PATCH', `/users/${user.id}`, user),
  ]).toEqual([201, 200]);
});

test("a sign-in's callback and the chat route may carry what they like", async () => {
  const chat = { messages: [], vendor_field: 1 };
  expect([
    await outcomeOf(gateway, 'POST', '/mcp-services/signed-in', { state: 'a', session_state: 'b' }),
    (await gateway.request('POST', `/openai/${node.id}/v1/chat/completions?api-version=1`, chat)).body.error
      .code,
  ]).toEqual(['sign_in_unexpected', 'provider_missing']);
});
