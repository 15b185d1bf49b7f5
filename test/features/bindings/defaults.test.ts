import '../../../src/app/drivers.js';
import { translator } from '../../../src/contracts/language.js';
import { shippedTemplates, templateDefaultsFor } from '../../../src/features/discover/templates.js';
import { eventually, scratchFolder, unique } from '../../support/basics.js';
import { Gateway, namesOf, textOf } from '../../support/gateway.js';
import { outcomeOf } from '../../support/people.js';
import { scriptOf } from '../../support/real-services.js';
import { ScriptedService, tool } from '../../support/scripted-service.js';
import { nodeWithShop, startShop } from '../../support/shop.js';
import { openApi, startWebApi } from '../../support/web-api.js';

const DEFAULTS = {
  tools: ['place_order'],
  rules: { place_order: { access: 'approve' } },
  devices: { allowed: ['light'] },
  overrides: { place_order: { name: 'buy' } },
};

let gateway;
beforeAll(async () => {
  gateway = await Gateway.start();
});

const toolsOf = async ({ id }) => namesOf((await gateway.api('GET', `/mcp-servers/${id}/tools`)).tools);
const bindingOf = async ({ id }) => (await gateway.api('GET', `/mcp-servers/${id}/bindings`)).items[0];
const sync = ({ id }) => gateway.api('POST', `/mcp-services/${id}/sync`);

describe("a service's defaults", () => {
  test('give a new binding each field that it leaves out, and change no binding that exists', async () => {
    const service = await gateway.addService({ url: (await startShop()).url, defaults: DEFAULTS });
    const [plain, chosen] = [await gateway.addNode({}, [service]), await gateway.addNode()];
    expect(await gateway.bind(chosen, service, { tools: null })).toMatchObject({ ...DEFAULTS, tools: null });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { defaults: {} });
    expect(await bindingOf(plain)).toMatchObject(DEFAULTS);
  });

  test('are all tools for an ordinary service, also those that come later', async () => {
    const scripted = await ScriptedService.start(['add']);
    const { service, node } = await gateway.nodeWith({ url: scripted.url });
    scripted.tools.push(tool('subtract'));
    await sync(service);
    expect([service.defaults.tools, await toolsOf(node)]).toEqual([null, ['add', 'subtract']]);
  });

  test('reach a binding that was made before its tools were known, except where it has been edited', async () => {
    const shop = await startShop();
    await shop.stop();
    const service = await gateway.addService({ url: shop.url, defaults: DEFAULTS });
    const [plain, edited] = [await gateway.addNode({}, [service]), await gateway.addNode({}, [service])];
    await gateway.api('PATCH', `/mcp-servers/${edited.id}/bindings/${(await bindingOf(edited)).id}`, {
      tools: null,
    });
    await shop.listen();
    await sync(service);
    expect([await toolsOf(plain), await toolsOf(edited)]).toEqual([
      ['buy'],
      ['buy', 'list_orders', 'cancel_order'],
    ]);
    expect(textOf(await gateway.call(plain, 'buy', { item: 'tea' }))).toContain('approval');
  });

  test('hold no secret', async () => {
    const defaults = { rules: { '*': { arguments: { pin: { value: '4711' } } } } };
    const body = { name: unique('service'), url: 'http://127.0.0.1:9', defaults };
    expect(await outcomeOf(gateway, 'POST', '/mcp-services', body)).toBe('invalid_input');
  });
});

test('OpenAPI starts with its reading operations, also where the document arrives after the binding', async () => {
  const api = await startWebApi();
  const paths: any = { '/items': { get: { operationId: 'list' }, post: { operationId: 'add' } } };
  const service = await gateway.addService({ openapi: { url: `${api.url}/doc.json` } });
  const early = await gateway.addNode({}, [service]);
  api.routes['/doc.json'] = openApi(paths);
  await sync(service);
  const late = await gateway.addNode({}, [service]);

  paths['/factory-reset'] = { delete: { operationId: 'reset' } };
  await sync(service);
  expect([await toolsOf(early), await toolsOf(late)]).toEqual([['list'], ['list']]);
});

