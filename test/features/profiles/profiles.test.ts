import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unique, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { ScriptedService, tool } from '../../support/scripted-service.js';

const CHILDS_RULES = { order: { arguments: { count: { max: 1 } } } };
let gateway, endpoint;

beforeAll(async () => {
  [gateway, endpoint] = await Promise.all([Gateway.start(), startEndpoint()]);
});

const serviceWith = async (...tools) => gateway.addService({ url: (await ScriptedService.start(tools)).url });
const shop = () => serviceWith(tool('order', { count: { type: 'integer' } }));
const toolsOf = async ({ id }) => namesOf((await gateway.api('GET', `/mcp-servers/${id}/tools`)).tools);
const bindingsOf = async ({ id }) => (await gateway.api('GET', `/mcp-servers/${id}/bindings`)).items;
const edit = ({ id }, fields) => gateway.api('PATCH', `/mcp-servers/${id}`, fields);
const bulk = async (body) => (await gateway.api('POST', '/mcp-servers/bulk', body)).items;
const mayOrderTwo = async (node) => !(await gateway.call(node, 'order', { count: 2 })).isError;

async function profileWith(...bindings) {
  const profile = await gateway.api('POST', '/profiles', { name: unique('profile') });
  for (const [{ id }, choices] of bindings)
    await gateway.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: id, ...choices });
  return profile;
}

