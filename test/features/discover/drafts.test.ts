import { join } from 'node:path';
import { scratchFolder } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { pathWithNpx } from '../../support/real-services.js';
import { ScriptedService } from '../../support/scripted-service.js';

const FENCE = '```';
let gateway, scripted;

beforeAll(async () => {
  [gateway, scripted] = await Promise.all([Gateway.start({ PATH: pathWithNpx() }), ScriptedService.start()]);
});

const read = (text) => gateway.api('POST', '/drafts', { text });
const eventsOf = async (body) =>
  (await gateway.request('POST', '/api/drafts/test', body)).text
    .match(/^data: .*/gm)
    .map((line) => JSON.parse(line.slice(6)));

/** Written after the shapes of real servers' READMEs. Each has its fields, as [label, isSecret, value]. */
const SNIPPETS: [string, (url) => string, [string, boolean, string][], any?][] = [
  [
    'a config in prose, after an installation',
    () => `# Maps\n\n${FENCE}sh\nnpm install -g maps-mcp\n${FENCE}\n\nAdd this to your client:\n\n${FENCE}json
{ "mcpServers": { "maps": { "command": "npx", "args": ["-y", "maps-mcp"], "env": { "MAPS_API_KEY": "YOUR_API_KEY" } } } }
${FENCE}\n\nThen call it:\n\n${FENCE}json\n{ "name": "route", "arguments": {} }\n${FENCE}`,
    [['MAPS_API_KEY', true, 'key-1']],
  ],
  [
    'comments and ... lines',
    () => `{
  "mcpServers": {
    ...
    // the memory server
    "memory": {
      "command": "npx", # no key is needed
      "args": ["-y", "@modelcontextprotocol/server-memory"]
    },
    ...
  }
}`,
    [],
  ],
  [
    'a folder to name',
    () =>
      `"files": { "command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "/path/to/allowed/dir"] }`,
    [['/path/to/allowed/dir', false, process.cwd()]],
  ],
  [
    "VS Code's inputs",
    (url) =>
      JSON.stringify({
        inputs: [{ type: 'promptString', id: 'pat', description: 'Personal access token', password: true }],
        servers: { forge: { type: 'http', url, headers: { Authorization: 'Bearer ${input:pat}' } } },
      }),
    [['pat', true, 'key-2']],
    { authorization: 'Bearer key-2' },
  ],
  [
    'an unset variable',
    (url) => JSON.stringify({ mcpServers: { news: { url, headers: { 'X-Key': '${NEWS_KEY}' } } } }),
    [['NEWS_KEY', true, 'key-3']],
    { 'x-key': 'key-3' },
  ],
  [
    'a Chinese placeholder in a URL',
    (url) =>
      `在客户端中配置：\n${FENCE}\n{"mcpServers": {"地图": {"url": "${url}?key=您在官网申请的key"}}}\n${FENCE}`,
    [['key', true, 'key-4']],
  ],
  [
    'claude mcp add, for a URL',
    (url) =>
      `claude mcp add --transport http docs ${url} \\\n  --header "Authorization: Bearer <your token>"`,
    [['Authorization', true, 'key-5']],
    { authorization: 'Bearer key-5' },
  ],
  [
    'claude mcp add, for a program',
    () => '$ claude mcp add tasks -s user -e TASKS_TOKEN=your_token_here -- npx -y tasks-mcp@latest',
    [['TASKS_TOKEN', true, 'key-6']],
  ],
  [
    'a command with its variable exported before it',
    () => `${FENCE}bash\nexport SEARCH_API_KEY="tvly-xxxxxxxx"\nnpx -y search-mcp --region cn\n${FENCE}`,
    [['SEARCH_API_KEY', true, 'key-7']],
  ],
  ['a bare URL', (url) => `${url}\r\n`, []],
];

test.each(SNIPPETS)('%s becomes a working service', async (name, textFor, fields, headers = {}) => {
  const text = textFor(scripted.url);
  const { items, problems } = await read(text);
  expect([items.length, problems]).toEqual([1, []]);
  const { needs } = items[0];
  expect(needs.map(({ label, isSecret }) => [label, isSecret])).toEqual(
    fields.map((each) => each.slice(0, 2)),
  );

  const imported = await gateway.api('POST', '/mcp-services/import?preview=true', { text });
  expect(imported.items).toMatchObject([{ outcome: 'create', needs }]);

  const values = Object.fromEntries(needs.map(({ id }, index) => [id, fields[index][2]]));
  const { id } = await gateway.api('POST', '/drafts/add', { text, values, name });
  const service = await gateway.serviceWhere(id, ({ health }) => health.state !== 'unknown');
  expect(service).toMatchObject({ health: { state: 'up' }, needs: [] });
  expect(JSON.stringify(service)).not.toMatch(/key-\d/);
  expect(scripted.received.at(-1)?.headers ?? {}).toMatchObject(headers);
  await gateway.api('DELETE', `/mcp-services/${id}`);
});

test('reading a text contacts nothing, and sends no key back', async () => {
  const quiet = await ScriptedService.start();
  const drafts = await read(
    `claude mcp add -t http quiet ${quiet.url}?key=real-key-1234 -H "X-Key: real-key-5678"`,
  );
  expect([drafts.total, quiet.received]).toEqual([1, []]);
  expect(JSON.stringify(drafts)).not.toContain('real-key');
});

test('a text with no service, or a broken one, says what is wrong', async () => {
  const refusalOf = async (text) => (await gateway.request('POST', '/api/drafts', { text })).body.detail;
  expect(await refusalOf('This server tells the weather.\nEnjoy!')).toContain('Paste a URL, a command');
  expect(await refusalOf(`Use:\n${FENCE}json\n{"mcpServers": {"a": {"command": "npx",\n${FENCE}`)).toContain(
    'line',
  );
});

test('a test streams what the program prints before its tools, and saves nothing', async () => {
  const before = (await gateway.api('GET', '/mcp-services')).total;
  const file = join(scratchFolder(), 'memory.jsonl');
  const events = await eventsOf({
    text: `MEMORY_FILE_PATH=${file} npx -y @modelcontextprotocol/server-memory`,
  });
  expect(events[0].output[0]).toContain('will be installed');
  expect(events.at(-1).catalog.tools.map(({ name }) => name)).toContain('search_nodes');
  expect((await gateway.api('GET', '/mcp-services')).total).toBe(before);
});

test('a missing program says how to install it', async () => {
  const { body } = await gateway.request('POST', '/api/drafts/test', { text: 'uvx mcp-server-time' });
  expect(body.detail).toContain('pip install uv');
});

test('a URL that is a service already names it, and replacing a namesake takes only the losses that were shown', async () => {
  const { url } = await ScriptedService.start();
  const { id } = await gateway.addService({ name: 'crm', url, headers: { 'X-Team': 'a' } });
  expect((await read(`${url}/`)).items[0].sameAs).toEqual({ id, name: 'crm' });

  const text = JSON.stringify({ crm: { url } });
  const { namesake } = (await read(text)).items[0];
  expect(namesake).toMatchObject({ id, loses: ['headers.X-Team'], freeName: 'crm-2' });
  const replace = (loses) => gateway.request('POST', '/api/drafts/add', { text, replaces: { id, loses } });
  await gateway.api('PATCH', `/mcp-services/${id}`, { auth: { type: 'bearer', token: 'new-token' } });
  expect((await replace(namesake.loses)).body.code).toBe('changed_meanwhile');

  const replaced = (await replace((await read(text)).items[0].namesake.loses)).body;
  expect([replaced.id, replaced.headers, replaced.auth]).toEqual([id, {}, undefined]);
});
