import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { configurationOf, furnishedGateway } from '../../support/furnished.js';
import { Gateway, startEndpoint, switchboard } from '../../support/gateway.js';
import { PASSWORD } from '../../support/people.js';
import { EMBEDDED, newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';

const run = (args, env) =>
  switchboard(args, { SWITCHBOARD_BACKUP_PASSPHRASE: '一句很长的 passphrase', ...env }).finished();

async function succeeds(args, env) {
  const { code, output, errors } = await run(args, env);
  expect({ code, errors }).toEqual({ code: 0, errors: '' });
  return output;
}

async function refusal(args, env) {
  const { code, errors } = await run(args, env);
  expect([code, errors]).toEqual([1, expect.stringMatching(/^[^\n]+\.\n$/)]);
  return errors;
}

function copyOf(home) {
  const copy = scratchFolder();
  cpSync(home, copy, { recursive: true, filter: (path) => !statSync(path).isSocket() });
  return copy;
}

let source, backup;
/** The source's home as a kill left it, with its changes only in the log, and as a stop did, with them in the tables. */
const homes: any = {};

beforeAll(async () => {
  source = await furnishedGateway(EMBEDDED);
  const original = source.gateway;
  // Before the backup, which would have the snapshot renewed.
  await until(() =>
    readFileSync(join(original.home, 'snapshots/configuration.json'), 'utf8').includes('"made last"'),
  );
  backup = join(scratchFolder(), '备份 1.json');
  expect(await succeeds(['backup', backup], original.env)).toContain(
    '3 nodes, 2 services, 3 bindings, 3 users',
  );
  await original.child.kill('SIGKILL');
  homes.killed = copyOf(original.home);
  // This also puts calls into the call log.
  await source.expectWhole(await original.launch());
  // A gateway that is restored from it dials the same agents.
  await original.stop();
  homes.stopped = original.home;
});

describe('a backup of a running embedded gateway', () => {
  test('is private, shows nothing, and is written over no other kind of file', async () => {
    expect(statSync(backup).mode & 0o077).toBe(0);
    expect(Buffer.from(JSON.parse(readFileSync(backup, 'utf8')).data, 'base64').toString()).not.toMatch(
      /厨房|attic|secret/,
    );
    expect(await refusal(['backup', source.file], source.gateway.env)).toContain('is not a backup');
    expect(
      await refusal(['backup', backup], { ...source.gateway.env, SWITCHBOARD_BACKUP_PASSPHRASE: '' }),
    ).toContain('set SWITCHBOARD_BACKUP_PASSPHRASE');
    expect(await refusal(['backup', backup], { SWITCHBOARD_HOME: scratchFolder() })).toContain(
      'holds no gateway',
    );
  });

  test('a wrong passphrase is explained, and nothing is made', async () => {
    const env = { SWITCHBOARD_HOME: join(scratchFolder(), 'home'), SWITCHBOARD_BACKUP_PASSPHRASE: 'other' };
    expect(await refusal(['restore', backup], env)).toContain('passphrase is wrong');
    expect(existsSync(env.SWITCHBOARD_HOME)).toBe(false);
  });

  test('replaces later changes only with --force and once the gateway has stopped, and a deleted node stays deleted under another key', async () => {
    const env = { SWITCHBOARD_HOME: scratchFolder() };
    const other = await Gateway.start(env);
    await other.addNode({ name: '厨房' });
    for (const args of [['restore', backup, '--force'], ['reset-password']])
      expect(await refusal(args, env)).toContain('Another Switchboard is using');
    await other.stop();
    expect(await refusal(['restore', backup], env)).toContain('add --force');
    await succeeds(['restore', backup, '--force'], env);
    await source.expectWhole(await other.launch());
    await other.stop();

    const [, code] = /setup#code=(\w+)/.exec(await succeeds(['reset-password'], env));
    await other.launch();
    expect((await other.request('POST', '/api/auth/login', { password: PASSWORD })).body.code).toBe(
      'setup_required',
    );
    await other.api('POST', '/auth/login', { name: 'second', password: 'second password' });
    await other.api('POST', '/auth/setup', { code, password: 'a new password' });
    expect((await other.api('GET', '/keys')).total).toBe(2);
    await other.stop();
  });

  describeWith('postgresql')('on a Postgres server, on a machine with another config file', () => {
    let target;

    async function emptyMachine() {
      const MCP_CONFIG = join(scratchFolder(), 'config.json');
      writeFileSync(MCP_CONFIG, '{"mcpServers": {}}');
      return { DATABASE_URL: await newDatabase(), SWITCHBOARD_HOME: scratchFolder(), MCP_CONFIG };
    }

    beforeAll(() => renameSync(source.folder, `${source.folder}-moved`));
    afterEach(() => target?.stop());
    afterAll(() => renameSync(`${source.folder}-moved`, source.folder));

    test('is not written over from an empty database, and loads all or nothing', async () => {
      const env = await emptyMachine();
      expect(await refusal(['backup', backup], env)).toContain('holds no gateway');
      target = await Gateway.start(env);
      expect(await refusal(['backup', backup], env)).toContain('is kept as it is');

      const before = await configurationOf(target);
      await query(
        target.env.DATABASE_URL,
        'ALTER TABLE tokens ADD CONSTRAINT sabotage CHECK (false) NOT VALID',
      );
      expect((await run(['restore', backup], target.env)).code).toBe(1);
      await query(target.env.DATABASE_URL, 'ALTER TABLE tokens DROP CONSTRAINT sabotage');
      expect(await configurationOf(await target.restart())).toEqual(before);
    });

    test('restores whole while the gateway runs, also as Notepad saves it', async () => {
      target = await Gateway.start(await emptyMachine());
      const saved = join(scratchFolder(), '备份 2.json');
      writeFileSync(saved, `\uFEFF${readFileSync(backup, 'utf8').replaceAll('\n', '\r\n')}`, 'utf16le');
      await succeeds(['restore', saved], target.env);
      await source.expectWhole(target);
      await target.addNode({ name: 'newest' });
      expect((await target.api('GET', '/mcp-servers')).items.at(-1).name).toBe('newest');
      expect(await succeeds(['backup', saved], target.env)).toContain('4 nodes');
    });

    test("restores whole before a start, and keeps the file's services editable, until a file names them again", async () => {
      const env = await emptyMachine();
      await succeeds(['restore', backup], env);
      target = await Gateway.start(env);
      await source.expectWhole(target);
      const programs = async () => (await target.api('GET', '/mcp-services?q=everything')).items;
      const [stray] = await programs();
      expect(stray).toMatchObject({ source: 'database', isEditable: true });
      await target.restart(['--config', join(`${source.folder}-moved`, 'config.json')]);
      expect(await programs()).toMatchObject([{ id: stray.id, source: 'file' }]);
    });
  });
});

describe('the embedded database after a power cut', () => {
  let gateway, folder;
  const filesIn = (path) =>
    readdirSync(join(folder, path))
      .map((name) => join(folder, path, name))
      .filter((file) => statSync(file).isFile());
  // A table with a few rows takes one page, and its index two.
  const tablesWith = (text) =>
    filesIn('base/5').filter((file) => statSync(file).size === 8192 && readFileSync(file).includes(text));
  const setAside = () => readdirSync(gateway.home).filter((name) => name.startsWith('database-damaged-'));

  /** Sets `gateway`, not yet launched, and `folder` to a copy of one of the homes. */
  function startFrom(state) {
    gateway = new Gateway({ ...source.gateway.env, SWITCHBOARD_HOME: copyOf(homes[state]) });
    folder = join(gateway.home, 'database');
  }

  afterEach(() => gateway.child?.kill());

  test.each([
    ['has lost its log', 'killed', () => filesIn('pg_wal').forEach((file) => truncateSync(file, 0))],
    ['has empty tables', 'stopped', () => tablesWith('厨房').forEach((file) => truncateSync(file, 0))],
  ])('one that %s is set aside, and comes back whole', async (_, state, damage) => {
    startFrom(state);
    const before = setAside().length;
    damage();
    await source.expectWhole(await gateway.launch());
    expect(gateway.child.output).toMatch(/set aside as .*database-damaged-[^]*restored from its snapshot/);
    expect(setAside().length).toBe(before + 1);
    await gateway.stop();
  });

  test('one that opens, but without its latest changes, gets them back and keeps its call log', async () => {
    startFrom('stopped');
    cpSync(folder, `${folder}-earlier`, { recursive: true });
    const node = await (await gateway.launch()).addNode();
    expect(gateway.child.output).not.toContain('snapshot');
    await gateway.stop();
    rmSync(folder, { recursive: true });
    renameSync(`${folder}-earlier`, folder);
    expect(await (await gateway.launch()).node(node.id)).toEqual(node);
    expect((await gateway.api('GET', '/calls')).total).toBeGreaterThan(0);
    await gateway.stop();
  });

  test('one that has lost a single page gets its change back', async () => {
    startFrom('stopped');
    const [file] = tablesWith('agent-1').filter((each) => !readFileSync(each).includes('get-env'));
    const earlier = readFileSync(file);
    const [{ id }] = (await (await gateway.launch()).api('GET', '/mcp-servers')).items;
    await gateway.api('PATCH', `/mcp-servers/${id}`, { description: 'Edited' });
    await gateway.stop();
    writeFileSync(file, earlier);
    expect((await (await gateway.launch()).node(id)).description).toBe('Edited');
    await gateway.stop();
  });

  test('one with no snapshot is left as it is', async () => {
    startFrom('stopped');
    rmSync(join(gateway.home, 'snapshots'), { recursive: true });
    truncateSync(join(folder, 'global/pg_control'), 0);
    expect(await refusal(['start'], gateway.env)).toContain('restore a backup');
    expect(existsSync(folder)).toBe(true);
  });
});

test('a full disk fails a write clearly, the sockets keep serving, and it recovers unaided', async () => {
  const FULL_DISK = join(scratchFolder(), 'full');
  const gateway = await Gateway.start({
    ...EMBEDDED,
    FULL_DISK,
    NODE_OPTIONS: `--import=${resolve('test/support/full-disk.js')}`,
  });
  const service = await gateway.addService({ url: (await ScriptedService.start()).url });
  const { agent, node } = await gateway.connect(await startEndpoint(), [service]);

  writeFileSync(FULL_DISK, '');
  for (let attempt = 0; attempt < 3; attempt++) {
    // Only one of these meets the full disk. The others wait behind it.
    const writes = ['late', 'later', 'last'].map((name) =>
      gateway.request('POST', '/api/mcp-servers', { name }),
    );
    for (const { body } of await Promise.all(writes))
      expect(body).toMatchObject({ status: 507, code: 'disk_full' });
    expect(await agent.hear('echo')).toBe('echo ran with {}');
  }

  rmSync(FULL_DISK);
  await until(() => gateway.addNode({ name: 'late' }));
  await eventually(async () => expect((await gateway.api('GET', `/calls?nodeId=${node.id}`)).total).toBe(3));
  expect([agent.connections, await gateway.stop()]).toEqual([1, 0]);
});
