import { awkwardTools } from '../../support/awkward-tools.js';
import { eventually, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { startEverything } from '../../support/real-services.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

let gateway, cloud, everything;

beforeAll(async () => {
  [gateway, cloud, everything] = await Promise.all([Gateway.start(), startEndpoint(), startEverything()]);
  everything = await gateway.addService({ url: everything.url });
});

afterEach(() => gateway.api('PATCH', '/settings', { language: 'en' }));

async function connected(tools?, fields?, endpoint = cloud) {
  const scripted = await ScriptedService.start(tools);
  const service = await gateway.addService({ url: scripted.url });
  return { scripted, service, ...(await gateway.connect(endpoint, [service], fields)) };
}

const ticketIn = (text) => /ticket (\w+)$/.exec(text)?.[1];

test.each(['cloud', 'relay', 'go'])(
  'the everything server and the awkward tools pass a strict %s endpoint',
  async (kind) => {
    const awkward = await ScriptedService.start(awkwardTools);
    const { agent, node } = await gateway.connect(await startEndpoint(kind), [
      await gateway.addService({ url: awkward.url }),
      everything,
    ]);
    expect(node.dialect).toBe(kind === 'relay' ? 'relay' : 'cloud');

    const offered = awkwardTools.filter(({ name }) => name !== 'for_apps');
    for (const { name } of agent.tools.slice(0, offered.length)) await agent.call(name);
    expect(awkward.runs.map(({ name }) => name)).toEqual(offered.map(({ name }) => name));
    expect(await agent.hear('for_apps')).toContain('no tool named');

    expect(await agent.hear('get-sum', { a: '2', b: '40' })).toContain('42');
    expect(await agent.hear('get-sum', { a: 2 })).toContain('adding: b (number; Second number)');
    expect(await agent.hear('get-tiny-image')).toMatch(/^[^]{0,200}An image[^]{0,200}$/);
    expect(await agent.hear('get-resource-links', { count: '2' })).toContain('demo://');
    expect(await agent.hear('get-resource-reference', { resourceType: 'Blob', resourceId: '' })).toContain(
      '[A file',
    );
    expect(await agent.hear('get-structured-content', { location: 'Atlantis' })).toMatch(/^The tool failed/);
    awkward.onCall = () => say('{"action":"turn_on"}');
    expect(await agent.hear('light_on')).toContain('turn_on');
    expect(agent).toMatchObject({ faults: [], connections: 1 });
  },
);

test('20 KB of Chinese arrive in parts, under a ticket that survives a reconnect and is of no use to another node', async () => {
  const { agent, scripted, service } = await connected();
  const stranger = (await gateway.connect(cloud, [service])).agent;
  const story = Array.from({ length: 600 }, (_, n) => `这是故事里的第${n}句话。`).join('');
  scripted.onCall = () => say(story);

  const parts = [await agent.hear('echo')];
  expect(await stranger.hear('continue_call', { ticket: ticketIn(parts[0]) })).toContain('unknown');
  agent.drop();
  await agent.listed();
  while (ticketIn(parts.at(-1)))
    parts.push(
      await agent.hear('continue_call', { ticket: `Ticket ${ticketIn(parts.at(-1)).toUpperCase()}` }),
    );
  const bodies = parts.map((part) => part.split('\n\n')[0]);
  expect([bodies.join(''), bodies.map((body) => body.at(-1))]).toEqual([story, ['。', '。', '。']]);
  expect(agent.faults).toEqual([]);
});

test('a slow call gets a ticket and runs once, though the model repeats it and the socket drops', async () => {
  const { agent, scripted } = await connected(['echo'], { deadlineMs: 200 });
  const release = scripted.hold();
  const first = await agent.hear('echo', { a: 1, b: 2 });
  const ticket = ticketIn(first);
  expect(first).toContain('still running');
  expect(ticketIn(await agent.hear('echo', { b: 2, a: 1 }))).toBe(ticket);
  agent.drop();
  await agent.listed();
  expect(ticketIn(await agent.hear('continue_call', { ticket }))).toBe(ticket);
  release();
  await eventually(async () =>
    expect(await agent.hear('continue_call', { ticket })).toBe('echo ran with {"a":1,"b":2}'),
  );
  expect([scripted.runs.length, scripted.count('notifications/cancelled')]).toEqual([1, 0]);
  await agent.hear('echo', { a: 1, b: 2 });
  await until(() => scripted.runs.length === 2);
});

test('a relay learns of a change on the socket that it has, and a standard endpoint is told and gets everything unadapted', async () => {
  const relay = await connected(['a'], {}, await startEndpoint('relay'));
  const standard = await connected(['get_weather', '查询'], { dialect: 'standard' });
  const picture = { content: [{ type: 'image', data: 'QUJD', mimeType: 'image/png' }] };
  standard.scripted.onCall = () => picture;
  expect(standard.agent.tools.map(({ name }) => name)).toEqual(['get_weather', '查询']);
  expect(await standard.agent.call('查询', { blank: '' })).toEqual(picture);
  expect(standard.scripted.runs[0].arguments).toEqual({ blank: '' });

  for (const { node } of [relay, standard]) await gateway.bind(node, everything, { tools: ['echo'] });
  await until(() =>
    standard.agent.line.notifications.some(({ method }) => method === 'notifications/tools/list_changed'),
  );
  expect(namesOf(await relay.agent.handshake())).toEqual(['a', 'echo']);
  expect([relay.agent.connections, standard.agent.connections]).toEqual([1, 1]);
});

test('choices hide, rename and fix, for each node its own, and outlast the absence of a tool', async () => {
  const dim = tool('dim', { room: { type: 'string' }, level: { type: 'integer' } }, { required: ['room'] });
  const scripted = await ScriptedService.start([dim, 'time', 'erase']);
  const service = await gateway.addService({ url: scripted.url });
  const choices = (room) => ({
    tools: ['dim', 'time'],
    fixedArguments: { room },
    overrides: { dim: { name: '调光', description: 'Dims this room' } },
  });
  const [hall, den] = [await gateway.addNode(), await gateway.addNode()];
  await gateway.bind(hall, service, choices('hall'));
  await gateway.bind(den, service, choices('den'));

  for (const tools of [[], scripted.tools]) {
    scripted.tools = tools;
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
  }
  const { tools, tokens, origins } = await gateway.api('GET', `/mcp-servers/${hall.id}/tools`);
  expect(tools[0]).toEqual({
    name: 'tiao_guang',
    description: 'Dims this room',
    inputSchema: { type: 'object', properties: { level: { type: 'integer' } }, required: [] },
  });
  expect(tokens).toBeGreaterThan(origins[0].tokens + origins[1].tokens);
  for (const node of [hall, den]) await gateway.call(node, 'tiao_guang', { room: 'vault', level: '' });
  await gateway.call(hall, 'time');
  expect(await gateway.call(hall, 'erase')).toMatchObject({ isError: true });
  expect(scripted.runs.map((run) => run.arguments)).toEqual([{ room: 'hall' }, { room: 'den' }, {}]);
});

test('the sentences follow the language setting, and the tester can hear them as the endpoint would', async () => {
  const { agent, scripted, node } = await connected(['echo'], { maxReplyBytes: 1024 });
  await gateway.api('PATCH', '/settings', { language: 'zh' });
  await eventually(() => expect(agent.tools?.at(-1).description).toContain('获取后续内容'));
  scripted.onCall = () => say('word '.repeat(500));
  expect(textOf(await gateway.call(node, 'echo'))).toHaveLength(2500);
  expect(
    textOf(await gateway.api('POST', `/mcp-servers/${node.id}/call?as=endpoint`, { name: 'echo' })),
  ).toMatch(/未完.* ticket \w{6}$/);
  await scripted.stop();
  await eventually(async () => expect(await agent.hear('echo')).toMatch(/^调用服务.*失败。.*拒绝了连接/));
});
