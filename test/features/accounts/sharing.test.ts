import { resolve } from 'node:path';
import { until } from '../../support/basics.js';
import { Gateway, namesOf, textOf } from '../../support/gateway.js';
import { addPerson, outcomeOf } from '../../support/people.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';
import { startShop } from '../../support/shop.js';
import { startWebhook } from '../../support/webhook.js';

const EVERYTHING = {
  command: process.execPath,
  args: [resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
};

let gateway, scripted;

// Members reach no network here, so whatever they call is the admin's.
beforeAll(async () => {
  [gateway, scripted] = await Promise.all([Gateway.start(), ScriptedService.start()]);
});

const toolsOf = async (client, { id }) =>
  namesOf((await client.api('GET', `/mcp-servers/${id}/tools`)).tools);
const findingsOf = async (client, { id }) =>
  (await client.api('GET', `/mcp-servers/${id}/diagnosis`)).findings.map(({ code }) => code);

describe('a shared service', () => {
  test("shows its tools, and not its URL, its keys or other users' nodes, also when it is down", async () => {
    const [member, own] = [await addPerson(gateway), await ScriptedService.start()];
    const service = await gateway.addService({ url: own.url, headers: { 'X-Hidden': 'a' }, isShared: true });
    await gateway.addNode({ name: 'Hidden' }, [service]);
    const { messages } = await member.listen();
    const node = await member.addNode({}, [service]);
    expect(textOf(await member.call(node, 'echo'))).toBe('echo ran with {}');
    expect(await member.api('GET', `/mcp-services/${service.id}`)).toMatchObject({
      tools: [{ name: 'echo' }],
      nodes: [{ id: node.id }],
      nodeCount: 1,
      isEditable: false,
    });

    await own.stop();
    const seen = [await member.call(node, 'echo')];
    await gateway.request('POST', `/api/mcp-services/${service.id}/sync`);
    await until(() => JSON.stringify(messages).includes('shared_service_failed'));
    for (const path of ['', '/bindings', '/diagnosis'])
      seen.push(await member.api('GET', `/mcp-servers/${node.id}${path}`));
    seen.push(await member.api('GET', '/mcp-services'), await member.api('GET', '/calls'), messages);
    expect(JSON.stringify(seen)).not.toMatch(new RegExp(`Hidden|127\\.0\\.0\\.1|:${own.port}`));
    expect((await member.api('GET', '/mcp-services?q=127.0.0.1')).total).toBe(0);
  });

  test('cannot be changed, tested or shared on by a member', async () => {
    const member = await addPerson(gateway);
    const { id } = await gateway.addService({ url: scripted.url, isShared: true });
    const outcomes = [];
    for (const [method, path, body] of [
      ['PATCH', id, { description: 'mine' }],
      ['DELETE', id],
      ['POST', `${id}/disable`],
      ['POST', `${id}/sync`],
      ['POST', `${id}/restart`],
      ['POST', `${id}/sign-out`],
      ['GET', `${id}/output`],
      ['POST', 'test', { id }],
    ] as any[])
      outcomes.push(await outcomeOf(member, method, `/mcp-services/${path}`, body));
    expect(outcomes).toEqual(Array(8).fill('not_yours'));
    const own = { name: 'own', url: scripted.url };
    expect(await outcomeOf(member, 'POST', '/mcp-services', { ...own, isShared: true })).toBe(
      'role_forbidden',
    );
    const theirs = await member.api('POST', '/mcp-services', own);
    expect(await outcomeOf(gateway, 'PATCH', `/mcp-services/${theirs.id}`, { isShared: true })).toBe(
      'owner_not_admin',
    );
  });

  test('withholds its tools while it is unshared, and keeps its bindings', async () => {
    const member = await addPerson(gateway);
    const service = await gateway.addService({ url: scripted.url, isShared: true });
    const node = await member.addNode({}, [service]);
    const share = (isShared) => gateway.api('PATCH', `/mcp-services/${service.id}`, { isShared });
    const runs = scripted.runs.length;
    await share(false);
    await member.request('POST', `/api/mcp-servers/${node.id}/call`, { name: 'echo' });
    expect([await toolsOf(member, node), scripted.runs.length]).toEqual([[], runs]);
    expect(await findingsOf(member, node)).toContain('not_shared');
    expect((await member.api('GET', `/mcp-servers/${node.id}/bindings`)).items).toMatchObject([
      { isWithheld: true },
    ]);
    expect(await outcomeOf(member, 'GET', `/mcp-services/${service.id}`)).toBe('service_not_found');
    await share(true);
    expect(await toolsOf(member, node)).toEqual(['echo']);
  });

  test.each([
    ['{{var.room}}', { headers: { Room: '{{var.room}}' } }],
    ['{{node.name}}', { headers: { Who: '{{node.name}}' } }],
    ['{{credential.KEY}}', { url: undefined, command: 'true', env: { KEY: '{{credential.KEY}}' } }],
  ])('cannot use %s, by whichever way it would come to', async (placeholder, fields) => {
    const steered = await gateway.api('POST', '/mcp-services', {
      name: placeholder,
      url: scripted.url,
      ...fields,
    });
    const shared = await gateway.addService({ url: scripted.url, isShared: true });
    const inProfile = await gateway.addService({ url: scripted.url });
    const [open, closed] = [
      await gateway.api('POST', '/profiles', { name: `open ${placeholder}`, isShared: true }),
      await gateway.api('POST', '/profiles', { name: `closed ${placeholder}` }),
    ];
    await gateway.api('POST', `/profiles/${open.id}/bindings`, { serviceId: inProfile.id });
    await gateway.api('POST', `/profiles/${closed.id}/bindings`, { serviceId: steered.id });
    const edit = 'command' in fields ? { ...fields, transport: 'stdio' } : fields;
    const details = [];
    for (const [method, path, body] of [
      ['PATCH', `/mcp-services/${steered.id}`, { isShared: true }],
      ['PATCH', `/mcp-services/${shared.id}`, edit],
      ['PATCH', `/mcp-services/${inProfile.id}`, edit],
      ['POST', `/profiles/${open.id}/bindings`, { serviceId: steered.id }],
      ['PATCH', `/profiles/${closed.id}`, { isShared: true }],
    ] as any[])
      details.push((await gateway.request(method, `/api${path}`, body)).body);
    expect(details).toMatchObject(Array(5).fill({ code: 'not_shareable', params: { placeholder } }));
  });

  test("may use a node's id, and a credential in a request, but no member's account decides its tools", async () => {
    const [member, own] = [await addPerson(gateway), await ScriptedService.start()];
    const headers = { Node: '{{node.id}}', Key: '{{credential.KEY}}' };
    const service = await gateway.api('POST', '/mcp-services', {
      name: 'each',
      url: own.url,
      headers,
      isShared: true,
    });
    const node = await member.addNode({}, [service]);
    const give = (client, { id }, KEY) =>
      client.api('PUT', `/mcp-servers/${id}/credentials/${service.id}`, { values: { KEY } });
    await give(member, node, 'mine');
    expect(await outcomeOf(gateway, 'POST', `/mcp-services/${service.id}/sync`)).toBe('no_node_with_values');
    await give(gateway, await gateway.addNode({}, [service]), 'the admins');
    await until(async () => (await toolsOf(member, node)).length);
    await member.call(node, 'echo');
    expect(own.received.at(-1).headers).toMatchObject({ node: node.id, key: 'mine' });
  });
});

describe('a shared profile', () => {
  /** Its shop is not shared. */
  async function sharedProfile(rules) {
    const shop = await startShop();
    const service = await gateway.addService({ url: shop.url });
    const profile = await gateway.api('POST', '/profiles', { name: service.name, isShared: true });
    const binding = await gateway.api('POST', `/profiles/${profile.id}/bindings`, {
      serviceId: service.id,
      rules,
    });
    const follow = async (client, fields = {}) => {
      const node = await client.addNode({ profileId: profile.id, deadlineMs: 500, ...fields });
      return { node, hear: async (name, args?) => textOf(await client.call(node, name, args)) };
    };
    return { shop, service, profile, binding, follow };
  }

  test('gives a member no way round its rules', async () => {
    const member = await addPerson(gateway);
    const { shop, service, profile, binding, follow } = await sharedProfile({
      place_order: { arguments: { quantity: { max: 3, default: 1 } } },
    });
    const [{ node, hear }, bare] = [await follow(member), await member.addNode()];
    const ofNode = `/mcp-servers/${node.id}/bindings/${binding.id}`;
    const outcomes = [];
    for (const [method, path, body] of [
      ['POST', `/mcp-servers/${bare.id}/bindings`, { serviceId: service.id }],
      ['PATCH', ofNode, { rules: {} }],
      ['PATCH', `/profiles/${profile.id}/bindings/${binding.id}`, { rules: {} }],
      ['DELETE', `/profiles/${profile.id}`],
      ['POST', '/profiles', { name: 'copy', fromNodeId: node.id }],
    ] as any[])
      outcomes.push(await outcomeOf(member, method, path, body));
    expect(outcomes).toEqual([
      'service_not_found',
      'bound_by_profile',
      'not_yours',
      'not_yours',
      'not_shared',
    ]);
    await member.request('POST', '/api/mcp-servers/bulk', {
      action: 'copy-bindings',
      ids: [bare.id],
      fromNodeId: node.id,
    });
    const large = { name: 'place_order', arguments: { item: 'tea', quantity: 500 } };
    await member.request('POST', `/api/mcp-servers/${bare.id}/call`, large);
    await member.request('POST', `/api/mcp-servers/${node.id}/apps/${service.id}/call`, large);
    await hear(large.name, large.arguments);
    expect([await hear('place_order', { item: 'tea' }), shop.runs.length]).toEqual(['Ordered 1 tea', 1]);
  });

  test("sends its approvals to its owner, and to that owner's webhook", async () => {
    const [member, hook] = [await addPerson(gateway), await startWebhook()];
    await gateway.api('PUT', '/alerts', { url: hook.url, afterSeconds: 3600 });
    const { shop, follow } = await sharedProfile({ cancel_order: { access: 'approve' } });
    const { node, hear } = await follow(member);
    await hear('cancel_order', { id: 1 });
    const {
      text,
      approvals: [{ id }],
    } = (await until(() => hook.received[0])).body;
    expect(text).toContain(`${member.name}'s ${node.name} asks to run`);
    expect((await member.api('GET', '/approvals')).total).toBe(0);
    expect(await outcomeOf(member, 'POST', `/approvals/${id}/approve`)).toBe('approval_not_found');
    expect(await gateway.api('POST', `/approvals/${id}/approve`)).toMatchObject({
      nodeId: node.id,
      outcome: 'ok',
    });
    expect(shop.runs).toHaveLength(1);
    await gateway.api('DELETE', '/alerts');
  });

  test('counts a limit for each member, over all their nodes and those that they delete', async () => {
    const [member, other] = [await addPerson(gateway), await addPerson(gateway)];
    const { shop, follow } = await sharedProfile({ list_orders: { limit: { calls: 2, per: 'hour' } } });
    const [first, second] = [await follow(member), await follow(member)];
    for (const { hear } of [first, second, second]) await hear('list_orders');
    await member.api('DELETE', `/mcp-servers/${first.node.id}`);
    await (await follow(member)).hear('list_orders');
    expect(shop.runs).toHaveLength(2);
    expect(await (await follow(other)).hear('list_orders')).toBe('Done');
  });

  test("keeps its hours in its owner's zone, while a member's own rule keeps the member's", async () => {
    const member = await addPerson(gateway);
    await gateway.api('PATCH', '/settings', { timeZone: 'UTC' });
    await member.api('PATCH', '/settings', { timeZone: 'Etc/GMT-12' });
    const at = (offset) => `${(new Date().getUTCHours() + 24 + offset) % 24}:00`.padStart(5, '0');
    const rules = { '*': { hours: { from: at(-2), to: at(3) } } };
    const { node, hear } = await (await sharedProfile(rules)).follow(member);
    await member.bind(node, await gateway.addService({ url: scripted.url, isShared: true }), { rules });
    expect([await hear('list_orders'), await hear('echo')]).toEqual([
      'Done',
      expect.stringContaining(at(-2)),
    ]);
    expect((await gateway.api('GET', '/settings')).timeZone).toBe('UTC');
  });

  test('gives a member no prompt or resource of an unshared service', async () => {
    const [member, everything] = [await addPerson(gateway), await gateway.addService(EVERYTHING)];
    const { profile, follow } = await sharedProfile({});
    await gateway.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: everything.id });
    const {
      resources: [{ uri }],
      prompts: [{ name }],
    } = await gateway.api('GET', `/mcp-services/${everything.id}`);
    async function outcomesFor(client) {
      const base = `/mcp-servers/${(await follow(client)).node.id}`;
      return [
        (await client.api('GET', `${base}/library`)).resources.length > 0,
        (await client.api('GET', `${base}/apps/${everything.id}/resources`)).resources.length > 0,
        await outcomeOf(client, 'POST', `${base}/prompts/get`, { name }),
        await outcomeOf(client, 'POST', `${base}/resources/read`, { uri }),
        await outcomeOf(client, 'POST', `${base}/apps/${everything.id}/resources/read`, { uri }),
      ];
    }
    expect(await outcomesFor(gateway)).toEqual([true, true, 200, 200, 200]);
    expect(await outcomesFor(member)).toEqual([
      false,
      false,
      'prompt_not_found',
      'resource_not_found',
      'resource_not_found',
    ]);
  });

  test('keeps its fixed keys and codes from members and viewers, and tells members when its service changes', async () => {
    const [member, viewer] = [await addPerson(gateway), await addPerson(gateway, 'viewer')];
    const door = await ScriptedService.start([
      tool('open', { pin: { type: 'string' }, api_key: { type: 'string' } }),
    ]);
    const [{ profile, follow }, service] = [
      await sharedProfile({}),
      await gateway.addService({ url: door.url }),
    ];
    await gateway.api('POST', `/profiles/${profile.id}/bindings`, {
      serviceId: service.id,
      fixedArguments: { api_key: 'sk-hush-1234567890' },
      rules: { open: { arguments: { pin: { value: 'hush' } } } },
    });
    const { node, hear } = await follow(member);
    door.onCall = () => say('Opened');
    await hear('open');
    const paths = [
      `/profiles/${profile.id}/bindings`,
      `/mcp-servers/${node.id}/bindings`,
      `/calls?nodeId=${node.id}`,
    ];
    const showsSecret = (client) =>
      Promise.all(paths.map(async (path) => JSON.stringify(await client.api('GET', path)).includes('hush')));
    expect(await Promise.all([gateway, member, viewer].map(showsSecret))).toEqual([
      [true, true, false],
      [false, false, false],
      [false, false, false],
    ]);

    const { messages } = await member.listen();
    await gateway.api('POST', `/mcp-services/${service.id}/disable`);
    await until(() => messages.some(({ event }) => event === 'profiles'));
  });

  test('withholds its tools once it is unshared, and its followers keep their place', async () => {
    const member = await addPerson(gateway);
    const { profile, follow } = await sharedProfile({});
    const { node } = await follow(member);
    const share = (isShared) => gateway.api('PATCH', `/profiles/${profile.id}`, { isShared });
    await share(false);
    expect([await toolsOf(member, node), await findingsOf(member, node)]).toEqual([
      [],
      expect.arrayContaining(['not_shared']),
    ]);
    await share(true);
    expect(await toolsOf(member, node)).toHaveLength(3);
  });
});
