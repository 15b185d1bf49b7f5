import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { copyPackage } from '../../support/package-copy.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf, withKey } from '../../support/people.js';
import { ScriptedService } from '../../support/scripted-service.js';
import { nodeWithShop } from '../../support/shop.js';

let gateway, endpoint, scripted;

beforeAll(async () => {
  [gateway, endpoint, scripted] = await Promise.all([
    Gateway.start(MEMBERS_REACH_LOOPBACK),
    startEndpoint(),
    ScriptedService.start(),
  ]);
  await gateway.api('PATCH', '/settings', { storeBodies: true });
});

const twoMembers = async () => [await addPerson(gateway), await addPerson(gateway)];
const namesIn = async (client, path) => (await client.api('GET', path)).items.map(({ name }) => name);

test('names and the default profile are per owner', async () => {
  const members = await twoMembers();
  for (const member of members) {
    const profile = await member.api('POST', '/profiles', { name: 'Home', isDefault: true });
    await member.addService({ name: 'lights', url: scripted.url });
    expect(await member.addNode({ name: 'Kitchen' })).toMatchObject({
      ownerId: member.id,
      profileId: profile.id,
    });
    expect(await outcomeOf(member, 'POST', '/mcp-servers', { name: 'Kitchen' })).toBe('name_taken');
  }
  expect((await members[0].api('GET', '/profiles')).items).toMatchObject([{ isDefault: true, nodeCount: 1 }]);
  expect((await gateway.addNode({ name: 'Kitchen' })).profileId).toBeNull();
});

test("a search finds another's nodes by their owner's name, but not one's own, and nothing more for a member", async () => {
  const [customer, other] = [
    await addPerson(gateway, 'member', { name: '李女士' }),
    await addPerson(gateway),
  ];
  await customer.addNode({ name: 'Bear' });
  const found = (client) => namesIn(client, '/mcp-servers?q=李女');
  expect([await found(gateway), await found(customer), await found(other)]).toEqual([['Bear'], [], []]);
});

test("an address stays unique, and the refusal names neither the other's node nor its owner", async () => {
  const [first, second] = await twoMembers();
  const address = endpoint.addressOf('contested');
  await first.addNode({ name: 'Hidden', address });
  const answers = [
    await second.request('POST', '/api/mcp-servers', { name: 'twin', address }),
    await second.request('POST', '/api/mcp-servers/import', { text: address }),
    await second.request('POST', '/api/mcp-services/import', {
      text: JSON.stringify({ mcpEndpoint: address }),
    }),
  ].map(({ text }) => text);
  expect(answers).toEqual(Array(3).fill(expect.stringContaining('address_in_use')));
  expect(answers.join()).not.toMatch(new RegExp(`Hidden|${first.name}`));
  expect([await namesIn(first, '/mcp-servers'), await namesIn(second, '/mcp-servers')]).toEqual([
    ['Hidden'],
    [],
  ]);
});

test("an import that overwrites leaves another's namesake alone", async () => {
  const [first, second] = await twoMembers();
  const service = await first.addService({ name: 'notes', url: scripted.url });
  await second.api('POST', '/mcp-services/import?overwrite=true', {
    text: JSON.stringify({ mcpServers: { notes: { url: `${scripted.url}/other` } } }),
  });
  expect((await first.api('GET', `/mcp-services/${service.id}`)).url).toBe(scripted.url);
  expect((await second.api('GET', '/mcp-services')).items).toMatchObject([{ url: `${scripted.url}/other` }]);
});

test("another's id in the body of a request about one's own thing is an id of nothing", async () => {
  const [owner, other] = await twoMembers();
  const service = await owner.addService({ url: scripted.url });
  const hers = {
    serviceId: service.id,
    nodeId: (await owner.addNode({}, [service])).id,
    profileId: (await owner.api('POST', '/profiles', { name: 'hers' })).id,
  };
  const auth = { type: 'oauth', isPerNode: true };
  const [node, own] = [await other.addNode(), await other.addService({ url: scripted.url, auth })];
  const profile = await other.api('POST', '/profiles', { name: 'mine' });
  const conversation = await other.api('POST', '/conversations', {});
  const bulk = (action) => ['POST', '/mcp-servers/bulk', { ids: [node.id], ...action }];
  const answersFor = async ({ serviceId, nodeId, profileId }) => {
    const answers = [];
    for (const [method, path, body] of [
      ['POST', `/mcp-servers/${node.id}/bindings`, { serviceId }],
      ['POST', `/profiles/${profile.id}/bindings`, { serviceId }],
      ['PATCH', `/mcp-servers/${node.id}`, { profileId }],
      ['PATCH', `/mcp-servers/${node.id}`, { offServiceIds: [serviceId] }],
      ['PUT', `/mcp-servers/${node.id}/credentials/${serviceId}`, { values: { A: 'b' } }],
      ['PATCH', `/mcp-services/${own.id}`, { catalogNodeId: nodeId }],
      ['POST', `/mcp-services/${own.id}/sign-out?nodeId=${nodeId}`],
      ['PATCH', `/conversations/${conversation.id}`, { nodeId }],
      bulk({ action: 'bind', serviceId }),
      bulk({ action: 'unbind', serviceId }),
      bulk({ action: 'copy-bindings', fromNodeId: nodeId }),
      bulk({ action: 'set-profile', profileId }),
      bulk({ action: 'delete', ids: [nodeId] }),
    ] as any[])
      answers.push((await other.request(method, `/api${path}`, body)).text.replace(nodeId, 'ID'));
    return answers;
  };
  const answers = await answersFor(hers);
  const none = crypto.randomUUID();
  expect(answers).toEqual(await answersFor({ serviceId: none, nodeId: none, profileId: none }));
  expect(answers).toEqual(answers.map(() => expect.stringContaining('_not_found')));
  expect((await owner.node(hers.nodeId)).toolCount).toBe(1);
});

