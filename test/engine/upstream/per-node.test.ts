import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit/util';
import fc from 'fast-check';
import { programDriver } from '../../../src/engine/upstream/drivers/program/program-driver.js';
import { fillHttpTarget } from '../../../src/engine/upstream/http/filling.js';
import { scratchFolder, unique, until } from '../../support/basics.js';
import { Gateway, namesOf, switchboard, textOf } from '../../support/gateway.js';
import { signInWithoutBrowser, startProtectedService } from '../../support/oauth.js';
import { replicable } from '../../support/postgres.js';
import { childrenOf, scriptOf, STDIO_SERVER } from '../../support/real-services.js';
import { say, ScriptedService } from '../../support/scripted-service.js';
import { request, startWebApi } from '../../support/web-api.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

/** A service on a profile, with a node for each set of fields. */
async function fleet(definition, nodeFields = [{}, {}], of = gateway) {
  const profile = await of.api('POST', '/profiles', { name: unique('profile') });
  const { service } = await of.api('POST', `/profiles/${profile.id}/bindings`, {
    service: { name: unique('service'), ...definition },
  });
  const nodes = [];
  for (const fields of nodeFields) nodes.push(await of.addNode({ profileId: profile.id, ...fields }));
  return { service, nodes, synced: () => of.serviceWhere(service.id, ({ toolCount }) => toolCount) };
}

const hear = async (node, name, args?, of = gateway) => textOf(await of.call(node, name, args));
const giveKey = (node, service, key, of = gateway) =>
  of.api('PUT', `/mcp-servers/${node.id}/credentials/${service.id}`, { values: { key } });
const memory = () => ({
  command: process.execPath,
  args: [scriptOf('memory')],
  env: { MEMORY_FILE_PATH: join(scratchFolder(), '{{node.id}}.jsonl') },
});
const remember = (node, fact, of?) =>
  hear(
    node,
    'create_entities',
    { entities: [{ name: 'home', entityType: 'place', observations: [fact] }] },
    of,
  );

describe('with room for one program and one connection', () => {
  let own;

  beforeAll(async () => {
    own = await Gateway.start({ SWITCHBOARD_NODE_PROGRAMS: '1', SWITCHBOARD_NODE_CONNECTIONS: '1' });
  });

  test("two nodes on one profile use the real memory server, and neither reads the other's notes", async () => {
    const {
      nodes: [bear, cat],
      synced,
    } = await fleet(memory(), undefined, own);
    const programs = () => childrenOf(own, 'server-memory');
    await synced();
    expect(programs()).toEqual([]);

    await remember(bear, '12 Willow Lane', own);
    expect(await hear(cat, 'read_graph', {}, own)).not.toContain('Willow');
    expect(await hear(bear, 'read_graph', {}, own)).toContain('Willow');
    expect(programs()).toHaveLength(1);
    await own.api('DELETE', `/mcp-servers/${bear.id}`);
    await until(() => programs().length === 0);
  });

  test('a call past the bound is told so while every connection is in use', async () => {
    const scripted = await ScriptedService.start();
    const {
      nodes: [first, second],
      synced,
    } = await fleet({ url: scripted.url, isSeparate: true }, undefined, own);
    await synced();
    const release = scripted.hold();
    const running = hear(first, 'echo', {}, own);
    await until(() => scripted.runs.length);
    expect(await hear(second, 'echo', {}, own)).toContain('are in use');
    release();
    expect([await running, await hear(second, 'echo', {}, own)]).toEqual(Array(2).fill('echo ran with {}'));
  });
});

test("a node's program closes when it is idle, and opens again at the next call", async () => {
  const own = await Gateway.start({ SWITCHBOARD_IDLE_MS: '200' });
  const {
    nodes: [bear],
    synced,
  } = await fleet(memory(), [{}], own);
  await synced();
  await remember(bear, 'kept', own);
  await until(() => childrenOf(own, 'server-memory').length === 0);
  expect(await hear(bear, 'read_graph', {}, own)).toContain('kept');
});

