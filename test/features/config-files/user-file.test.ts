import { chmodSync, copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, switchboard, textOf } from '../../support/gateway.js';
import { STDIO_SERVER } from '../../support/real-services.js';
import { ScriptedService } from '../../support/scripted-service.js';

describe("the user's file", () => {
  let gateway, file, scripted, node;
  const named = async (name, source = 'file') =>
    (await gateway.api('GET', '/mcp-services')).items.find(
      (each) => each.name === name && each.source === source,
    );
  const state = () => gateway.api('GET', '/config-file');
  const tools = async () => namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools);
  const write = (mcpServers) =>
    writeFileSync(file, `// Mine\n${JSON.stringify({ mcpServers, webUI: {} }, null, 2)}`);

  beforeAll(async () => {
    // With no PATH, the built-in program cannot be found, so nothing leaves this machine.
    [gateway, scripted] = await Promise.all([
      Gateway.start({ NOTES_KEY: 'from-the-environment', PATH: '/nonexistent' }),
      ScriptedService.start(),
    ]);
    file = join(gateway.home, '.agents/.mcp.json');
  });

  /** Saves a service to the file, and binds it to a new `node`. */
  async function saveAndBind(name) {
    node = await gateway.addNode({}, [await gateway.addService({ name, url: scripted.url, source: 'file' })]);
  }

  // Each test starts with no file, and with no services but the built-in ones.
  afterEach(async () => {
    const added = async () =>
      (await gateway.api('GET', '/mcp-services')).items.filter(({ source }) => source !== 'system');
    // The service of a file can be deleted whatever state the file was left in, once it is missing from it.
    if ((await added()).some(({ source }) => source === 'file')) {
      rmSync(file, { force: true });
      write({});
      await until(async () =>
        (await added()).every(({ source, isMissing }) => source !== 'file' || isMissing),
      );
    }
    for (const { id } of await added()) await gateway.api('DELETE', `/mcp-services/${id}`);
    rmSync(dirname(file), { recursive: true, force: true });
  });

  test('the built-in services are off and cannot be changed', async () => {
    const { items } = await gateway.api('GET', '/mcp-services');
    expect(items.map(({ name, source, isEnabled }) => [name, source, isEnabled])).toEqual(
      ['microsoft-learn', 'context7', 'nuget'].map((name) => [name, 'system', false]),
    );
    for (const method of ['PATCH', 'DELETE'])
      expect((await gateway.request(method, `/api/mcp-services/${items[0].id}`, {})).body.code).toBe(
        'service_read_only',
      );
  });

  test('the first save creates it, for its owner alone', async () => {
    await gateway.addService({ name: 'notes', url: scripted.url, source: 'file' });
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({ mcpServers: { notes: { url: scripted.url } } });
    expect(statSync(file).mode & 0o077).toBe(0);
  });

  test('a change applies without a restart, and a dashboard edit keeps its comments, references and bindings', async () => {
    await saveAndBind('notes');
    write({ notes: { url: scripted.url, headers: { 'X-Key': '${NOTES_KEY}' }, colour: 'blue' } });
    await until(() => scripted.received.at(-1).headers['x-key'] === 'from-the-environment');
    const { id, headers } = await named('notes');
    expect(
      await gateway.api('PATCH', `/mcp-services/${id}`, {
        name: 'memo',
        headers: { ...headers, 'X-Room': 'hall' },
      }),
    ).toMatchObject({ id, name: 'memo' });
    expect(readFileSync(file, 'utf8')).toMatch(
      /^\/\/ Mine[^]*"memo"[^]*\$\{NOTES_KEY\}[^]*"hall"[^]*"blue"[^]*webUI/,
    );
    expect(await tools()).toEqual(['echo']);
    expect(await state()).toMatchObject({ isEditable: true, ignoredSections: ['webUI'] });
  });

  test('a file that stops parsing, loses a variable or is deleted leaves the last good state running', async () => {
    await saveAndBind('memo');
    writeFileSync(file, '{\n  "mcpServers": {\n    "memo": { "url": "http://127.0');
    await eventually(async () =>
      expect(await state()).toMatchObject({
        isEditable: false,
        error: { code: 'config_syntax', params: { line: 3 } },
      }),
    );
    await gateway.restart();
    expect(textOf(await gateway.call(node, 'echo'))).toBe('echo ran with {}');

    write({ memo: { url: '${UNSET}' } });
    await eventually(async () =>
      expect((await state()).problems).toMatchObject([
        { entry: 'memo', error: { code: 'variable_missing' } },
      ]),
    );
    rmSync(file);
    await eventually(async () => expect((await state()).error?.code).toBe('config_missing'));
    expect(await tools()).toEqual(['echo']);
  });

  test('an entry that vanishes keeps its bindings for its return', async () => {
    await saveAndBind('memo');
    write({});
    await until(async () => (await named('memo')).isMissing);
    await eventually(async () => expect(await tools()).toEqual([]));
    write({ memo: { url: scripted.url } });
    await eventually(async () => expect(await tools()).toEqual(['echo']));
  });

  test('the switch lasts until the file changes its own mind', async () => {
    await saveAndBind('memo');
    const { id } = await named('memo');
    await gateway.api('POST', `/mcp-services/${id}/disable`);
    const afterWriting = async (description, more = {}) => {
      write({ memo: { url: scripted.url, description, ...more } });
      return (await gateway.serviceWhere(id, (service) => service.description === description)).isEnabled;
    };
    expect([
      await afterWriting('one'),
      await afterWriting('two', { disabled: true }),
      await afterWriting('three'),
    ]).toEqual([false, false, true]);
  });

  test('a file that is not writable is read-only', async () => {
    await saveAndBind('memo');
    chmodSync(file, 0o444);
    await until(async () => !(await named('memo')).isEditable);
    expect(
      (await gateway.request('PATCH', `/api/mcp-services/${(await named('memo')).id}`, { description: 'no' }))
        .body.code,
    ).toBe('config_read_only');
    chmodSync(file, 0o600);
    await until(async () => (await named('memo')).isEditable);
  });

  test('an enabled built-in service overrides its namesake, and its switch outlasts a restart', async () => {
    await saveAndBind('memo');
    const own = await gateway.api('PATCH', `/mcp-services/${(await named('memo')).id}`, { name: 'nuget' });
    const { id } = await named('nuget', 'system');
    await gateway.api('POST', `/mcp-services/${id}/enable`);
    await gateway.restart();
    expect([(await named('nuget')).isOverridden, await tools()]).toEqual([true, []]);
    expect((await named('nuget', 'system')).nodes).toMatchObject([{ id: node.id }]);
    await gateway.api('POST', `/mcp-services/${id}/disable`);
    expect([(await named('nuget')).isOverridden, await tools()]).toEqual([false, ['echo']]);
    await gateway.api('DELETE', `/mcp-services/${own.id}`);
    expect(readFileSync(file, 'utf8')).not.toContain('nuget');
  });

  test('an import is previewed, names what it leaves behind, and overwrites only when told to', async () => {
    const old = await gateway.addService({ name: 'old', url: scripted.url });
    const text = JSON.stringify({
      mcpEndpoint: 'ws://127.0.0.1:9/mcp/?token=hidden',
      mcpServers: { old: { url: `${scripted.url}?key=hidden` }, fresh: { url: scripted.url }, broken: {} },
      mcpServerConfig: { fresh: { tools: { echo: { description: 'Repeats you' } } } },
      webUI: {},
    });
    const run = (query) => gateway.api('POST', `/mcp-services/import?${query}`, { text });
    const outcomes = ({ items, nodes }) => [...items, ...nodes].map(({ outcome }) => outcome);

    const preview = await run('preview=true');
    expect([outcomes(preview), preview.ignoredSections]).toEqual([
      ['conflict', 'create', 'error', 'create'],
      ['webUI'],
    ]);
    expect(JSON.stringify(preview)).not.toContain('hidden');
    expect(await named('fresh', 'database')).toBeUndefined();

    const { nodes } = await run('');
    await eventually(async () =>
      expect((await gateway.api('GET', `/mcp-servers/${nodes[0].id}/tools`)).tools[0]).toMatchObject({
        name: 'echo',
        description: 'Repeats you',
      }),
    );
    expect((await named('old', 'database')).url).toBe(old.url);
    expect(outcomes(await run('overwrite=true'))).toEqual(['overwrite', 'unchanged', 'error', 'unchanged']);
  });
});

