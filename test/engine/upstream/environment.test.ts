import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, unique } from '../../support/basics.js';
import { Gateway, switchboard, textOf } from '../../support/gateway.js';
import { replicable } from '../../support/postgres.js';
import { STDIO_SERVER } from '../../support/real-services.js';

const THEIR_DATABASE = 'postgres://notes@127.0.0.1:9/notes';
const SHELL = {
  SHELL_NOTE: 'of the shell',
  NPM_CONFIG__AUTH: 'of npm',
  TZ: 'Asia/Hanoi',
  PGPASSWORD: 'ours',
};
const OURS = [
  'SWITCHBOARD_SECRET_KEY',
  'SWITCHBOARD_API_KEY',
  'POSTGRES_PASSWORD',
  'PGPASSWORD',
  'MCP_ENDPOINT',
];
const WATCHED = [...OURS, ...Object.keys(SHELL), 'FILE_NOTE', 'DATABASE_URL', 'OWN'];
const OF_ADDED = ['OWN', 'TZ'];
const OF_OWNERS = ['DATABASE_URL', 'FILE_NOTE', 'NPM_CONFIG__AUTH', 'OWN', 'SHELL_NOTE', 'TZ'];

const program = { command: process.execPath, args: [STDIO_SERVER], env: { OWN: 'yes' } };
const configOf = (mcpServers) => JSON.stringify({ mcpServers });
const namesIn = (text) =>
  Object.keys(JSON.parse(text).env)
    .filter((name) => WATCHED.includes(name))
    .toSorted();

async function startWithFile(entries, env = {}) {
  const folder = scratchFolder();
  const file = join(folder, 'config.json');
  writeFileSync(file, configOf(entries));
  writeFileSync(
    join(folder, '.env'),
    `SWITCHBOARD_SECRET_KEY=ours\nPOSTGRES_PASSWORD=ours\nMCP_ENDPOINT=ws://127.0.0.1:9/mcp/?token=ours\nFILE_NOTE=here\nDATABASE_URL=${THEIR_DATABASE}\n`,
  );
  return { folder, file, gateway: await Gateway.start({ ...SHELL, MCP_CONFIG: file, ...env }) };
}

const named = async (gateway, name) =>
  (await gateway.api('GET', '/mcp-services')).items.find((service) => service.name === name);

/** The watched variables that the stored service's program has. */
async function variablesOf(gateway, name) {
  const service = await gateway.serviceWhere((await named(gateway, name)).id, ({ syncedAt }) => syncedAt);
  return namesIn(textOf(await gateway.call(await gateway.addNode({}, [service]), 'about')));
}

