import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder, until } from '../../support/basics.js';
import { Gateway, startEndpoint, textOf } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf, withHeaders, withKey } from '../../support/people.js';
import { replicable } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { PROVIDER_KEY, startProvider } from '../../support/provider.js';
import { childrenOf, isRunning } from '../../support/real-services.js';
import { say, ScriptedService } from '../../support/scripted-service.js';
import { nodeWithShop, ticketIn } from '../../support/shop.js';
import { startWebhook } from '../../support/webhook.js';

let gateway, endpoint, scripted;

beforeAll(async () => {
  const env = { ...MEMBERS_REACH_LOOPBACK, ...(await replicable()) };
  [gateway, endpoint, scripted] = await Promise.all([
    Gateway.start(env),
    startEndpoint(),
    ScriptedService.start(),
  ]);
});

const totalOf = async (client, path) => (await client.api('GET', path)).total;

describe('handing a node over', () => {
  test('revokes its keys, and leaves its calls, conversations and credentials behind', async () => {
    const [seller, buyer] = [await addPerson(gateway), await addPerson(gateway)];
    const service = await gateway.addService({ url: scripted.url, isShared: true });
    const { node, agent } = await seller.connect(endpoint, [service]);
    const credentials = `/mcp-servers/${node.id}/credentials/${service.id}`;
    await seller.api('PUT', credentials, { values: { PIN: '1234' } });
    const key = await withKey(seller, { nodeId: node.id });
    const conversation = await seller.api('POST', '/conversations', { nodeId: node.id });
    await agent.hear('echo');
    const { messages } = await seller.listen();

    expect(await outcomeOf(seller, 'PATCH', `/mcp-servers/${node.id}`, { ownerId: buyer.id })).toBe(
      'role_forbidden',
    );
    await gateway.api('PATCH', `/mcp-servers/${node.id}`, { ownerId: buyer.id });
    await until(() => messages.some(({ data }) => data.deletedIds?.includes(node.id)));
    expect((await key.request('GET', `/api/mcp-servers/${node.id}/tools`)).status).toBe(401);
    expect((await buyer.api('GET', credentials)).values).toEqual({});
    expect((await seller.api('GET', `/conversations/${conversation.id}`)).nodeId).toBeNull();
    expect([await totalOf(seller, '/calls'), await totalOf(buyer, '/calls')]).toEqual([1, 0]);
    expect((await buyer.api('GET', '/stats')).busiestNodes).toEqual([]);
    await buyer.nodeWhere(node.id, ({ isConnected }) => isConnected);
    expect(await agent.hear('echo', { again: 1 })).toBe('echo ran with {"again":1}');
    expect([await totalOf(seller, '/calls'), await totalOf(buyer, '/calls')]).toEqual([1, 1]);
  });

  test("takes its address from the config file for good, and leaves a long answer's rest behind", async () => {
    const [file, long] = [join(scratchFolder(), 'config.json'), await ScriptedService.start()];
    long.onCall = () => say('A private line. '.repeat(2000));
    writeFileSync(
      file,
      JSON.stringify({
        mcpEndpoint: endpoint.agent('filed').address,
        mcpServers: { door: { url: long.url } },
      }),
    );
    const own = await Gateway.start(MEMBERS_REACH_LOOPBACK, ['--config', file]);
    const member = await addPerson(own);
    const node = await until(async () =>
      (await own.api('GET', '/mcp-servers')).items.find(({ toolCount }) => toolCount),
    );
    const hear = async (name, args = {}) =>
      textOf(await own.api('POST', `/mcp-servers/${node.id}/call?as=endpoint`, { name, arguments: args }));
    const ticket = ticketIn(await hear('echo'));
    expect(await hear('continue_call', { ticket })).toContain('private');
    await own.api('PATCH', `/mcp-services/${(await own.api('GET', '/mcp-services?q=door')).items[0].id}`, {
      isShared: true,
    });
    await own.api('PATCH', `/mcp-servers/${node.id}`, { ownerId: member.id });
    expect(await hear('continue_call', { ticket })).not.toContain('private');

    await own.restart();
    expect((await own.api('GET', '/config-file')).warnings).toMatchObject([{ code: 'address_of_other' }]);
    await own.api('DELETE', `/users/${member.id}`);
    expect(await totalOf(await own.restart(), '/mcp-servers')).toBe(0);
  });

  test('is refused while it binds an unshared service, and then an invitation adds nobody', async () => {
    const { node, service } = await gateway.nodeWith({ url: scripted.url });
    const [member, free] = [await addPerson(gateway), await gateway.addNode()];
    const invite = () =>
      outcomeOf(gateway, 'POST', '/users', { name: 'Mei', role: 'member', nodeIds: [free.id, node.id] });
    expect(await outcomeOf(gateway, 'PATCH', `/mcp-servers/${node.id}`, { ownerId: member.id })).toBe(
      'not_shared',
    );
    expect([await invite(), await totalOf(gateway, '/users?q=Mei')]).toEqual(['not_shared', 0]);
    expect((await gateway.node(free.id)).ownerId).toBe('admin');
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { isShared: true });
    expect([await invite(), (await gateway.node(node.id)).ownerName]).toEqual([201, 'Mei']);
  });
});

