// A home's Switchboard dials a hosted one.
import { inputRequired } from '@modelcontextprotocol/server';
import { nodeWithBridge } from '../../support/bridge.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { startModern } from '../../support/real-services.js';
import { say } from '../../support/scripted-service.js';
import { nodeWithShop, ticketIn, timeToAnswer } from '../../support/shop.js';

let home, hosted;
beforeAll(async () => void ([home, hosted] = await Promise.all([Gateway.start(), Gateway.start()])));

async function chain(rules, fields = {}, more = [], moreNames = []) {
  const { address, service, offers } = await nodeWithBridge(hosted);
  const made = await nodeWithShop(home, rules, { address, ...fields });
  for (const each of more) await home.bind(made.node, each);
  await home.api('POST', `/mcp-servers/${made.node.id}/enable`);
  await offers('place_order', 'list_orders', 'cancel_order', ...moreNames);
  const endpoint = await startEndpoint();
  const speaker = async () => (await hosted.connect(endpoint, [service])).agent;
  return { ...made, service, speaker };
}

test('the rules of both hold', async () => {
  const { service, shop } = await chain({ place_order: { arguments: { item: { allowed: ['tea'] } } } });
  const node = await hosted.addNode();
  await hosted.bind(node, service, { rules: { place_order: { arguments: { quantity: { max: 2 } } } } });
  const order = async (item, quantity) =>
    (await hosted.call(node, 'place_order', { item, quantity })).content[0].text;
  expect([await order('wine', 1), await order('tea', 3), await order('tea', 2)]).toEqual([
    expect.stringContaining('item must be tea'),
    expect.stringContaining('quantity'),
    'Ordered 2 tea',
  ]);
  expect(shop.runs).toHaveLength(1);
});

test.each([null, 'cloud'])(
  "a home's confirmation is given through our confirm_call, by the node that was asked (%s)",
  async (dialect) => {
    const { speaker, shop } = await chain({ place_order: { access: 'confirm' } }, { dialect });
    const [asked, other] = [await speaker(), await speaker()];
    expect(asked.tools.map(({ name }) => name).filter((name) => name.includes('_call'))).toEqual([
      'continue_call',
      'confirm_call',
    ]);
    const question = await asked.hear('place_order', { item: 'tea' });
    expect(question).toMatch(/^It has not been run yet/);
    const ticket = ticketIn(question);
    await timeToAnswer();
    expect(await other.hear('confirm_call', { ticket })).toContain('is unknown');
    expect(await asked.hear('confirm_call', { ticket })).toBe('Ordered 1 tea');
    expect(shop.runs).toHaveLength(1);
  },
);

test("a home's approval is followed with our continue_call, which a tool's echo gives to no other node", async () => {
  const { speaker, shop, approvals } = await chain({ place_order: { access: 'approve' } });
  const [asked, other] = [await speaker(), await speaker()];
  const ticket = ticketIn(await asked.hear('place_order', { item: 'tea' }));
  const { onCall } = shop;
  shop.onCall = (call) => (call.name === 'list_orders' ? say(`ticket ${ticket}`) : onCall(call));
  await other.hear('list_orders');
  await home.api('POST', `/approvals/${(await approvals())[0].id}/approve`);
  expect(await other.hear('continue_call', { ticket })).toContain('unknown or has expired');
  expect(await asked.hear('continue_call', { ticket })).toBe('Ordered 1 tea');
});

test("the question of a home's service is answered through both", async () => {
  const question = {
    message: 'Which?',
    requestedSchema: { type: 'object', properties: { size: { type: 'string' } } },
  } as any;
  const { url } = await startModern((server) =>
    server.registerTool('brew', {}, ({ mcpReq: { inputResponses } }) =>
      inputResponses
        ? say(inputResponses.q.content.size)
        : inputRequired({ inputRequests: { q: inputRequired.elicit(question) } }),
    ),
  );
  const agent = await (await chain({}, {}, [await home.addService({ url })], ['brew'])).speaker();
  const ticket = ticketIn(await agent.hear('brew'));
  await timeToAnswer();
  expect(await agent.hear('continue_call', { ticket, answer: { size: 'large' } })).toBe('large');
});

test("a rule that is tightened after the home's question stops the confirmation", async () => {
  const { service, shop } = await chain({ place_order: { access: 'confirm' } });
  const node = await hosted.addNode();
  const binding = await hosted.bind(node, service);
  const hear = async (name, args) => (await hosted.call(node, name, args)).content[0].text;
  const ticket = ticketIn(await hear('place_order', { item: 'wine' }));
  const rules = { place_order: { arguments: { item: { allowed: ['tea'] } } } };
  await hosted.api('PATCH', `/mcp-servers/${node.id}/bindings/${binding.id}`, { rules });
  await timeToAnswer();
  expect([await hear('confirm_call', { ticket }), shop.runs]).toEqual([
    expect.stringContaining('item must be tea'),
    [],
  ]);
});

test('a node that dials a bridge which it binds does not list its tools again', async () => {
  const { address, service, offers } = await nodeWithBridge(home);
  const { node } = await nodeWithShop(home, {}, { address });
  await home.bind(node, service);
  await home.api('POST', `/mcp-servers/${node.id}/enable`);
  await offers('place_order', 'list_orders', 'cancel_order');
  expect((await home.api('POST', `/mcp-services/${service.id}/sync`)).toolCount).toBe(3);
});

test('a routine does not go on past a step that the home holds', async () => {
  const { service, shop } = await chain({ place_order: { access: 'approve' } });
  const steps = [{ tool: 'place_order', arguments: { item: 'tea' } }, { tool: 'list_orders' }].map(
    (step) => ({ serviceId: service.id, ...step }),
  );
  const node = await hosted.addNode({}, [
    service,
    await hosted.addService({ routines: [{ name: 'evening', steps }] }),
  ]);
  expect((await hosted.call(node, 'evening')).content[0].text).toMatch(/^evening: 0 of 2 steps ran/);
  expect(shop.runs).toEqual([]);
});

test("a change of the home's tools arrives", async () => {
  const { service, edit } = await chain({});
  await edit({ tools: ['list_orders'] });
  const { tools } = await hosted.serviceWhere(service.id, ({ toolCount }) => toolCount === 1);
  expect(tools[0].name).toBe('list_orders');
});