test('a node follows a profile, switches its services off, and adds its own, whose names a later edit does not move', async () => {
  const [first, own, later] = await Promise.all([serviceWith('a'), serviceWith('b'), serviceWith('b')]);
  const profile = await profileWith([first]);
  const { agent, node } = await gateway.connect(endpoint, [own], { profileId: profile.id });
  expect(namesOf(agent.tools)).toEqual(['a', 'b']);

  const added = await gateway.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: later.id });
  expect(added.nodeCount).toBe(1);
  await until(() => namesOf(agent.tools)?.length === 3);
  expect(
    (await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).origins.find(({ name }) => name === 'b')
      .serviceId,
  ).toBe(own.id);

  await edit(node, { offServiceIds: [first.id] });
  expect(await toolsOf(node)).not.toContain('a');
  await gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${(await bindingsOf(node))[0].id}`, {
    isActive: true,
  });
  expect([(await gateway.node(node.id)).offServiceIds, (await toolsOf(node))[0]]).toEqual([[], 'a']);
  expect((await gateway.api('GET', `/mcp-services/${first.id}`)).nodeCount).toBe(1);
});

test("nothing but Customise replaces a profile's binding, and that starts with its rules", async () => {
  const service = await shop();
  const profile = await profileWith([service, { rules: CHILDS_RULES }]);
  const [node, bare] = [
    await gateway.addNode({ profileId: profile.id }),
    await gateway.addNode({}, [service]),
  ];
  const path = `/api/mcp-servers/${node.id}/bindings`;
  const [{ id }] = await bindingsOf(node);
  const refusals = [
    (await gateway.request('POST', path, { serviceId: service.id })).body,
    (await gateway.request('PATCH', `${path}/${id}`, { rules: {} })).body,
    (await gateway.request('DELETE', `${path}/${id}`)).body,
    (await bulk({ action: 'bind', ids: [node.id], serviceId: service.id }))[0].error,
    (await bulk({ action: 'unbind', ids: [node.id], serviceId: service.id }))[0].error,
    (await bulk({ action: 'copy-bindings', ids: [node.id], fromNodeId: bare.id }))[0].error,
  ];
  expect(refusals.map(({ code }) => code)).toEqual(Array(6).fill('bound_by_profile'));

  const custom = (await gateway.request('POST', `${path}/${id}/customise`)).body;
  expect([custom.source, custom.rules, await mayOrderTwo(node)]).toEqual(['customised', CHILDS_RULES, false]);
  expect((await gateway.request('POST', `${path}/${id}/customise`)).status).toBe(404);
  await gateway.request('PATCH', `${path}/${custom.id}`, { rules: {} });
  expect([
    await mayOrderTwo(node),
    (await gateway.api('GET', `/profiles/${profile.id}/bindings`)).items[0].nodeCount,
  ]).toEqual([true, 1]);

  await edit(node, { profileId: (await profileWith([service, { rules: CHILDS_RULES }])).id });
  expect(await mayOrderTwo(node)).toBe(false);
});

test('a service that a node has switched off and customised stays off when it leaves the profile', async () => {
  const service = await serviceWith('a');
  const node = await gateway.addNode({
    profileId: (await profileWith([service])).id,
    offServiceIds: [service.id],
  });
  await gateway.api('POST', `/mcp-servers/${node.id}/bindings/${(await bindingsOf(node))[0].id}/customise`);
  await edit(node, { profileId: null });
  expect(await bindingsOf(node)).toMatchObject([{ source: 'own', isActive: false }]);
  await expect(edit(node, { offServiceIds: ['mistyped'] })).rejects.toThrow('no such service');
});

test('a profile that is made from a node keeps every name, and costs no new socket', async () => {
  const services = [await serviceWith('a'), await serviceWith('a'), await serviceWith('c')];
  const { agent, node } = await gateway.connect(endpoint, services);
  const before = await toolsOf(node);
  const profile = await gateway.api('POST', '/profiles', { name: unique('made'), fromNodeId: node.id });
  expect([
    profile.nodeCount,
    await toolsOf(node),
    await toolsOf(await gateway.addNode({ profileId: profile.id })),
  ]).toEqual([1, before, before]);
  expect((await bindingsOf(node)).map(({ source }) => source)).toEqual(Array(3).fill('profile'));

  // Once another node has had its new socket, this one would have had its own.
  const other = await gateway.connect(endpoint);
  await gateway.bind(other.node, services[0]);
  await until(() => other.agent.connections === 2);
  expect(agent.connections).toBe(1);
});

test('a profile that nodes follow is deleted only by someone who knows how many', async () => {
  const profile = await profileWith([await serviceWith('a')]);
  const nodes = [
    await gateway.addNode({ profileId: profile.id }),
    await gateway.addNode({ profileId: profile.id }),
  ];
  const remove = async (query) =>
    (await gateway.request('DELETE', `/api/profiles/${profile.id}${query}`)).status;
  expect([await remove(''), await remove('?nodeCount=1'), await remove('?nodeCount=2')]).toEqual([
    409, 409, 204,
  ]);
  expect([(await gateway.node(nodes[0].id)).profileId, await toolsOf(nodes[0])]).toEqual([null, []]);
});

test('the default profile goes to new nodes that name none, however they come, and a config file says what it skips', async () => {
  const [own, scripted] = await Promise.all([Gateway.start(), ScriptedService.start()]);
  const [old, profile] = [
    await own.api('POST', '/profiles', { name: 'old', isDefault: true }),
    await own.api('POST', '/profiles', { name: 'toys', isDefault: true }),
  ];
  expect((await own.api('GET', `/profiles/${old.id}`)).isDefault).toBe(false);
  const file = join(own.home, '.agents/.mcp.json');
  const mcpServers = { notes: { url: scripted.url } };
  mkdirSync(join(own.home, '.agents'), { recursive: true });
  writeFileSync(file, JSON.stringify({ mcpServers }));
  const service = await until(async () => (await own.api('GET', '/mcp-services?q=notes')).items[0]);
  await own.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: service.id });

  await own.addNode({ name: 'made' });
  await own.addNode({ name: 'alone', profileId: null });
  await own.api('POST', '/mcp-servers/import', { text: 'imported, ws://127.0.0.1:9/?token=1' });
  writeFileSync(file, JSON.stringify({ mcpServers, mcpEndpoint: endpoint.agent(unique('token')).address }));
  const following = async (id) => (await own.api('GET', `/mcp-servers?profileId=${id}`)).items;
  const [, , declared] = await until(async () =>
    [await following(profile.id)].find(({ length }) => length === 3),
  );
  expect((await following('none')).map(({ name }) => name)).toEqual(['alone']);
  expect((await own.api('GET', `/mcp-servers/${declared.id}/bindings`)).items).toMatchObject([
    { source: 'profile' },
  ]);
  expect((await own.api('GET', '/config-file')).warnings).toMatchObject([
    { code: 'left_to_profile', field: 'notes' },
  ]);

  await own.api('POST', '/mcp-servers/bulk', {
    action: 'set-profile',
    filter: { profileId: profile.id },
    profileId: old.id,
  });
  expect(await following(old.id)).toHaveLength(3);
});

test('an import takes a profile column, and the other columns as variables when asked', async () => {
  const profile = await profileWith();
  const text = (room) =>
    `名称,地址,方案,Room no.\nbear,ws://127.0.0.1:9/?token=b,${profile.name},${room}\ncat,ws://127.0.0.1:9/?token=c,nope,2`;
  const send = (room, query = '') => gateway.api('POST', `/mcp-servers/import${query}`, { text: text(room) });
  const { columns, items } = await send('1', '?preview=true');
  expect([columns.slice(2), items[1].error.code]).toMatchObject([
    [{ use: 'profile' }, { use: null, variable: 'Room_no' }],
    'profile_unknown',
  ]);

  const [{ id }] = (await send('1', '?variableColumns=4')).items;
  await edit({ id }, { variables: { Room_no: '1', floor: '3' } });
  const outcomes = [await send('1', '?variableColumns=4'), await send('9', '?variableColumns=4')].map(
    (each) => each.items[0].outcome,
  );
  expect([outcomes, await gateway.node(id)]).toMatchObject([
    ['unchanged', 'update'],
    { profileId: profile.id, variables: { Room_no: '9', floor: '3' } },
  ]);
});

