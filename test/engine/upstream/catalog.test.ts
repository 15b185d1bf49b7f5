import { isSameCatalog } from '../../../src/engine/upstream/same-catalog.js';
import { until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../../support/gateway.js';
import { ScriptedService, tool } from '../../support/scripted-service.js';

let gateway, cloud;

beforeAll(async () => {
  [gateway, cloud] = await Promise.all([Gateway.start({ SWITCHBOARD_SYNC_MS: '500' }), startEndpoint()]);
});

async function connected(tools) {
  const scripted = await ScriptedService.start(tools);
  const service = await gateway.addService({ url: scripted.url });
  const readings = (more) => {
    const wanted = scripted.count('tools/list') + more;
    return until(() => scripted.count('tools/list') >= wanted);
  };
  return { scripted, service, readings, ...(await gateway.connect(cloud, [service])) };
}

test.each([
  ['is unchanged', () => {}],
  ['comes in another order each time', (scripted) => scripted.tools.push(scripted.tools.shift())],
])(
  'a catalog that %s is not written again, and costs no socket, also at a sync by hand',
  async (_, shuffle) => {
    const { scripted, service, agent, readings } = await connected(['a', 'b', 'c']);
    scripted.intercept = ({ method }) => {
      if (method === 'tools/list') shuffle(scripted);
    };
    await readings(4);
    expect((await gateway.api('GET', `/mcp-services/${service.id}`)).syncedAt).toBe(service.syncedAt);
    const synced = await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    await readings(2);
    expect([namesOf(synced.tools), synced.syncedAt > service.syncedAt, agent.connections]).toEqual([
      ['a', 'b', 'c'],
      true,
      1,
    ]);
  },
);

test('a catalog that keeps changing gets a finding', async () => {
  const { scripted, node } = await connected(['time']);
  scripted.intercept = () => void (scripted.tools[0].description = `It is ${scripted.received.length}`);
  const finding = await until(async () =>
    (await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings.find(
      ({ code }) => code === 'catalog_unstable',
    ),
  );
  expect(finding).toMatchObject({ severity: 'warning', evidence: expect.stringContaining('keeps changing') });
});

test.each([
  [{ required: ['a', 'b'], properties: { a: { enum: [1, 2] }, b: {} } }, true],
  [{ properties: { b: {}, a: { enum: [2, 1] } }, required: ['b', 'a'], title: undefined }, true],
  [{ required: ['a'], properties: { a: { enum: [1, 2] }, b: {} } }, false],
  [{ required: ['a', 'b'], properties: { a: { enum: [1, '2'] }, b: {} } }, false],
])('a tool with the schema %j is the same as before: %s', (schema, isSame) => {
  const catalogWith = (more): any => ({ tools: [tool('a', {}, more)] });
  expect(
    isSameCatalog(
      catalogWith(schema),
      catalogWith({ required: ['a', 'b'], properties: { a: { enum: [1, 2] }, b: {} } }),
    ),
  ).toBe(isSame);
});