describe('with a config file and a .env beside it', () => {
  const own = Object.fromEntries(['own', 'edited', 'imported'].map((name) => [name, program]));
  let gateway, folder, file;

  beforeAll(async () => {
    ({ gateway, folder, file } = await startWithFile({ ...own, remote: { url: 'http://127.0.0.1:9/mcp' } }));
  });

  test("the owner's own program gets the shell and the .env, and nothing of ours", async () => {
    expect(await variablesOf(gateway, 'own')).toEqual(OF_OWNERS);
  });

  test.each([
    ['the API', (name) => ['/mcp-services', { name, ...program }]],
    ['the API, into the file', (name) => ['/mcp-services', { name, ...program, source: 'file' }]],
    ['a draft', (name) => ['/drafts/add', { text: configOf({ [name]: { ...program, inheritsEnv: true } }) }]],
    [
      'an import into the file',
      (name) => [
        '/mcp-services/import?source=file',
        { text: configOf({ [name]: { ...program, inheritsEnv: true } }) },
      ],
    ],
  ])('a program that is added by %s gets the short list and its own env', async (_, requestFor) => {
    const name = unique('added');
    await gateway.api('POST', ...requestFor(name));
    expect(await variablesOf(gateway, name)).toEqual(OF_ADDED);
  });

  test.each([
    ['/mcp-services/try', program],
    ['/mcp-services/try', { ...program, source: 'file' }],
    ['/drafts/try', { text: configOf({ tried: program }) }],
  ])('so does one that is only tried, through %s (%#)', async (path, body) => {
    expect(namesIn(textOf(await gateway.api('POST', path, { ...body, tool: 'about' })))).toEqual(OF_ADDED);
  });

  test('it gets an env file that it names, without ours', async () => {
    await gateway.addService({ name: 'naming', ...program, envFile: join(folder, '.env') });
    expect(await variablesOf(gateway, 'naming')).toEqual(['DATABASE_URL', 'FILE_NOTE', ...OF_ADDED]);
  });

  test('its entry in the file keeps it to that after an edit, a rename and a restart', async () => {
    const { id } = await gateway.addService({ ...program, source: 'file' });
    await gateway.api('PATCH', `/mcp-services/${id}`, { name: 'renamed', args: [STDIO_SERVER, 'more'] });
    await gateway.restart();
    expect(JSON.parse(readFileSync(file, 'utf8')).mcpServers.renamed.inheritsEnv).toBe(false);
    expect((await gateway.api('GET', '/config-file')).warnings).toEqual([]);
    expect(await variablesOf(gateway, 'renamed')).toEqual(OF_ADDED);
  });

  test("an edit of the owner's program keeps its variables", async () => {
    const { id } = await named(gateway, 'edited');
    await gateway.api('PATCH', `/mcp-services/${id}`, { args: ['--title', 'mine', STDIO_SERVER] });
    expect(await variablesOf(gateway, 'edited')).toEqual(OF_OWNERS);
  });

  test("a program that replaces an owner's entry does not get them", async () => {
    const other = { ...program, args: [join(folder, 'other.mjs')] };
    copyFileSync(STDIO_SERVER, other.args[0]);
    await gateway.api('PATCH', `/mcp-services/${(await named(gateway, 'remote')).id}`, other);
    await gateway.api('POST', '/mcp-services/import?overwrite=true', { text: configOf({ imported: other }) });
    for (const name of ['remote', 'imported']) expect(await variablesOf(gateway, name)).toEqual(OF_ADDED);
  });

  test.each(OURS)('no entry gets %s by referring to it', async (name) => {
    const body = { ...program, name: unique('referring'), env: { OWN: `\${${name}}` }, source: 'file' };
    expect((await gateway.request('POST', '/api/mcp-services', body)).body).toMatchObject({
      code: 'variable_missing',
      params: { name },
    });
  });
});

test("the gateway's own DATABASE_URL is not passed on from a .env", async () => {
  const env = await replicable();
  const folder = scratchFolder();
  writeFileSync(join(folder, '.env'), `DATABASE_URL=${env.DATABASE_URL ?? ''}\n`);
  writeFileSync(join(folder, 'config.json'), configOf({ own: program }));
  const gateway = await Gateway.start({ ...env, MCP_CONFIG: join(folder, 'config.json') });
  expect(await variablesOf(gateway, 'own')).toEqual(['OWN']);
});

test('a restore on a machine without the file gives each program what it had, and nothing of ours', async () => {
  const { gateway, folder } = await startWithFile({ own: program });
  await gateway.addService({ name: 'added', ...program, source: 'file' });
  const backup = join(scratchFolder(), 'backup.json');
  const passphrase = { SWITCHBOARD_BACKUP_PASSPHRASE: 'a made-up passphrase' };
  expect((await switchboard(['backup', backup], { ...gateway.env, ...passphrase }).finished()).code).toBe(0);
  await gateway.stop();
  rmSync(folder, { recursive: true });

  const env = { ...SHELL, ...(await replicable()), SWITCHBOARD_HOME: scratchFolder(), ...passphrase };
  expect((await switchboard(['restore', backup], env).finished()).code).toBe(0);
  const restored = await Gateway.start(env);
  expect([await variablesOf(restored, 'own'), await variablesOf(restored, 'added')]).toEqual([
    OF_OWNERS,
    OF_ADDED,
  ]);
});
