import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, switchboard } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK } from '../../support/people.js';
import { EMBEDDED, replicable } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { PROVIDER_KEY, phrasesFor, startProvider, toolsAskedIn } from '../../support/provider.js';
import { ScriptedService } from '../../support/scripted-service.js';
import { manyTools } from '../../support/toolsets.js';

const SAID = { en: ['do I need an umbrella'], zh: ['要带伞吗'], vi: ['có cần mang ô không'] };

let gateway, provider;

beforeAll(async () => {
  [gateway, provider] = await Promise.all([Gateway.start(MEMBERS_REACH_LOOPBACK), startProvider()]);
});

beforeEach(async () => {
  provider.requests.length = 0;
  provider.script = (request) => ({
    text: phrasesFor(request, (name) => (name === 'outlook' ? SAID : { en: [`about ${name}`] })),
  });
  await gateway.api('PUT', '/chat-provider', { baseUrl: provider.baseUrl, apiKey: PROVIDER_KEY, model: 'm' });
  await gateway.api('PATCH', '/settings', { membersMayChat: false });
});

async function serviceWith(tools: any[] = ['outlook', 'lamp'], fields = {}, client = gateway) {
  const scripted = await ScriptedService.start(tools);
  const service = await client.addService({ url: scripted.url, ...fields });
  const path = `/mcp-services/${service.id}/phrases`;
  return {
    scripted,
    service,
    path,
    write: (as = client) => as.request('POST', `/api${path}/write`),
    edit: (body, as = client) => as.request('PATCH', `/api${path}`, body),
    stored: async () =>
      Object.fromEntries((await client.api('GET', path)).items.map(({ tool, phrases }) => [tool, phrases])),
  };
}

const outcomeOf = ({ status, text }) => [status, JSON.parse(text).code];
const found = async (node, query, client = gateway) =>
  namesOf((await client.api('GET', `/mcp-servers/${node.id}/tools?q=${encodeURIComponent(query)}`)).tools);

test('nothing is sent unasked, and written phrases find a tool in each language', async () => {
  const { service, write, stored } = await serviceWith();
  const node = await gateway.addNode({}, [service]);
  await gateway.api('POST', `/mcp-services/${service.id}/sync`);
  expect(await stored()).toEqual({ outlook: [], lamp: [] });
  expect(await found(node, 'umbrella')).toEqual([]);
  expect(provider.requests).toEqual([]);

  await write();
  for (const query of ['umbrella', '带伞', 'mang ô']) expect(await found(node, query)).toEqual(['outlook']);
});

test('find_tools searches them, while the list and the connection stay as they were', async () => {
  const { service, edit } = await serviceWith([...manyTools(199), 'outlook']);
  const { agent, node } = await gateway.connect(await startEndpoint(), [service]);
  const listed = () => gateway.api('GET', `/mcp-servers/${node.id}/tools`);
  const before = await listed();

  await edit({ tool: 'outlook', phrases: SAID.en });
  expect(JSON.stringify(await agent.call('find_tools', { query: 'umbrella' }))).toContain('outlook');
  expect([await listed(), agent.connections]).toEqual([before, 1]);
});

test("the provider is asked in the languages of the owner and of the owner's nodes", async () => {
  await gateway.api('PATCH', '/settings', { membersMayChat: true });
  const member = await addPerson(gateway);
  await member.addNode({ language: 'vi' });
  await gateway.addNode({ language: 'zh' });
  await (await serviceWith(['lamp'], {}, member)).write(gateway);
  expect(provider.requests[0].messages[0].content).toContain('languages: en (English), vi (Tiếng Việt).');
});

test('many tools go in batches, and asking again sends only those that have no phrases', async () => {
  const { write, edit } = await serviceWith(manyTools(205));
  expect((await write()).status).toBe(200);
  expect(provider.requests.flatMap(toolsAskedIn)).toEqual(namesOf(manyTools(205)));
  expect(provider.requests).toHaveLength(21);

  provider.requests.length = 0;
  await edit({ tool: 'report_7', phrases: [] });
  await write();
  await write();
  expect(provider.requests.map(toolsAskedIn)).toEqual([['report_7']]);
});

test('an edit that is made while the provider answers stays, and a second request is refused', async () => {
  const { write, edit, stored } = await serviceWith();
  const { script } = provider;
  let release;
  const held = new Promise((resolve) => (release = resolve));
  provider.script = (request) => ({ ...script(request), held });
  const writing = write();
  await until(() => provider.requests.length);
  await edit({ tool: 'outlook', phrases: ['mine'] });
  expect(outcomeOf(await write())).toEqual([409, 'phrases_being_written']);
  release();
  await writing;
  expect(await stored()).toEqual({ outlook: ['mine'], lamp: ['about lamp'] });
});

test.each([
  ['prose', { text: 'I cannot help.' }, 'phrases_incomplete'],
  ['JSON that is cut short', { text: '{"report_10": {"en": ["a"]}, "repo' }, 'phrases_incomplete'],
  ['a refused key', { status: 401 }, 'provider_error'],
])('%s ends the writing with an error, and earlier batches stay', async (_, answer, code) => {
  const { write, stored } = await serviceWith(manyTools(30));
  const { script } = provider;
  provider.script = (request) => (provider.requests.length === 1 ? script(request) : answer);
  expect(outcomeOf(await write())).toEqual([502, code]);
  expect(Object.values(await stored()).flat()).toHaveLength(10);
  expect(provider.requests).toHaveLength(2);
});

