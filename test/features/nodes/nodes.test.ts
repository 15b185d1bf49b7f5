import { Gateway } from '../../support/gateway.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

const ADDRESS = 'ws://127.0.0.1:9/mcp/?token=top-secret';

test('an address is masked, survives an edit that sends the mask back, and belongs to one node', async () => {
  const node = await gateway.api('POST', '/mcp-servers', { name: '厨房', address: ` "${ADDRESS}"\u200b\n` });
  expect(node.address).toBe('ws://127.0.0.1:9/mcp/?token=***');
  await gateway.api('PATCH', `/mcp-servers/${node.id}`, { ...node, description: 'Sent back whole' });
  const { body } = await gateway.request('POST', '/api/mcp-servers', { name: 'twin', address: ADDRESS });
  expect(body).toMatchObject({ code: 'address_taken', field: 'address', params: { name: '厨房' } });
});

test.each([
  [
    '/mcp-servers',
    { name: 'a', address: 'https://tools.example/mcp' },
    400,
    'address_is_service_url',
    'address',
  ],
  ['/mcp-servers', { name: 'a', address: 'api.xiaozhi.me' }, 400, 'address_malformed', 'address'],
  ['/mcp-servers', { name: 'a', address: '<请填写你的接入点地址>' }, 400, 'address_placeholder', 'address'],
  [
    '/mcp-servers',
    { name: 'a', address: 'ws://127.0.0.1:9/?token=***' },
    400,
    'mask_without_secret',
    'address',
  ],
  ['/mcp-servers', { name: ' ' }, 400, 'invalid_input', 'name'],
  ['/mcp-servers', { name: 'a\0b' }, 400, 'invalid_input', 'name'],
  ['/mcp-servers', '{"address": "top-secret', 400, 'invalid_json', undefined],
  ['/mcp-servers', `${'['.repeat(70)}${']'.repeat(70)}`, 400, 'too_deep', undefined],
  ['/mcp-services', { name: 'a', url: ADDRESS }, 400, 'url_is_endpoint_address', 'url'],
  ['/mcp-services', { name: 'a' }, 400, 'url_malformed', 'url'],
  [
    '/mcp-services',
    { name: 'a', url: 'http://127.0.0.1:9', headers: { A: 'x\r\nB: y' } },
    400,
    'invalid_input',
    'headers.A',
  ],
  ['/mcp-servers/none/enable', {}, 404, 'node_not_found', undefined],
  ['/mcp-servers/bulk', { action: 'enable' }, 400, 'invalid_input', 'ids'],
  ['/nothing', {}, 404, 'route_not_found', undefined],
])('POST %s with %j is a problem that names its cause', async (path, sent, status, code, field) => {
  const response = await gateway.request('POST', `/api${path}`, sent);
  expect(response.headers.get('content-type')).toContain('application/problem+json');
  expect([response.status, response.body.code, response.body.field]).toEqual([status, code, field]);
  expect(response.text).not.toContain('top-secret');
});

test('a body over 8 MiB is refused, and the limit is named', async () => {
  const { status, body } = await gateway.request('POST', '/api/mcp-servers', {
    name: 'x'.repeat(8 * 1024 * 1024),
  });
  expect([status, body.params.limit]).toEqual([413, '8 MiB']);
});

test('of two requests for one name, one wins and the other is told', async () => {
  const responses = await Promise.all(
    [1, 2].map(() => gateway.request('POST', '/api/mcp-servers', { name: 'raced' })),
  );
  expect(responses.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([201, 409]);
});

test('lists are searched, filtered and paged', async () => {
  for (const name of ['Shop 1', 'shop 2', 'shop 3']) await gateway.addNode({ name });
  await gateway.addNode({ name: 'till', description: 'In the shop', address: 'ws://127.0.0.1:9/till' });
  const page = await gateway.api('GET', '/mcp-servers?q=SHOP&status=disabled&limit=2&offset=1');
  expect(page).toMatchObject({
    items: [{ name: 'shop 2' }, { name: 'shop 3' }],
    total: 3,
    counts: { disabled: 3, disconnected: 1, connected: 0 },
  });
});

test('enabling needs an address, and bulk gives a result for each node', async () => {
  const bare = await gateway.addNode();
  const ready = await gateway.api('POST', '/mcp-servers', {
    name: 'ready',
    address: 'ws://127.0.0.1:9/ready',
  });
  expect((await gateway.request('POST', `/api/mcp-servers/${bare.id}/enable`)).body.code).toBe(
    'address_required',
  );
  const { items } = await gateway.api('POST', '/mcp-servers/bulk', {
    action: 'enable',
    ids: [bare.id, ready.id, 'none'],
  });
  expect(items.map(({ ok, error }) => error?.code ?? ok)).toEqual([
    'address_required',
    true,
    'node_not_found',
  ]);
  expect(await gateway.api('PATCH', `/mcp-servers/${ready.id}`, { name: 'renamed' })).toMatchObject({
    isEnabled: true,
  });
  expect(await gateway.api('PATCH', `/mcp-servers/${ready.id}`, { address: null })).toMatchObject({
    isEnabled: false,
    address: null,
  });
});
