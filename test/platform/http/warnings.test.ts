import { unique } from '../../support/basics.js';
import { borrowGateway } from '../../support/borrowed-gateway.js';
import { API_KEY } from '../../support/gateway.js';

const url = 'http://127.0.0.1:9/mcp';
let gateway;

beforeAll(async () => {
  gateway = await borrowGateway();
});

test.each([
  ['/keys', { name: 'a', readOnly: true }, ['unknown_field readOnly']],
  [
    '/mcp-servers/NODE/bindings',
    { service: { name: 'b', url, header: {} }, tool: ['a'], overrides: { a: { title: 'x' } } },
    ['unknown_field service.header', 'unknown_field tool', 'unknown_field overrides.a.title'],
  ],
  [
    '/mcp-servers/NODE/bindings',
    { service: { name: 'c', url, env: { A: 'b' } }, fixedArguments: { any: { thing: 1 } } },
    ['unused_field service.env'],
  ],
  [
    '/mcp-services',
    { name: 'd', url, args: ['x'], env: {}, auth: { type: 'bearer', token: 't', user: 'u' } },
    ['unused_field args', 'unknown_field auth.user'],
  ],
  [
    '/mcp-servers/bulk',
    { action: 'disable', filter: { q: 'none', state: 'connected' } },
    ['unknown_field filter.state'],
  ],
  [
    '/mcp-servers/import?previw=true',
    { text: 'ws://127.0.0.1:9/a', preview: true },
    ['unknown_field preview', 'unknown_parameter previw'],
  ],
  ['/mcp-servers/NODE/call', { name: 'a', args: { b: 1 } }, ['unknown_field args']],
  ['/mcp-servers/NODE/disable', { force: true }, ['unknown_field force']],
  ['/mcp-servers', { name: 'e', address: null }, undefined],
])('POST %s with %j is accepted with the warnings %j', async (path, body, expected) => {
  const { warnings } = await gateway.api('POST', path.replace('NODE', (await gateway.addNode()).id), body);
  expect(warnings?.map(({ code, field }) => `${code} ${field}`)).toEqual(expected);
  for (const { message, field } of warnings ?? []) expect(message).toContain(field.split('.').at(-1));
});

test('a response with no body names them in a header, and a flood of them is cut short', async () => {
  const { status, headers } = await gateway.request(
    'DELETE',
    `/api/mcp-servers/${(await gateway.addNode()).id}?预览%0A=1`,
  );
  expect([status, decodeURIComponent(headers.get('switchboard-ignored'))]).toEqual([204, '预览\n']);
  const flood = Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [`字段${n}`.repeat(9), 1]));
  expect(
    (await gateway.api('POST', '/mcp-servers', { name: unique('node'), ...flood })).warnings,
  ).toHaveLength(100);
});

test('the OpenAPI document has them', async () => {
  const { components, paths } = await gateway.api('GET', '/docs/openapi.json');
  for (const schema of [
    components.schemas.Binding,
    paths['/api/keys'].post.responses[201].content['application/json'].schema,
  ])
    expect(schema.properties.warnings).toEqual({ $ref: '#/components/schemas/Warnings' });
});

test.each([
  ['GET', '/api/mcp-servers/%E0', {}, 'invalid_url'],
  ['GET', '/api/mcp-servers/100%/tools', {}, 'invalid_url'],
  ['POST', '/api/mcp-servers', { 'content-type': 'application/json; charset=gbk' }, 'request_unreadable'],
  ['POST', '/api/mcp-servers', { 'content-encoding': 'gzip' }, 'request_unreadable'],
])('%s %s with %j is not blamed on its JSON', async (method, path, headers, code) => {
  const body = method === 'POST' ? { name: 'a' } : undefined;
  const response = await gateway.request(method, path, body, {
    authorization: `Bearer ${API_KEY}`,
    ...headers,
  });
  expect([response.status, response.body.code]).toEqual([400, code]);
});