test('of a wordy and partial answer, what is usable is kept, and the rest is reported', async () => {
  const { write, stored } = await serviceWith(['outlook', 'lamp', 'door']);
  const answer = {
    outlook: [' rain\n today ', 'rain today', 7, '', 'x'.repeat(101)],
    lamp: { en: Array.from({ length: 99 }, (_, n) => `on ${n}`), zh: ['开灯'] },
    stranger: ['hello'],
  };
  provider.script = () => ({
    text: `<think>{hm}</think>Here:\n\`\`\`json\n${JSON.stringify(answer)}\n\`\`\``,
  });
  expect(JSON.parse((await write()).text)).toMatchObject({
    code: 'phrases_incomplete',
    params: { count: 1 },
  });
  const { outlook, lamp, door } = await stored();
  expect([outlook, lamp.length, lamp.at(-1), door]).toEqual([['rain today'], 16, '开灯', []]);
});

test("neither a service's secret nor its address reaches the provider", async () => {
  const { write, scripted } = await serviceWith(['lamp'], {
    description: 'Its key is planted-secret',
    headers: { Authorization: 'Bearer planted-secret' },
  });
  await write();
  expect(JSON.stringify(provider.requests)).toContain('Its key is ***');
  expect(JSON.stringify(provider.requests)).not.toMatch(new RegExp(`planted-secret|${scripted.port}`));
});

test('a member edits their own phrases, and asks the provider only if members may chat', async () => {
  const member = await addPerson(gateway);
  const { write, edit, path } = await serviceWith(undefined, {}, member);
  expect((await edit({ tool: 'lamp', phrases: ['too dark'] })).status).toBe(200);
  expect((await member.api('GET', path)).languages).toEqual([]);
  expect(outcomeOf(await write())).toEqual([403, 'provider_forbidden']);
  expect(provider.requests).toEqual([]);

  await gateway.api('PATCH', '/settings', { membersMayChat: true });
  expect((await write()).status).toBe(200);
});

test("a shared service's phrases serve a member, who cannot change them", async () => {
  await gateway.api('PATCH', '/settings', { membersMayChat: true });
  const member = await addPerson(gateway);
  const { service, write, edit } = await serviceWith(undefined, { isShared: true });
  expect(outcomeOf(await write(member))).toEqual([403, 'not_yours']);
  expect(outcomeOf(await edit({ tool: 'lamp', phrases: [] }, member))).toEqual([403, 'not_yours']);
  await write();
  expect(await found(await member.addNode({}, [service]), 'umbrella', member)).toEqual(['outlook']);
});

test.each([
  [{ tool: 'none', phrases: ['a'] }, 'invalid_input'],
  [{ tool: 'lamp', phrases: ['x'.repeat(101)] }, 'invalid_input'],
  [{ tool: 'lamp', phrases: Array.from({ length: 31 }, (_, n) => `${n}`) }, 'invalid_input'],
  [{ tool: 'lamp', phrases: ['a'], expected: { phrases: ['older'] } }, 'edit_conflict'],
])('an edit is refused: %j', async (body, code) => {
  const { edit, stored } = await serviceWith(['lamp']);
  expect([outcomeOf(await edit(body))[1], await stored()]).toEqual([code, { lamp: [] }]);
});

test('phrases wait for a tool that has gone, outlast a restart, and can be deleted', async () => {
  const { scripted, service, path, write, edit, stored } = await serviceWith();
  await write();
  const { tools } = scripted;
  const sync = () => gateway.api('POST', `/mcp-services/${service.id}/sync`);
  scripted.tools = tools.slice(1);
  await sync();
  await edit({ tool: 'lamp', phrases: ['too dark'] });
  expect(await stored()).toEqual({ lamp: ['too dark'] });
  scripted.tools = tools;
  await sync();
  await gateway.restart();
  await eventually(async () =>
    expect(await stored()).toEqual({ outlook: Object.values(SAID).flat(), lamp: ['too dark'] }),
  );

  await gateway.api('DELETE', path);
  expect(await stored()).toEqual({ outlook: [], lamp: [] });
});

test("the phrases of a config file's service outlast an edit of the file, a backup and a restore", async () => {
  const [{ url }, folder] = [await ScriptedService.start(['outlook']), scratchFolder()];
  const [config, backup] = [join(folder, 'config.json'), join(folder, 'backup.json')];
  const declare = (description) =>
    writeFileSync(config, JSON.stringify({ mcpServers: { sky: { url, description } } }));
  declare('before');
  const source = await Gateway.start(EMBEDDED, ['--config', config]);
  const { id } = await until(async () =>
    (await source.api('GET', '/mcp-services?q=sky')).items.find(({ toolCount }) => toolCount),
  );
  const [path, item] = [`/mcp-services/${id}/phrases`, { tool: 'outlook', phrases: SAID.vi }];
  await source.api('PATCH', path, item);
  declare('after');
  await until(async () => (await source.api('GET', `/mcp-services/${id}`)).description === 'after');
  await source.stop();

  const SWITCHBOARD_HOME = scratchFolder();
  const env = { SWITCHBOARD_BACKUP_PASSPHRASE: 'long enough for this' };
  await switchboard(['backup', backup], { ...source.env, ...env }).finished();
  await switchboard(['restore', backup], { SWITCHBOARD_HOME, ...env }).finished();
  const restored = await Gateway.start({ SWITCHBOARD_HOME }, ['--config', config]);
  expect((await restored.api('GET', path)).items).toEqual([item]);
});

describeWith('postgresql')('with replicas', () => {
  test("an edit reaches the other replica's search", async () => {
    const first = await Gateway.start(await replicable());
    const second = await first.startReplica();
    const { service, edit } = await serviceWith(undefined, {}, first);
    const node = await first.addNode({}, [service]);
    await eventually(async () => expect(await found(node, 'lamp', second)).toEqual(['lamp']));
    await edit({ tool: 'outlook', phrases: SAID.en });
    await eventually(async () => expect(await found(node, 'umbrella', second)).toEqual(['outlook']));
  });
});
