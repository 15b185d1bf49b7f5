import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import '../../../src/app/drivers.js';
import { parseConfig } from '../../../src/features/config-files/config.js';
import { changeEntry, fieldsOf, renameEntry } from '../../../src/features/config-files/edits.js';
import { scratchFolder, until } from '../../support/basics.js';
import { Gateway, namesOf, textOf } from '../../support/gateway.js';
import { STDIO_SERVER } from '../../support/real-services.js';
import { ScriptedService } from '../../support/scripted-service.js';

const variables = { KEY: 'made-up-0003' };
const url = 'https://a.example/mcp';
const read = (config) =>
  parseConfig(typeof config === 'string' ? config : JSON.stringify(config), { variables });
const named = ({ warnings }) =>
  warnings.map(({ field, params }) => `${field} ${params.reference ?? params.key ?? ''}`.trim());

test.each<any>([
  [
    'Gemini',
    { httpUrl: url, includeTools: ['x'], excludeTools: ['y'], headers: { A: 'Bearer $KEY' } },
    { toolsOnly: ['x'], toolsOff: ['y'], headers: { A: 'Bearer made-up-0003' } },
  ],
  [
    'Codex',
    {
      url,
      bearer_token_env_var: 'KEY',
      http_headers: { A: '1' },
      env_http_headers: { B: 'KEY' },
      enabled_tools: [],
    },
    { auth: { token: 'made-up-0003' }, headers: { A: '1', B: 'made-up-0003' }, toolsOnly: [] },
  ],
  [
    'a mixed',
    {
      url,
      disabledTools: [],
      excludeTools: ['x'],
      tools: { 'a-y': { enabled: 'False' }, z: { disabled: true } },
    },
    { toolsOff: ['x', 'y', 'z'] },
  ],
  ['Copilot', { url, tools: ['x'] }, { toolsOnly: ['x'] }],
  ['OpenCode', { type: 'local', command: ['x', '{env:KEY}'] }, { command: 'x', args: ['made-up-0003'] }],
  [
    'Zed',
    { command: { path: 'x', args: ['y'], env: { A: '%KEY%' } } },
    { command: 'x', args: ['y'], env: { A: 'made-up-0003' } },
  ],
  ['VS Code', { command: 'x', args: ['${userHome}/a'] }, { args: [`${homedir()}/a`] }],
  [
    'xiaozhi-mcphub',
    { url, options: { timeout: 500 }, tools: { x: { enabled: false } } },
    { timeoutMs: 500, toolsOff: ['x'] },
  ],
])("an entry in %s's spelling is carried over whole", (_, a, definition) => {
  expect(read({ mcpServers: { a } })).toMatchObject({
    services: [{ definition }],
    problems: [],
    warnings: [],
  });
});

test.each<any>([
  [
    { url, alwaysAllow: ['x'], options: { timeout: 5000, maxTotalTimeout: 1 } },
    ['a alwaysAllow', 'a options.maxTotalTimeout'],
  ],
  [{ url, tools: [{ name: 'x' }] }, ['a tools']],
  [{ url, tools: { exclude: ['x'], y: { approval_mode: 'ask' } } }, ['a tools.exclude', 'a tools.y']],
  [{ command: 'sh', args: ['-c', '$KEY'], env: { PASSWORD: '$UPER_99' } }, ['a $KEY', 'a $…']],
  [{ url, serverUrl: url, env: { A: '1' } }, ['a serverUrl', 'a env']],
  [{ command: 'x', headers: { A: '1' }, apiKey: 'k' }, ['a headers', 'a apiKey']],
  [{ url, apiKey: 'k', headers: { Authorization: 'Bearer j' } }, ['a apiKey']],
  [
    { command: 'x', args: ['$UNSET', '--key=$KEY', '%UNSET%', '${{ secrets.KEY }}'] },
    ['a $UNSET', 'a $KEY', 'a %UNSET%', 'a ${{ secrets.KEY }}'],
  ],
  [{ url, headers: { A: '{file:~/key}', B: '${config:my.key}' } }, ['a {file:~/key}', 'a ${config:my.key}']],
  [{ name: 'a', disabled: false, url: `${url}?q=%E4%B8%AD`, headers: { A: 'pa$SWORD' } }, []],
])('of %j, these are named: %j', (a, names) => {
  expect(named(read({ mcpServers: { a } }))).toEqual(names);
});

