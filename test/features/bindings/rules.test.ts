import { Gateway, namesOf } from '../../support/gateway.js';
import { tool } from '../../support/scripted-service.js';
import { nodeWithShop, startShop } from '../../support/shop.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

const toolsOf = async (node) => (await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools;
const onOrder = (bounds, more = {}) => ({ place_order: { arguments: bounds, ...more } });

test.each([
  [{ order: {} }, 'rules.order', 'The nearest is place_order.'],
  [{ constructor: {} }, 'rules.constructor', 'no tool constructor'],
  [onOrder({ Quantity: { max: 3 } }), 'rules.place_order.arguments.Quantity', 'The nearest is quantity.'],
  [{ '*': { arguments: { quantiy: { max: 3 } } } }, 'rules.*.arguments.quantiy', 'The nearest is quantity.'],
  [onOrder({ quantity: { maximum: 3 } }), 'rules.place_order.arguments.quantity.maximum', 'takes is "max"'],
  [
    onOrder({ quantity: { min: 4, max: 3 } }),
    'rules.place_order.arguments.quantity.min',
    'larger than the maximum',
  ],
  [onOrder({ shop: { value: 'twelve' } }), 'rules.place_order.arguments.shop', 'It takes: integer.'],
  [{ '*': { acess: 'confirm' } }, 'rules.*.acess', 'takes is "access"'],
  [{ '*': { hours: { from: '7', to: '21:00' } } }, 'rules.*.hours.from', '07:30'],
  [{ '*': { limit: { calls: 0, per: 'day' } } }, 'rules.*.limit.calls', 'at least 1'],
])('%j is refused', async (rules, field, detail) => {
  const { status, body } = await (await nodeWithShop(gateway, {})).edit({ rules });
  expect([status, body.field, body.detail]).toEqual([400, field, expect.stringContaining(detail)]);
});

test('a service that was to be created with a wrong rule is not left behind', async () => {
  const node = await gateway.addNode();
  const body = { service: { name: 'unwanted', url: (await startShop()).url }, rules: { order: {} } };
  expect((await gateway.request('POST', `/api/mcp-servers/${node.id}/bindings`, body)).body.code).toBe(
    'rule_tool_unknown',
  );
  expect((await gateway.api('GET', '/mcp-services?q=unwanted')).total).toBe(0);
});

test('what will not work as meant is saved with a warning', async () => {
  const { edit } = await nodeWithShop(gateway, {});
  const warningsOf = async (body) =>
    (await edit(body)).body.warnings?.map(({ code, field }) => `${code} ${field}`);
  expect(await warningsOf({ fixedArguments: { Shop: 1, quantity: '21°C', id: '7' } })).toEqual([
    'fixed_argument_unfit fixedArguments.Shop',
    'fixed_argument_unfit fixedArguments.quantity',
  ]);
  expect(
    await warningsOf({
      rules: { '*': { access: 'approve', limit: { calls: 1, per: 'day' }, arguments: { item: { max: 1 } } } },
    }),
  ).toEqual([
    'webhook_missing rules',
    'public_url_missing rules',
    'time_zone_missing rules',
    'tool_withheld rules.*.arguments.item',
  ]);
  expect(await warningsOf({ rules: { '*': { access: 'confirm' } } })).toBeUndefined();
});

test.each([
  ['place_order', ['list_orders', 'cancel_order']],
  ['*', []],
])(
  'a renamed parameter withholds what the rule for %s covered, and blocks no other edit',
  async (key, left) => {
    const rules = { [key]: { arguments: { quantity: { max: 3 } } } };
    const { shop, service, node, edit, hear } = await nodeWithShop(gateway, rules);
    shop.tools[0] = tool('place_order', { quantities: { type: 'integer' } });
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    expect(namesOf(await toolsOf(node))).toEqual(left);
    expect([await hear('place_order', { quantities: 500 }), shop.runs]).toEqual([
      expect.stringContaining('no tool named'),
      [],
    ]);
    const { findings } = await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`);
    expect(findings.find(({ code }) => code === 'rule_unfit').evidence).toMatch(
      /place_order.*The nearest is quantities/,
    );
    expect((await edit({ rules: { ...rules, list_orders: { access: 'confirm' } } })).status).toBe(200);
  },
);

test('copying bindings copies their rules, and says who would lose their own', async () => {
  const { node: source, service } = await nodeWithShop(gateway, onOrder({ quantity: { max: 3 } }));
  const node = await gateway.addNode();
  await gateway.bind(node, service, { rules: { '*': { access: 'approve' } } });
  const body = { action: 'copy-bindings', ids: [node.id], fromNodeId: source.id };
  expect((await gateway.api('POST', '/mcp-servers/bulk?preview=true', body)).items[0].losesChoices).toBe(
    true,
  );
  await gateway.api('POST', '/mcp-servers/bulk', body);
  const [copy] = (await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items;
  expect([copy.rules, copy.reviewedTools.length]).toEqual([onOrder({ quantity: { max: 3 } }), 3]);
});

test('a check says what would happen, and nothing does', async () => {
  const rules = onOrder(
    { quantity: { max: 3, default: 1 }, shop: { value: '12' } },
    { otherwise: 'approve', limit: { calls: 1, per: 'hour' } },
  );
  const { node, shop, hear, approvals } = await nodeWithShop(gateway, rules);
  const check = (args, name = 'place_order') =>
    gateway.api('POST', `/mcp-servers/${node.id}/check`, { name, arguments: args });
  expect(await check({ item: 'tea' })).toEqual({
    verdict: 'allow',
    arguments: { item: 'tea', quantity: 1, shop: 12 },
  });
  expect(await check({ item: 'tea', quantity: 500 })).toMatchObject({
    verdict: 'approve',
    rule: { tool: 'place_order', arguments: { quantity: { max: 3 } } },
  });
  expect(await check({}, 'fly')).toEqual({
    verdict: 'refuse',
    reason: expect.stringContaining('no tool named fly'),
  });
  expect([shop.runs, await approvals()]).toEqual([[], []]);
  expect(await hear('place_order', { item: 'tea' })).toBe('Ordered 1 tea');
  expect((await check({ item: 'tea' })).reason).toContain('Try again in 60 minutes.');
});

test('a built-in is listed only where a rule needs it, and gives way to a tool of its name', async () => {
  const { node, shop, service, edit, hear } = await nodeWithShop(gateway, {}, { dialect: 'standard' });
  const builtIns = async (rules) => {
    await edit({ rules });
    return (await toolsOf(node)).map(({ name }) => name).slice(3);
  };
  expect(await builtIns(onOrder({ quantity: { max: 3 } }))).toEqual([]);
  expect(await builtIns(onOrder({ quantity: { max: 3 } }, { otherwise: 'approve' }))).toEqual([
    'continue_call',
  ]);
  expect(await builtIns({ '*': { access: 'confirm' } })).toEqual(['confirm_call']);
  shop.tools.push(tool('confirm_call'));
  await gateway.api('POST', `/mcp-services/${service.id}/sync`);
  expect(await builtIns({ confirm_call: { access: 'confirm' } })).toEqual([
    'confirm_call',
    'switchboard_confirm_call',
  ]);
  expect(await hear('confirm_call')).toMatch(/call switchboard_confirm_call with ticket \w+$/);
});

test('a tool that loses a parameter which * bounds is held back until someone has looked', async () => {
  const { shop, service, node, hear, edit } = await nodeWithShop(gateway, {
    '*': { arguments: { quantity: { max: 3 } } },
  });
  shop.tools = [tool('place_order', { qty: { type: 'integer' } }), tool('list_orders', { quantity: {} })];
  await gateway.api('POST', `/mcp-services/${service.id}/sync`);
  expect([await hear('place_order', { qty: 500 }), shop.runs]).toEqual([
    expect.stringContaining('no tool named'),
    [],
  ]);
  expect((await edit({ isActive: true })).body.reviewedTools).toEqual(['list_orders']);
  await edit({ reviewedTools: ['list_orders', 'place_order'] });
  expect(namesOf(await toolsOf(node))).toContain('place_order');
});

test('a rule does not release a held-back tool that the edit leaves unreviewed, nor does a later edit', async () => {
  const { shop, service, node, edit } = await nodeWithShop(gateway, onOrder({ quantity: { max: 3 } }));
  shop.tools = [...shop.tools, tool('pay')];
  await gateway.api('POST', `/mcp-services/${service.id}/sync`);
  const rules = { pay: { limit: { calls: 1, per: 'day' } } };
  await edit({ rules, reviewedTools: ['place_order'] });
  await edit({ rules: { ...rules, ...onOrder({ quantity: { max: 4 } }) } });
  expect(namesOf(await toolsOf(node))).toEqual(['place_order']);
});

test.each([
  [{ shop: 7 }, undefined, { max: 3 }, true],
  [{}, { value: 1 }, { value: 2 }, true],
  [{}, { allowed: [1] }, { allowed: [2] }, true],
  [{}, { max: 1 }, { min: 2 }, true],
  [{}, { default: 5 }, { max: 3 }, true],
  [{}, { max: 3 }, { isHidden: true }, true],
  [{ shop: 7 }, undefined, { value: 2 }, false],
  [{}, { max: 5 }, { min: 2, max: 9 }, false],
  [{}, { allowed: [1, 2] }, { min: 2 }, false],
])(
  'fixed %j, for all %j and its own %j contradict each other: %s',
  async (fixedArguments, all, own, does) => {
    const rules = { ...(all && { '*': { arguments: { shop: all } } }), ...onOrder({ shop: own }) };
    const { body } = await (await nodeWithShop(gateway, {})).edit({ fixedArguments, rules });
    expect(body.warnings?.map(({ code }) => code)).toEqual(does ? ['bounds_contradict'] : undefined);
  },
);