test('start SCRIPT binds the script to the MCP_ENDPOINT in the .env beside it, and leaves its DATABASE_URL to it', async () => {
  const agent = (await startEndpoint()).agent('calculator');
  const folder = scratchFolder();
  copyFileSync(STDIO_SERVER, join(folder, 'calculator.mjs'));
  writeFileSync(
    join(folder, '.env'),
    `\uFEFF# Xiaozhi\r\nMCP_ENDPOINT="${agent.address}"\r\nDATABASE_URL=postgres://127.0.0.1:9/its-own\r\n`,
  );
  const gateway = await Gateway.start({}, [join(folder, 'calculator.mjs')]);
  await until(() => namesOf(agent.tools)?.includes('about'));
  const { cwd, env } = JSON.parse(await agent.hear('about'));
  expect([cwd, env.DATABASE_URL, env.MCP_ENDPOINT]).toEqual([
    folder,
    'postgres://127.0.0.1:9/its-own',
    undefined,
  ]);

  await gateway.restart();
  await until(() => agent.connections > 1 && agent.tools);
  expect(await agent.hear('about')).toContain(folder);
});

test('check prints how a file is understood, with secrets masked, and fails on a problem', async () => {
  const check = (...args) => switchboard(['check', ...args]).finished();
  const plain = await check('test/samples/03-xiaozhi-client.json');
  expect(plain.code).toBe(1);
  expect(plain.output).toMatch(
    /Endpoint wss:.*token=\*\*\*[^]*Service maps[^]*key=\*\*\*[^]*placeholder[^]*Not carried over: webUI/,
  );
  const json = await check('test/samples/08-chat-app-list.json', '--json');
  expect([json.code, JSON.parse(json.output).services]).toMatchObject([
    0,
    [{ name: 'Recipes', auth: { token: '***' } }],
  ]);
});