describe('caps', () => {
  test('on nodes and services hold for requests that come at once, and for imports', async () => {
    const member = await addPerson(gateway, 'member', { maxNodes: 2, maxServices: 1 });
    const atOnce = async (path, fields) =>
      (await Promise.all(['a', 'b', 'c'].map((name) => outcomeOf(member, 'POST', path, { name, ...fields }))))
        .map(String)
        .toSorted();
    expect(await atOnce('/mcp-servers', {})).toEqual(['201', '201', 'too_many_nodes']);
    expect(await atOnce('/mcp-services', { url: scripted.url })).toEqual([
      '201',
      'too_many_services',
      'too_many_services',
    ]);

    const address = endpoint.addressOf('over the cap');
    const config = JSON.stringify({ mcpEndpoint: address, mcpServers: { more: { url: scripted.url } } });
    expect((await member.request('POST', '/api/mcp-servers/import', { text: address })).text).toContain(
      'too_many_nodes',
    );
    expect((await member.request('POST', '/api/mcp-services/import', { text: config })).text).toContain(
      'too_many_',
    );
    const { id } = await gateway.addNode();
    expect(await outcomeOf(gateway, 'PATCH', `/mcp-servers/${id}`, { ownerId: member.id })).toBe(
      'too_many_nodes',
    );
    expect(await gateway.api('GET', `/users/${member.id}`)).toMatchObject({ nodeCount: 2, serviceCount: 1 });
  });

  test("on calls counts all of a member's nodes together, and speaks the member's language", async () => {
    const [member, own] = [
      await addPerson(gateway, 'member', { limit: { calls: 2, per: 'hour' } }),
      await ScriptedService.start(),
    ];
    await member.api('PATCH', '/settings', { language: 'zh' });
    const service = await member.addService({ url: own.url });
    const nodes = [await member.addNode({}, [service]), await member.addNode({}, [service])];
    const heard = [];
    for (const n of [0, 1, 1]) heard.push(textOf(await member.call(nodes[n], 'echo')));
    expect([own.runs.length, heard[2]]).toEqual([2, expect.stringMatching(/\p{sc=Han}/u)]);
    expect((await gateway.api('GET', '/settings')).language).toBe('en');
    await gateway.api('PATCH', `/users/${member.id}`, { limit: null });
    expect(textOf(await member.call(nodes[0], 'echo'))).toBe('echo ran with {}');
  });
});

test("a member's webhook gets their own outages and approvals, and nobody else's", async () => {
  const members = [await addPerson(gateway), await addPerson(gateway)];
  const hooks = [await startWebhook(), await startWebhook()];
  const names = [];
  for (const [n, member] of members.entries()) {
    await member.api('PUT', '/alerts', { url: hooks[n].url, afterSeconds: 1 });
    const { node, hear } = await nodeWithShop(member, { '*': { access: 'approve' } }, { deadlineMs: 500 });
    await hear('list_orders');
    names.push([(await member.addNode({ address: `ws://127.0.0.1:1/mcp/?token=${n}` })).name, node.name]);
  }
  const toldOf = ({ received }) =>
    ['down', 'approvals'].flatMap((kind) =>
      received.flatMap(({ body }) => body[kind]).map((each) => each.nodeName ?? each.name),
    );
  await until(() => hooks.every((hook) => toldOf(hook).length >= 2));
  expect(hooks.map(toldOf)).toEqual(names);
  expect((await gateway.api('GET', '/alerts')).webhook).toBeNull();
});

