import { Gateway } from '../support/gateway.js';
import { onBothDatabases } from '../support/postgres.js';

const NOWHERE = 'http://127.0.0.1:9/mcp';

onBothDatabases('lists', (environment) => {
  const names = ['Küche', 'КУХНЯ', '厨房 100%', 'a_b', 'a\\b', 'Straße', 'İzmir Işık', 'ΣΟΦΟΣ'];
  let gateway, paths;

  beforeAll(async () => {
    gateway = await Gateway.start(await environment());
    const nodes = [];
    for (const name of names) nodes.push(await gateway.addNode({ name }));
    for (const name of names) {
      await gateway.api('POST', `/mcp-servers/${nodes[0].id}/bindings`, { service: { name, url: NOWHERE } });
      await gateway.api('POST', '/keys', { name });
      await gateway.api('POST', '/conversations', { title: name });
    }
    paths = [
      '/mcp-servers',
      '/mcp-services',
      '/keys',
      '/conversations',
      `/mcp-servers/${nodes[0].id}/bindings`,
    ];
  });

  const nameOf = ({ name, title, service }) => name ?? title ?? service.name;

  test.each([
    [' kÜCHE ', ['Küche']],
    ['кухня', ['КУХНЯ']],
    ['厨', ['厨房 100%']],
    ['%', ['厨房 100%']],
    ['a_', ['a_b']],
    ['\\', ['a\\b']],
    ['AßE', ['Straße']],
    ['İzmir Işık', ['İzmir Işık']],
    ['σοφος', ['ΣΟΦΟΣ']],
    ['.*', []],
    ['[(', []],
    ["' OR true --", []],
  ])('a search for %j finds %j in each', async (q, found) => {
    for (const path of paths) {
      const { items, total } = await gateway.api('GET', `${path}?q=${encodeURIComponent(q)}`);
      expect([path, items.map(nameOf), total]).toEqual([path, found, found.length]);
    }
  });

  test('pages join to the whole, and each knows the total, also past the end', async () => {
    for (const path of paths) {
      const whole = await gateway.api('GET', path);
      const pages = await Promise.all(
        [0, 4, 8, 12].map((n) => gateway.api('GET', `${path}?limit=4&offset=${n}`)),
      );
      expect(pages.flatMap(({ items }) => items.map(nameOf))).toEqual(whole.items.map(nameOf));
      expect(pages.map(({ total }) => total)).toEqual(Array(4).fill(whole.items.length));
    }
  });

  test('an id or a filter that Postgres cannot hold finds nothing', async () => {
    const bulk = (body) => gateway.request('POST', '/api/mcp-servers/bulk', { action: 'disable', ...body });
    expect((await bulk({ ids: ['a\0'] })).body.items[0].error.code).toBe('node_not_found');
    expect((await bulk({ filter: { q: '\0' } })).body.total).toBe(0);
    expect((await bulk({ action: 'bind', ids: [], serviceId: '\0' })).body.code).toBe('service_not_found');
  });
});