test("lists, counts and charts hold a member's own calls alone, and an admin's hold everyone's", async () => {
  const [busy, quiet] = await twoMembers();
  const nodes = [await busy.nodeWith({ url: scripted.url }), await quiet.nodeWith({ url: scripted.url })];
  for (const n of [0, 0, 0, 1]) await nodes[n].hear('echo');
  const figuresOf = async (client) => {
    const { total } = await client.api('GET', '/calls');
    const { series, busiestNodes, slowest } = await client.api('GET', '/stats');
    const { counts } = await client.api('GET', '/mcp-servers');
    const charted = series.reduce((sum, { calls }) => sum + calls, 0);
    return [total, charted, slowest[0].calls, busiestNodes.length, counts.disabled];
  };
  expect([await figuresOf(busy), await figuresOf(quiet)]).toEqual([
    [3, 3, 3, 1, 1],
    [1, 1, 1, 1, 1],
  ]);
  expect((await figuresOf(gateway)).slice(0, 2)).toEqual([4, 4]);
  expect(await namesIn(gateway, `/mcp-servers?ownerId=${quiet.id}`)).toEqual([nodes[1].node.name]);
});

test("the live feed tells a member nothing of another's things", async () => {
  const [actor, listener] = await twoMembers();
  const [{ messages }, ofAdmin] = [await listener.listen(), await gateway.listen()];
  const service = await actor.addService({ url: scripted.url });
  const { node, agent } = await actor.connect(endpoint, [service]);
  await agent.hear('echo');
  await actor.api('POST', '/profiles', { name: 'any' });
  await until(() => ofAdmin.messages.some(({ event }) => event === 'calls'));
  await actor.api('DELETE', `/mcp-servers/${node.id}`);
  await actor.api('DELETE', `/mcp-services/${service.id}`);
  await until(() => ofAdmin.messages.some(({ data }) => data.deletedIds?.includes(service.id)));

  const own = await listener.addNode();
  await until(() => JSON.stringify(messages).includes(own.id));
  const aboutOthers = messages.filter(
    ({ event, data }) => !['heartbeat', 'running'].includes(event) && data.items?.[0]?.id !== own.id,
  );
  expect(aboutOthers).toEqual([]);
});

test("a member's key opens no other's node to an MCP host", async () => {
  const [owner, other] = await twoMembers();
  const node = await owner.addNode();
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } };
  const statusFor = async (client) => {
    const { headers } = await withKey(client);
    const accept = 'application/json, text/event-stream';
    const hello = { jsonrpc: '2.0', id: 1, method: 'initialize', params };
    return (await gateway.request('POST', `/mcp/${node.id}`, hello, { ...headers, accept })).status;
  };
  expect([await statusFor(owner), await statusFor(other)]).toEqual([200, 404]);
});

test('a viewer sees each call, and can neither read nor search what was said in it', async () => {
  const viewer = await addPerson(gateway, 'viewer');
  const { shop, node, hear } = await nodeWithShop(
    gateway,
    { cancel_order: { access: 'approve' } },
    { deadlineMs: 500 },
  );
  await hear('place_order', { item: 'pregnancy test' });
  shop.onCall = () => Promise.reject(new Error('No pregnancy test in stock'));
  await hear('place_order', { item: 'other' });
  shop.onCall = () => ({ isError: true, content: [{ type: 'text', text: 'A pregnancy test is sold out' }] });
  await hear('place_order', { item: 'third' });
  await hear('cancel_order', { why: 'pregnancy' });

  const paths = [`/calls?nodeId=${node.id}`, `/approvals?nodeId=${node.id}`];
  const totals = (client, q) =>
    Promise.all(paths.map(async (path) => (await client.api('GET', `${path}&q=${q}`)).total));
  expect([await totals(viewer, ''), await totals(viewer, 'pregnancy')]).toEqual([
    await totals(gateway, ''),
    [0, 0],
  ]);
  expect((await totals(gateway, 'pregnancy'))[0]).toBeGreaterThanOrEqual(3);
  for (const path of [...paths, `/mcp-servers/${node.id}/diagnosis`, '/mcp-services', '/stats'])
    expect(JSON.stringify(await viewer.api('GET', path))).not.toContain('pregnancy');
});

test("the system file overrides an admin's service of its name, and not a member's", async () => {
  const [ofSystem, root] = [await ScriptedService.start(['of_system']), copyPackage()];
  const own = await Gateway.start({ ...MEMBERS_REACH_LOOPBACK, TEST_PACKAGE: root });
  const clients = [own, await addPerson(own)];
  const nodes = [];
  for (const client of clients) nodes.push((await client.nodeWith({ name: 'same', url: scripted.url })).node);
  writeFileSync(join(root, '.agents/.sys.mcp.json'), JSON.stringify({ same: { url: ofSystem.url } }));
  await own.restart();
  const system = (await own.api('GET', '/mcp-services?q=same')).items.find(
    ({ source }) => source === 'system',
  );
  await own.api('POST', `/mcp-services/${system.id}/enable`);
  const toolsOf = async ({ id }) => namesOf((await own.api('GET', `/mcp-servers/${id}/tools`)).tools);
  await until(async () => (await toolsOf(nodes[0])).includes('of_system'));
  expect(textOf(await clients[1].call(nodes[1], 'echo'))).toBe('echo ran with {}');
});