describe('variables', () => {
  const lamp = tool(
    'light',
    { area: { type: 'string' }, level: { type: 'integer' } },
    { required: ['area'] },
  );
  const rules = {
    light: {
      arguments: {
        area: { allowed: ['{{var.room}}', 'hall'], default: '{{var.room}}' },
        level: { min: 0, max: '{{var.most}}', default: 1 },
      },
    },
  };

  test('fill rules at the call, and stay out of the schema that the nodes share', async () => {
    const profile = await profileWith([await serviceWith(lamp), { rules }]);
    const [kitchen, study] = await Promise.all(
      [
        { room: '厨房', most: '5' },
        { room: '{{var.most}}', most: 'lots' },
      ].map((variables) => gateway.addNode({ profileId: profile.id, variables })),
    );
    const [first, second] = await Promise.all(
      [kitchen, study].map(({ id }) => gateway.api('GET', `/mcp-servers/${id}/tools`)),
    );
    expect(first.tools).toEqual(second.tools);
    expect(first.tools[0].inputSchema).toEqual({
      type: 'object',
      properties: { area: { type: 'string' }, level: { type: 'integer', minimum: 0, default: 1 } },
      required: [],
    });

    const hear = async (node, args) => textOf(await gateway.call(node, 'light', args));
    expect(await hear(kitchen, { level: 5 })).toBe('light ran with {"level":5,"area":"厨房"}');
    expect(await hear(kitchen, { level: 6 })).toContain('from 0 to 5');
    expect(await hear(kitchen, { area: 'bedroom' })).toContain('must be 厨房 or hall');
    expect(await hear(study, {})).toContain('does not fit its rule');
    await edit(study, { variables: { room: '{{var.most}}', most: '2' } });
    expect(await hear(study, {})).toContain('"area":"{{var.most}}"');
  });

  test('that a node lacks withhold only the tools that need them', async () => {
    const profile = await profileWith([
      await serviceWith(lamp, 'time'),
      { fixedArguments: { area: '{{var.room}} of {{node.name}}' } },
    ]);
    const node = await gateway.addNode({ name: 'Bear', profileId: profile.id });
    expect([
      await toolsOf(node),
      (await bindingsOf(node))[0].lacks,
      (await gateway.call(node, 'light')).isError,
    ]).toEqual([['time'], ['var.room'], true]);
    expect(
      (await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings.map(({ code }) => code),
    ).toContain('lacks_value');
    await edit(node, { variables: { room: 'Den' } });
    expect(textOf(await gateway.call(node, 'light'))).toContain('"area":"Den of Bear"');
  });

  test('may not be credentials, which would be shown', async () => {
    const body = { serviceId: (await serviceWith(lamp)).id, fixedArguments: { area: '{{credential.key}}' } };
    expect(
      (await gateway.request('POST', `/api/profiles/${(await profileWith()).id}/bindings`, body)).body.code,
    ).toBe('credential_shown');
  });
});

test('the log keeps what an endpoint says of its caller, and the overview names the busiest and the most failing nodes', async () => {
  const own = await Gateway.start();
  const service = await own.addService({ url: (await ScriptedService.start()).url });
  const [{ agent, node }, failing] = [await own.connect(endpoint, [service]), await own.addNode()];
  await own.call(failing, 'nothing');
  await agent.call('echo');
  await agent.line.request('tools/call', { name: 'echo', serialNumber: 'SN-7', _meta: { agentId: 42 } });
  const { items } = await until(async () =>
    [await own.api('GET', '/calls')].find(({ total }) => total === 3),
  );
  expect(items.map(({ agentId, serialNumber }) => [agentId, serialNumber])).toEqual([
    ['42', 'SN-7'],
    ['1', null],
    [null, null],
  ]);
  expect(await own.api('GET', '/stats')).toMatchObject({
    busiestNodes: [{ id: node.id, calls: 2 }, { id: failing.id }],
    mostFailingNodes: [{ id: failing.id, failures: 1 }],
  });
});
