import { eventually, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { PROVIDER_KEY, startProvider } from '../../support/provider.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';
import { ticketIn, timeToAnswer } from '../../support/shop.js';
import { manyTools } from '../../support/toolsets.js';

let gateway, cloud, provider, scripted, service;

const order = {
  ...tool('place_order', { item: { type: 'string' }, quantity: { type: 'integer' } }, { required: ['item'] }),
  description: 'Orders groceries',
};

beforeAll(async () => {
  [gateway, cloud, provider] = await Promise.all([Gateway.start(), startEndpoint(), startProvider()]);
  await gateway.api('PUT', '/chat-provider', { baseUrl: provider.baseUrl, apiKey: PROVIDER_KEY, model: 'm' });
});

beforeEach(async () => {
  scripted = await ScriptedService.start([...manyTools(200), order, 'erase_all']);
  service = await gateway.addService({ url: scripted.url });
});

async function speaker(choices = {}, fields = {}) {
  const agent = cloud.agent(`token-${service.name}`);
  const node = await gateway.api('POST', '/mcp-servers', {
    name: `for ${service.name}`,
    address: agent.address,
    listing: 'fit',
    ...fields,
  });
  await gateway.bind(node, service, choices);
  await gateway.api('POST', `/mcp-servers/${node.id}/enable`);
  await until(() => agent.tools);
  return { agent, node, use: (name, args?) => agent.hear('use_tool', { name, arguments: args }) };
}

const findingsOf = async (node) => (await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings;

test('a tool behind the search runs in two calls, or by its name, and is recorded as itself', async () => {
  const { agent, node, use } = await speaker();
  expect(namesOf(agent.tools)).toEqual(['find_tools', 'use_tool']);
  expect(agent.tools[0].description).toContain('place_order');

  const found = await agent.hear('find_tools', { query: 'order some groceries' });
  expect(found).toMatch(/^Do not call these directly. Call use_tool,/);
  expect(JSON.parse(found.split('\n')[1])).toEqual({
    name: 'place_order',
    description: order.description,
    parameters: order.inputSchema,
  });
  await use('place_order', { item: 'rice', quantity: '2' });
  await use('place_order', '{"item": "rice", "quantity": 2}');
  await agent.hear('use_tool', { name: ' place_order', item: 'rice', quantity: 2 });
  await agent.hear('place_order', { item: 'rice', quantity: 2 });
  expect(scripted.runs.map((run) => run.arguments)).toEqual(Array(4).fill({ item: 'rice', quantity: 2 }));
  await eventually(async () => {
    const { items } = await gateway.api('GET', `/calls?nodeId=${node.id}`);
    expect(items.map((call) => call.tool)).toEqual([...Array(4).fill('place_order'), 'find_tools']);
  });
  expect(agent.faults).toEqual([]);
});

test('the best five come with parameters and the next by name, and the API gives the same', async () => {
  const { agent, node } = await speaker({ overrides: { report_1: { isPinned: true } } });
  const heard = await agent.hear('find_tools', { query: 'report' });
  const { tools, origins, reply } = await gateway.api('GET', `/mcp-servers/${node.id}/tools?q=report`);
  const lines = heard.split('\n');
  const names = [...lines.slice(1, 6).map((line) => JSON.parse(line).name), ...lines[6].match(/report_\d+/g)];
  expect([reply, namesOf(tools), tools.length]).toEqual([heard, names, 20]);
  expect(origins.filter(({ isListed }) => isListed)).toMatchObject([{ name: 'report_1', isPinned: true }]);
  expect(await agent.hear('find_tools', { query: 'plase_ordr' })).toMatch(/No tool.*names: place_order/);
});

test('a wrong name gets the nearest ones, and wrong arguments get the parameters', async () => {
  const { use } = await speaker();
  expect(await use('placeOrder')).toMatch(/no tool named placeOrder. The nearest names: place_order/);
  for (const args of [{}, { item: 'rice', amount: 3 }, { item: 'rice', quantity: 'lots' }])
    expect(await use('place_order', args)).toMatch(/was not run.*"quantity":{"type":"integer"}/);
  for (const args of ['{"item":', '[1]', 7, `${'{"a":'.repeat(99)}1${'}'.repeat(99)}`])
    expect(await use('place_order', args)).toContain('a valid JSON object');
  expect(await use(undefined, {})).toContain('the name of a tool');
  expect(scripted.runs).toEqual([]);

  scripted.onCall = () => ({ ...say('No such item'), isError: true });
  expect(await use('place_order', { item: '?' })).toMatch(/No such item\n.*"quantity"/);
});

test('arguments beyond the declared ones pass only where the tool allows them', async () => {
  const a = { a: { type: 'string' } };
  scripted.tools.push(
    tool('open', a, { additionalProperties: true }),
    tool('demanding', a, { required: ['b'] }),
    tool('bare', {}, { additionalProperties: false }),
  );
  await gateway.api('POST', `/mcp-services/${service.id}/sync`);
  const { use } = await speaker();
  for (const name of ['open', 'demanding', 'bare']) await use(name, { b: 1 });
  expect(namesOf(scripted.runs)).toEqual(['open', 'demanding']);
});

test('selection and rules hold behind the search', async () => {
  const { agent, node, use } = await speaker({
    tools: [...namesOf(manyTools(200)), 'place_order'],
    fixedArguments: { year: 2020 },
    rules: { place_order: { arguments: { quantity: { max: 3 } }, otherwise: 'confirm' } },
  });
  const everything = [
    JSON.stringify(agent.tools),
    await agent.hear('find_tools', { query: 'erase' }),
    await use('erase_al'),
  ];
  expect(everything.join()).not.toContain('erase_all');
  expect(await use('erase_all')).toContain('no tool named');
  expect(await agent.hear('find_tools', { query: 'report_3' })).not.toContain('year');
  expect(await use('report_3', { year: 1999 })).toContain('{"year":2020}');

  const tooMany = { name: 'place_order', arguments: { item: 'rice', quantity: 9 } };
  const check = await gateway.api('POST', `/mcp-servers/${node.id}/check`, {
    name: 'use_tool',
    arguments: tooMany,
  });
  expect(check.verdict).toBe('confirm');
  const ticket = ticketIn(await agent.hear('use_tool', tooMany));
  expect(scripted.runs).toHaveLength(1);
  await timeToAnswer();
  expect(await use('confirm_call', { ticket })).toContain('place_order ran');
  expect(scripted.runs).toHaveLength(2);
});

test('a late call and its repeat are one, whichever of them goes through use_tool', async () => {
  const { agent, use } = await speaker({}, { deadlineMs: 200 });
  const release = scripted.hold();
  const tickets = [
    await agent.hear('report_1'),
    await use('report_1'),
    await use('report_2'),
    await agent.hear('report_2'),
  ].map(ticketIn);
  release();
  expect([tickets[1], tickets[3], scripted.runs.length]).toEqual([tickets[0], tickets[2], 2]);
});

test('a node that lists all does so until it is told to fit, and then follows the budget', async () => {
  const { agent, node } = await speaker({ overrides: { report_0: { isPinned: true } } }, { listing: 'all' });
  const functions = async () =>
    (await gateway.api('GET', `/mcp-servers/${node.id}/tools?format=openai`)).tools;
  expect([node.listing, agent.tools.length, (await functions()).length]).toEqual(['all', 203, 202]);
  expect(await agent.hear('find_tools', { query: 'x' })).toContain('no tool named');
  expect((await findingsOf(node))[0]).toMatchObject({
    code: 'too_many_tools',
    remedy: expect.stringContaining('Fit'),
  });

  await gateway.api('PATCH', `/mcp-servers/${node.id}`, { listing: 'fit' });
  await eventually(() => expect(namesOf(agent.tools)).toEqual(['report_0', 'find_tools', 'use_tool']));
  expect(await functions()).toHaveLength(3);
  expect((await findingsOf(node)).filter(({ code }) => /too_many|budget/.test(code))).toEqual([]);

  await gateway.api('PATCH', '/settings', { tokenBudget: 100_000 });
  await until(() => agent.tools?.length === 203);
  expect(await functions()).toHaveLength(3);
  await gateway.api('PATCH', '/settings', { tokenBudget: 280 });
  expect(await findingsOf(node)).toContainEqual(
    expect.objectContaining({ code: 'budget_too_small', evidence: expect.stringContaining('report_0') }),
  );
  await gateway.api('PATCH', '/settings', { tokenBudget: 8000 });
});

test('a standard endpoint gets every tool, and a new node fits unless it is told to list all', async () => {
  expect((await speaker({}, { dialect: 'standard' })).agent.tools).toHaveLength(202);
  const listingAfter = async (query, text) => {
    const { items } = await gateway.api('POST', `/mcp-servers/import${query}`, { text });
    return (await gateway.node(items[0].id)).listing;
  };
  expect((await gateway.addNode()).listing).toBe('fit');
  expect(await listingAfter('', 'old,ws://127.0.0.1:9/mcp/?token=1')).toBe('fit');
  expect(await listingAfter('?listing=all', 'old,ws://127.0.0.1:9/mcp/?token=2')).toBe('fit');
  expect(await listingAfter('?listing=all', 'new,ws://127.0.0.1:9/mcp/?token=3')).toBe('all');
});

describe('in chat', () => {
  const complete = (node, fields = {}) =>
    gateway.request('POST', `/openai/${node.id}/v1/chat/completions`, {
      messages: [{ role: 'user', content: 'Rice, please' }],
      ...fields,
    });
  const offered = () => provider.requests.map(({ tools }) => tools.length);
  const useOrder = ['use_tool', { name: 'place_order', arguments: { item: 'rice' } }];

  test.each([false, true])(
    'a list that the provider refuses for its length is folded (stream: %s)',
    async (stream) => {
      const node = await gateway.addNode({ listing: 'all' }, [service]);
      provider.calls([useOrder]);
      expect((await complete(node, { stream })).status).toBe(200);
      expect([offered(), scripted.runs.length]).toEqual([[202, 2, 2], 1]);
    },
  );

  test('another refusal, or a second one, reaches the caller', async () => {
    const node = await gateway.addNode({ listing: 'all' }, [service]);
    provider.calls([]);
    provider.script = () => ({ refusal: 'The maximum context length is exceeded' });
    expect((await complete(node)).body.error.message).toContain('context length');
    expect(offered()).toEqual([202, 2]);
    provider.requests.length = 0;
    expect((await complete(node, { stream_options: {} })).status).toBe(400);
    expect(offered()).toEqual([202]);
  });

  test('a node that fits is folded at once, and a choice can name a tool behind the search', async () => {
    const node = await gateway.addNode({ listing: 'fit' }, [service]);
    const named = { type: 'function', function: { name: 'report_5' } };
    provider.calls([useOrder, ['report_5', {}]]);
    await complete(node);
    expect([offered(), scripted.runs.length]).toEqual([[2, 2], 2]);
    for (const tool_choice of [
      named,
      { type: 'allowed_tools', allowed_tools: { mode: 'auto', tools: [named] } },
    ]) {
      provider.calls([useOrder, ['report_5', {}]]);
      const { body } = await complete(node, { tool_choice });
      expect(provider.requests[0].tools.map((each) => each.function.name)).toEqual(['report_5']);
      expect(body.choices[0].message.content).toMatch(/no tool named use_tool.*report_5 ran/);
    }
    expect(textOf(await gateway.call(node, 'find_tools', { query: 'groceries' }))).toContain('place_order');
  });
});