test("the hub's endpoints that are off or have a group are named, and get no node", () => {
  const endpoint = (name, more?) => ({ name, webSocketUrl: `wss://voice.example/?token=${name}`, ...more });
  const endpoints = [
    endpoint('hall'),
    endpoint('child', { groupId: 'safe' }),
    endpoint('shed', { enabled: false }),
  ];
  const config = read({ xiaozhi: { endpoints, loadBalancing: {} } });
  expect([config.addresses, named(config), config.ignoredSections]).toEqual([
    [endpoints[0].webSocketUrl],
    ['child', 'shed'],
    ['xiaozhi.loadBalancing'],
  ]);
});

test.each(['export MCP_ENDPOINT="%"', 'set MCP_ENDPOINT=%', '$env:MCP_ENDPOINT = "%"', '```\n%\n```'])(
  '%j gives its address',
  (text) => {
    const address = 'wss://voice.example/mcp/?token=a==';
    expect(read(text.replace('%', address)).addresses).toEqual([address]);
  },
);

test('a mistake in TOML is named by its place, and its line is not quoted', () => {
  expect(() => read('[mcp_servers.a]\nurl = "made-up-key\n')).toThrow(
    /^The config is not valid TOML at line 2, column \d+\. Correct it there\.$/,
  );
});

test("a rename keeps the hub's tool off, and an edit keeps a reference that is not set", () => {
  const hub = readFileSync('test/samples/13-hub-tool-choices.json', 'utf8');
  expect(read(renameEntry(hub, read(hub).entries[0], 'shed')).services[0]).toMatchObject({
    name: 'shed',
    definition: read(hub).services[0].definition,
  });

  const off = readFileSync('test/samples/14-switched-off-without-its-key.json', 'utf8');
  const { entries, services } = read(off);
  const before: any = fieldsOf(services[1]);
  const edited = changeEntry(
    off,
    entries[1],
    before,
    { ...before, env: { ...before.env, A: '1' } },
    variables,
  );
  expect(JSON.parse(edited).mcpServers.stocks.env).toEqual({ STOCKS_KEY: '${STOCKS_KEY}', A: '1' });
});

test('a running gateway fills in own variables, keeps to the allowed tools, and contacts nothing that waits for a variable', async () => {
  const [waiting, limited] = await Promise.all([
    ScriptedService.start(),
    ScriptedService.start(['yes', 'no']),
  ]);
  const folder = scratchFolder();
  const mcpServers = {
    own: { command: process.execPath, args: [STDIO_SERVER, 'room=${ROOM}'], env: { ROOM: 'hall' } },
    limited: { url: limited.url, includeTools: ['yes'], trust: true },
    waiting: { url: '${LATER_URL}', disabled: true },
  };
  writeFileSync(join(folder, 'mcp.json'), JSON.stringify({ mcpServers }));
  const gateway = await Gateway.start({}, ['--config', join(folder, 'mcp.json')]);
  expect(await gateway.api('GET', '/config-file')).toMatchObject({
    problems: [],
    warnings: [{ field: 'limited', params: { key: 'trust' } }],
  });

  const services = (await gateway.api('GET', '/mcp-services')).items.filter(
    ({ source }) => source === 'file',
  );
  const node = await gateway.addNode({}, services);
  const tools = async () => namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools);
  await until(async () => (await tools()).length >= 3);
  expect(await tools()).toEqual(['about', 'die', 'yes']);
  expect(JSON.parse(textOf(await gateway.call(node, 'about'))).args).toEqual(['room=hall']);

  const { id } = services[2];
  await gateway.api('POST', `/mcp-services/${id}/enable`);
  expect((await gateway.serviceWhere(id, ({ health }) => health.cause)).health.cause).toMatchObject({
    code: 'variable_missing',
    params: { name: 'LATER_URL' },
  });
  writeFileSync(join(folder, '.env'), `LATER_URL=${waiting.url}`);
  await gateway.serviceWhere(id, ({ toolCount }) => toolCount);
});