test.each([{ isSuspended: true }, { role: 'viewer' }])(
  'after %j, a chat turn runs no more tools, and a link decides nothing',
  async (change) => {
    const [member, provider, hook] = [await addPerson(gateway), await startProvider(), await startWebhook()];
    await gateway.api('PUT', '/chat-provider', {
      baseUrl: provider.baseUrl,
      apiKey: PROVIDER_KEY,
      model: 'm',
    });
    await gateway.api('PATCH', '/settings', { membersMayChat: true });
    await member.api('PUT', '/alerts', { url: hook.url, afterSeconds: 3600 });
    const { shop, node, hear } = await nodeWithShop(
      member,
      { cancel_order: { access: 'approve' } },
      { deadlineMs: 500 },
    );
    await hear('cancel_order');
    const token = new URL((await until(() => hook.received[0])).body.approvals[0].url).hash.slice(1);
    let release;
    provider.calls([['list_orders', {}]], { pause: new Promise((done) => (release = done)) });
    const { id } = await member.api('POST', '/conversations', { nodeId: node.id });
    member
      .request('POST', `/api/conversations/${id}/turns`, { text: 'Hi', isDetached: true })
      .catch(() => {});
    await until(() => provider.requests.length);

    await gateway.api('PATCH', `/users/${member.id}`, change);
    release();
    await until(async () => !(await gateway.api('GET', `/conversations/${id}`)).isRunning);
    expect(await outcomeOf(gateway, 'POST', '/approval-link/approve', { token })).toBe('approval_not_found');
    expect([shop.runs, provider.requests.length]).toEqual([[], 1]);
  },
);

test('demoting an admin stops their programs, and ends what they shared', async () => {
  const [admin, member] = [await addPerson(gateway, 'admin'), await addPerson(gateway)];
  const service = await admin.addService({
    command: process.execPath,
    args: [resolve('test/support/stdio-server.js')],
    isShared: true,
  });
  const [[pid], node] = [childrenOf(gateway, 'stdio-server'), await member.addNode({}, [service])];
  expect([isRunning(pid), (await member.node(node.id)).toolCount > 0]).toEqual([true, true]);
  await gateway.api('PATCH', `/users/${admin.id}`, { role: 'member' });
  await until(() => !isRunning(pid));
  expect(await outcomeOf(admin, 'POST', `/mcp-services/${service.id}/sync`)).toBe('program_forbidden');
  expect([await outcomeOf(admin, 'GET', '/users'), (await member.node(node.id)).toolCount]).toEqual([
    'role_forbidden',
    0,
  ]);
  expect(await outcomeOf(gateway, 'PATCH', '/users/admin', { role: 'member' })).toBe('first_admin_stays');
});

test('deleting a user takes what was said to go with them, and nothing if that has changed', async () => {
  const member = await addPerson(gateway);
  const service = await member.addService({ url: scripted.url });
  const { node, agent } = await member.connect(endpoint, [service]);
  await member.api('POST', '/profiles', { name: 'mine' });
  const remove = (nodeCount) =>
    outcomeOf(gateway, 'DELETE', `/users/${member.id}?nodeCount=${nodeCount}&serviceCount=1&profileCount=1`);
  expect([await remove(0), await remove(1)]).toEqual(['edit_conflict', 204]);
  await until(() => agent.lines.length === 0);
  expect([
    await outcomeOf(gateway, 'GET', `/mcp-servers/${node.id}`),
    await outcomeOf(gateway, 'GET', `/mcp-services/${service.id}`),
    await totalOf(gateway, '/profiles?q=mine'),
  ]).toEqual(['node_not_found', 'service_not_found', 0]);
});

describeWith('postgresql')('on two replicas', () => {
  test("a suspension closes a member's sockets, feeds and keys on both, until it ends", async () => {
    const replicas = [gateway, await gateway.startReplica()];
    const member = await addPerson(replicas[0]);
    const connected = [];
    for (let n = 0; n < 8; n++) connected.push(await member.connect(endpoint));
    const agents = connected.map(({ agent }) => agent);
    const { headers } = await withKey(member);
    const clients = replicas.flatMap((replica) => [
      withHeaders(replica, headers),
      withHeaders(replica, member.headers),
    ]);
    const feeds = await Promise.all(clients.map((client) => client.listen()));
    const closed = Promise.all(feeds.map(async ({ socket }) => (await once(socket, 'close'))[0]));
    const outcomes = () => Promise.all(clients.map((client) => outcomeOf(client, 'GET', '/mcp-servers')));

    await replicas[0].api('PATCH', `/users/${member.id}`, { isSuspended: true });
    expect(await outcomes()).toEqual([
      'user_suspended',
      'login_required',
      'user_suspended',
      'login_required',
    ]);
    expect(await closed).toEqual(Array(4).fill(4401));
    await until(() => agents.every((agent) => agent.lines.length === 0));
    const [{ node }] = connected;
    expect((await replicas[1].api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings[0].code).toBe(
      'owner_suspended',
    );

    await replicas[1].api('PATCH', `/users/${member.id}`, { isSuspended: false });
    await until(() => agents.every((agent) => agent.lines.length > 0));
    expect(await outcomes()).toEqual([200, 'login_required', 200, 'login_required']);
  });
});