test("a config entry's allowedTools are all that it offers", async () => {
  const name = unique('shop');
  const text = JSON.stringify({
    mcpServers: { [name]: { url: (await startShop()).url, allowedTools: ['list_orders'] } },
  });
  const { items, warnings } = await gateway.api('POST', '/mcp-services/import', { text });
  const node = await gateway.addNode({}, items);
  await eventually(async () => expect([await toolsOf(node), warnings]).toEqual([['list_orders'], undefined]));
});

test('the Memory template brings its defaults, and gives each node of a profile its own file', async () => {
  const { text, tools, rules } = shippedTemplates(translator('en'), scratchFolder()).find(
    ({ id }) => id === 'memory',
  );
  const config = JSON.parse(text);
  Object.assign(config.servers.memory, { command: process.execPath, args: [scriptOf('memory')] });
  const draft = { text: JSON.stringify(config) };
  const [{ needs }] = (await gateway.api('POST', '/drafts', draft)).items;
  const profile = await gateway.api('POST', '/profiles', { name: unique('profile') });
  const nodes = [
    await gateway.addNode({ profileId: profile.id }),
    await gateway.addNode({ profileId: profile.id }),
  ];
  const { id } = await gateway.api('POST', '/drafts/add', {
    ...draft,
    values: { [needs[0].id]: needs[0].default },
  });
  await gateway.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: id });
  await sync({ id });
  expect(await bindingOf(nodes[0])).toMatchObject({ tools, rules });

  await gateway.call(nodes[0], 'create_entities', {
    entities: [{ name: 'Willow', entityType: 'cat', observations: [] }],
  });
  const knows = async (node) =>
    textOf(await gateway.call(node, 'search_nodes', { query: 'Willow' })).includes('Willow');
  expect([await knows(nodes[0]), await knows(nodes[1])]).toEqual([true, false]);
});

test.each([
  ['npx -y @notionhq/notion-mcp-server@latest', 'API-post-search'],
  ['npx tavily-mcp', 'tavily_search'],
  ['https://mcp.exa.ai/mcp/?key=***', 'web_search_exa'],
  ['npx -y my-tavily-mcp', undefined],
  ['python calculator.py', undefined],
])('what is pasted as %s is known by a template that starts with %s', (target, first) => {
  expect(templateDefaultsFor(target)?.tools[0]).toBe(first);
});

describe('when a service renames', () => {
  test('a parameter that is fixed, its tool is withheld until the value has moved', async () => {
    const scripted = await ScriptedService.start([tool('light', { room: { type: 'string' } }), 'time']);
    const [service, node] = [await gateway.addService({ url: scripted.url }), await gateway.addNode()];
    const { id } = await gateway.bind(node, service, { fixedArguments: { room: 'Nursery' } });
    scripted.tools[0] = tool('light', { area: { type: 'string' } });
    await sync(service);
    expect(await toolsOf(node)).toEqual(['time']);
    await gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${id}`, {
      fixedArguments: { area: 'Nursery' },
    });
    expect(textOf(await gateway.call(node, 'light', { area: 'Hall' }))).toBe(
      'light ran with {"area":"Nursery"}',
    );
  });

  test("a tool, its tick, rule, pin, selection and the day's count move together", async () => {
    const rule = { limit: { calls: 1, per: 'day' } };
    const { shop, service, node, edit, hear } = await nodeWithShop(gateway, { place_order: rule });
    const override = { isPinned: true, select: 'total' };
    await edit({ tools: ['place_order'], overrides: { place_order: override } });
    await hear('place_order', { item: 'tea' });
    expect((await edit({ renamedTools: { place_order: 'list_orders' } })).body.detail).toContain(
      'was not renamed',
    );

    shop.tools[0].name = 'buy';
    await sync(service);
    const { tools, rules, overrides } = (await edit({ renamedTools: { place_order: 'buy' } })).body;
    expect([tools, rules, overrides]).toEqual([['buy'], { buy: rule }, { buy: override }]);
    expect([await hear('buy', { item: 'tea' }), await toolsOf(node)]).toEqual([
      expect.stringContaining('tomorrow'),
      ['buy'],
    ]);
  });
});