test('binding a shared program to a second node says that they share what it remembers', async () => {
  const service = await gateway.addService({
    ...memory(),
    env: { MEMORY_FILE_PATH: join(scratchFolder(), 'all.jsonl') },
  });
  const bind = async () =>
    (await gateway.bind(await gateway.addNode(), service)).warnings?.map(({ code }) => code);
  expect([await bind(), await bind()]).toEqual([undefined, ['program_shared']]);
});

test.each([
  [false, 2],
  [true, 3],
])('with isSeparate %s, three nodes in two rooms have %i sessions', async (isSeparate, count) => {
  const scripted = await ScriptedService.start();
  const rooms = ['厨房', '厨房', 'hall'].map((room) => ({ variables: { room } }));
  const { nodes, synced } = await fleet(
    { url: scripted.url, headers: { 'X-Room': '{{var.room}}' }, isSeparate },
    rooms,
  );
  await synced();
  for (const node of [...nodes, ...nodes]) await hear(node, 'echo');
  const calls = scripted.received
    .filter(({ method }) => method === 'tools/call')
    .map(({ headers }) => headers);
  expect(calls.slice(0, 3).map((headers) => decodeURIComponent(headers['x-room']))).toEqual([
    '厨房',
    '厨房',
    'hall',
  ]);
  expect(new Set(calls.map((headers) => headers['mcp-session-id'])).size).toBe(count);
});

test("each node uses its own credential, and one's bad key marks the service down only for that one", async () => {
  const scripted = await ScriptedService.start();
  scripted.intercept = (_, response, { headers }) =>
    !headers.authorization.startsWith('Bearer good') && response.writeHead(401).end();
  scripted.onCall = () => say(`Hello, ${scripted.received.at(-1).headers.authorization}`);
  const {
    service,
    nodes: [bad, good, none],
    synced,
  } = await fleet({ url: scripted.url, auth: { type: 'bearer', token: '{{credential.key}}' } }, [{}, {}, {}]);
  expect(service).toMatchObject({ auth: { token: '{{credential.key}}' }, placeholders: ['credential.key'] });
  await giveKey(bad, service, 'stale-key');
  expect(await giveKey(good, service, 'good-key')).toEqual({ values: { key: '***' } });
  await synced();
  await giveKey(good, service, '***');

  expect(await hear(good, 'echo')).toBe('Hello, Bearer ***');
  expect(await hear(bad, 'echo')).toContain('refused our credentials');
  expect(await hear(none, 'echo')).toContain('no tool named');
  await gateway.nodeWhere(bad.id, ({ servicesDown }) => servicesDown.length);
  expect([(await gateway.node(good.id)).servicesDown, (await synced()).health.state]).toEqual([[], 'up']);

  await giveKey(bad, service, 'good-now');
  expect([(await gateway.node(bad.id)).servicesDown, await hear(bad, 'echo')]).toEqual([
    [],
    'Hello, Bearer ***',
  ]);
  await gateway.api('DELETE', `/mcp-servers/${good.id}/credentials/${service.id}`);
  expect(namesOf((await gateway.api('GET', `/mcp-servers/${good.id}/tools`)).tools)).toEqual([]);
  expect(gateway.child.output).not.toMatch(/good-key|stale-key/);
});

test('the catalog is read with the values of the node that is chosen', async () => {
  const scripted = await ScriptedService.start();
  const { service, nodes, synced } = await fleet(
    { url: scripted.url, headers: { 'X-Node': '{{node.name}}' } },
    [{ name: 'one' }, { name: 'two' }],
  );
  const reader = async () => {
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    return scripted.received.findLast(({ method }) => method === 'tools/list').headers['x-node'];
  };
  await synced();
  expect(await reader()).toBe('one');
  await gateway.api('PATCH', `/mcp-services/${service.id}`, { catalogNodeId: nodes[1].id });
  expect(await reader()).toBe('two');
});

