import { Gateway, API_KEY } from '../../support/gateway.js';

const url = 'http://127.0.0.1:9/mcp';
let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

test.each([
  [
    '/mcp-servers/NODE/bindings',
    { service: { name: 'c', url, env: { A: 'b' } }, fixedArguments: { any: { thing: 1 } } },
    ['unused_field service.env'],
  ],
  ['/mcp-services', { name: 'd', url, args: ['x'], env: {} }, ['unused_field args']],
  ['/mcp-servers', { name: 'e', address: null }, undefined],
])('POST %s with %j is accepted with the warnings %j', async (path, body, expected) => {
  const { warnings } = await gateway.api('POST', path.replace('NODE', (await gateway.addNode()).id), body);
  expect(warnings?.map(({ code, field }) => `${code} ${field}`)).toEqual(expected);
  for (const { message, field } of warnings ?? []) expect(message).toContain(field.split('.').at(-1));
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