test('two nodes sign in to one OAuth service as different people, and a backup keeps that and their credentials', async () => {
  const [own, { scripted, people }] = await Promise.all([Gateway.start(), startProtectedService()]);
  scripted.onCall = () => {
    const { headers } = scripted.received.at(-1);
    return say(`${people.get(headers.authorization)} ${headers['x-key'].length}`);
  };
  const definition = {
    url: scripted.url,
    headers: { 'X-Key': '{{credential.key}}' },
    auth: { type: 'oauth', isPerNode: true },
  };
  const { service, nodes, synced } = await fleet(definition, [{ variables: { room: 'den' } }, {}, {}], own);
  for (const [index, person] of ['mei', 'lei'].entries()) {
    await giveKey(nodes[index], service, `secret-${'x'.repeat(index)}`, own);
    const { url } = await own.api('POST', `/mcp-services/${service.id}/sign-in?nodeId=${nodes[index].id}`);
    await own.api('POST', '/mcp-services/signed-in', await signInWithoutBrowser(url, person));
  }
  await synced();
  const heardOn = (of) => Promise.all(nodes.slice(0, 2).map((node) => hear(node, 'echo', {}, of)));
  expect([await hear(nodes[0], 'echo', {}, own), await hear(nodes[1], 'echo', {}, own)]).toEqual([
    'mei 7',
    'lei 8',
  ]);
  expect((await own.api('GET', `/mcp-servers/${nodes[2].id}/bindings`)).items[0].lacks).toEqual([
    'credential.key',
    'sign-in',
  ]);

  const file = join(scratchFolder(), 'backup');
  const elsewhere = { SWITCHBOARD_HOME: scratchFolder(), ...(await replicable()) };
  const passphrase = { SWITCHBOARD_BACKUP_PASSPHRASE: 'a long passphrase' };
  await own.stop();
  await switchboard(['backup', file], { ...own.env, ...passphrase }).exited;
  await switchboard(['restore', file], { ...elsewhere, ...passphrase }).exited;
  const restored = await Gateway.start(elsewhere);
  expect([await hear(nodes[1], 'echo', {}, restored), (await restored.node(nodes[0].id)).variables]).toEqual([
    'lei 8',
    { room: 'den' },
  ]);

  await restored.api('POST', `/mcp-services/${service.id}/sign-out?nodeId=${nodes[1].id}`);
  expect(await heardOn(restored)).toEqual(['mei 7', expect.stringContaining('no tool named')]);
});

test("in a web request, neither a node's value nor an argument is searched for the other", async () => {
  const api = await startWebApi();
  const requests = [
    request('ask', '/{{var.room}}', {
      method: 'POST',
      body: { room: '{{var.room}}', said: '{{arg.said}}', key: '{{credential.key}}' },
    }),
  ];
  const {
    service,
    nodes: [node],
    synced,
  } = await fleet({ url: api.url, requests }, [{ variables: { room: '{{arg.said}}' } }]);
  await giveKey(node, service, 'of-this-node');
  await synced();
  await hear(node, 'ask', { said: '{{credential.key}}' });
  expect(JSON.parse(api.received[0].body)).toEqual({
    room: '{{arg.said}}',
    said: '{{credential.key}}',
    key: 'of-this-node',
  });
});

test.each([
  { url: 'http://{{var.host}}/mcp' },
  { url: 'http://127.0.0.1:{{var.port}}/mcp' },
  { url: '{{var.url}}' },
  { command: '{{var.program}}' },
  { command: 'env', args: ['node', '-e', 'serve({{var.x}})'] },
  { command: 'ssh', args: ['box', 'serve', '{{var.x}}'] },
  { command: 'sh', args: ['-c', 'serve {{node.name}}'] },
])('%j is refused', async (definition) => {
  expect((await gateway.request('POST', '/api/mcp-services', { name: 'bad', ...definition })).body.code).toBe(
    'placeholder_misplaced',
  );
});

test('a value adds no step to a path, no parameter, no header and no option', () => {
  const pieces = fc.constantFrom(
    '.',
    '..',
    '/',
    '\\',
    '%2e',
    '?',
    '#',
    '&',
    '=',
    '-',
    '~',
    '\r\n',
    '${HOME}',
    'a',
    '你',
  );
  fc.assert(
    fc.property(fc.array(pieces, { minLength: 1, maxLength: 4 }), (parts) => {
      const lookup = () => parts.join('');
      const target = attempt(() =>
        fillHttpTarget(
          { url: 'https://a.example/v1/{{var.x}}/mcp?q={{var.x}}', headers: { a: '{{var.x}}' } },
          lookup,
        ),
      )[1];
      const url = new URL(target?.url ?? 'https://a.example/v1/x/mcp?q=');
      expect([url.pathname.split('/').length, [...url.searchParams.keys()], url.hash]).toEqual([
        4,
        ['q'],
        '',
      ]);
      expect(target?.headers.a ?? '').toMatch(/^[ -~]*$/);

      const program: any = {
        transport: 'stdio',
        command: 'a',
        args: ['{{var.x}}'],
        env: { FILE: '/data/{{var.x}}/notes' },
      };
      const filled = attempt(() => programDriver.fill(program, lookup))[1] ?? program;
      expect(join(filled.env.FILE)).toMatch(/^\/data\/[^/]+\/notes$/);
      expect(filled.args[0]).not.toMatch(/^(~|-(?![\d.]+$))|\$\{/);
    }),
  );
});

test.each([
  [{ args: ['notes-{{var.x}}.json'] }, '/b'],
  [{ env: { FILE: '{{var.x}}' } }, 'a/../b'],
  [{ args: ['${OPTION}'], env: { OPTION: '{{var.x}}' } }, '--flag'],
])('%j does not take %s', (fields, value) => {
  const program: any = { transport: 'stdio', command: 'a', args: [], env: {}, ...fields };
  expect(() => programDriver.fill(program, () => value)).toThrow('does not fit its place');
});

test('however many nodes have a key that ends the program, another node gets its tools', async () => {
  const script = join(scratchFolder(), 'keyed.mjs');
  writeFileSync(
    script,
    `if (process.env.KEY !== 'good-key') process.exit(1); await import(${JSON.stringify(STDIO_SERVER)});`,
  );
  const { service, nodes, synced } = await fleet(
    { command: process.execPath, args: [script], env: { KEY: '{{credential.key}}' } },
    [{}, {}, {}, {}],
  );
  for (const [index, node] of nodes.entries())
    await giveKey(node, service, index < 3 ? `bad-key-${index}` : 'good-key');
  await synced();
  await gateway.nodeWhere(
    nodes[3].id,
    ({ servicesDown, toolCount }) => toolCount && servicesDown.length === 0,
  );
  expect((await gateway.node(nodes[0].id)).servicesDown).toEqual([service.name]);
});

test("an outage is the service's, and ends for every node when it is back", async () => {
  const scripted = await ScriptedService.start();
  const { service, nodes, synced } = await fleet({ url: scripted.url, headers: { 'X-Node': '{{node.id}}' } });
  await synced();
  await scripted.stop();
  for (const node of nodes) await hear(node, 'echo');
  await gateway.serviceWhere(service.id, ({ health }) => health.state === 'down');
  await scripted.listen();
  await gateway.serviceWhere(service.id, ({ health }) => health.state === 'up');
  expect((await gateway.node(nodes[1].id)).servicesDown).toEqual([]);
});

test("one node's resources are not listed for the others", async () => {
  const scripted = Object.assign(await ScriptedService.start(), {
    capabilities: { tools: {}, resources: {} },
  });
  const resources = [
    { name: 'diary', uri: 'note://mei' },
    { name: 'app', uri: 'ui://app' },
  ];
  scripted.intercept = ({ id, method }, response) =>
    method === 'resources/list' && scripted.reply({ jsonrpc: '2.0', id, result: { resources } }, response);
  const { synced } = await fleet({ url: scripted.url, isSeparate: true });
  expect((await synced()).resources).toEqual([resources[1]]);
});

test('an approval does not run with a value of the node that has changed since', async () => {
  const scripted = await ScriptedService.start();
  const node = await gateway.addNode({ variables: { room: 'den' } });
  const service = await gateway.addService({ url: scripted.url, headers: { 'X-Room': '{{var.room}}' } });
  await gateway.bind(node, service, { rules: { '*': { access: 'approve' } } });
  await hear(node, 'echo');
  await gateway.api('PATCH', `/mcp-servers/${node.id}`, { variables: { room: 'garage' } });
  await gateway.api('POST', `/approvals/${(await gateway.api('GET', '/approvals')).items[0].id}/approve`);
  await until(async () =>
    (await gateway.api('GET', `/calls?nodeId=${node.id}`)).items.some(({ cause }) =>
      cause?.includes('have changed'),
    ),
  );
  expect(scripted.runs).toEqual([]);
});
