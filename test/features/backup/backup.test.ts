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
import { basename, join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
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
/** The source's home as a kill left it, with its changes only in the log. */
let killedHome;

beforeAll(async () => {
  source = await furnishedGateway(EMBEDDED);
  const original = source.gateway;
  backup = join(scratchFolder(), '备份 1.json');
  expect(await succeeds(['backup', backup], original.env)).toContain(
    '3 nodes, 2 services, 3 bindings, 3 users',
  );
  await original.child.kill('SIGKILL');
  killedHome = copyOf(original.home);
  await source.expectWhole(await original.launch());
  // A gateway that is restored from it dials the same agents.
  await original.stop();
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

describe('an automatic backup', () => {
  const backupsOf = ({ home }) =>
    readdirSync(join(home, 'backups'))
      .toSorted()
      .map((name) => join(home, 'backups', name));
  const copyOfSource = () => new Gateway({ ...source.gateway.env, SWITCHBOARD_HOME: copyOf(killedHome) });

  test('brings back the whole of a gateway whose database has lost its log', async () => {
    const gateway = copyOfSource();
    const log = join(gateway.home, 'database', 'pg_wal');
    for (const name of readdirSync(log).filter((each) => /^\d/.test(each))) truncateSync(join(log, name), 0);
    await source.expectWhole(await gateway.launch());
    expect(gateway.child.output).toMatch(
      /set aside as .*database-damaged-[^]*automatic backup has been restored/,
    );
    await gateway.stop();
  });

  test("is private, shows nothing, and can be restored by hand with the gateway's key alone", async () => {
    const gateway = copyOfSource();
    const file = backupsOf(gateway).at(-1);
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(() => gunzipSync(Buffer.from(JSON.parse(readFileSync(file, 'utf8')).data, 'base64'))).toThrow(
      'header',
    );
    expect(await refusal(['restore', file], { SWITCHBOARD_HOME: scratchFolder() })).toContain('secret key');

    await (await gateway.launch()).addNode({ name: 'A mistake' });
    await gateway.stop();
    const env = { ...gateway.env, SWITCHBOARD_BACKUP_PASSPHRASE: '' };
    expect(await succeeds(['restore', file, '--force'], env)).toContain('are removed: A mistake.');
    await source.expectWhole(await gateway.launch());
    await gateway.stop();
  });

  test('of the configuration before a mistake outlasts the copies that follow', async () => {
    const gateway = await Gateway.start(EMBEDDED);
    const backUp = () => succeeds(['backup', join(scratchFolder(), 'backup.json')], gateway.env);
    const { id } = await gateway.addNode();
    await backUp();
    const before = backupsOf(gateway).at(-1);
    await gateway.api('DELETE', `/mcp-servers/${id}`);
    for (let copies = 0; copies < 3; copies++) await backUp();
    await gateway.stop();
    expect(await succeeds(['restore', before, '--force'], gateway.env)).toContain('Restored 1 node');
  });

  test('that cannot be written fails no command, and a backup that is made of the last one has its time', async () => {
    const gateway = await Gateway.start(EMBEDDED);
    await gateway.stop();
    const { createdAt } = JSON.parse(readFileSync(backupsOf(gateway).at(-1), 'utf8'));
    const file = join(scratchFolder(), 'backup.json');
    const env = {
      ...gateway.env,
      READ_ONLY_FOLDER: join(gateway.home, 'backups'),
      NODE_OPTIONS: `--import=${resolve('test/support/read-only-folder.js')}`,
    };
    await gateway.launch([], env);
    expect((await run(['backup', file], env)).errors).toContain(`changes after ${createdAt} are missing`);
    expect(JSON.parse(readFileSync(file, 'utf8')).createdAt).toBe(createdAt);
    await gateway.stop();

    const errors = expect.stringMatching(/^No automatic backup can be written [^\n]+\.\n$/);
    expect([await run(['restore', file], env), await run(['reset-password'], env)]).toEqual([
      { code: 0, output: expect.stringContaining('Restored'), errors },
      { code: 0, output: expect.stringContaining('setup#code='), errors },
    ]);
  });

  test('follows a revocation unasked, and the three newest stay, with the last of three days', async () => {
    const gateway = await Gateway.start(EMBEDDED);
    const { id } = await gateway.api('POST', '/keys', { name: 'Lost phone' });
    await succeeds(['backup', join(scratchFolder(), 'backup.json')], gateway.env);
    const [, today] = /(\d{4}-\d\d-\d\d)-\w+\.json$/.exec(backupsOf(gateway).at(-1));
    const days = ['2020-01-01', '2020-01-02', '2020-01-02', '2020-01-03', today, today, today];
    const names = days.map((day, index) => `0001${index}0-${day}-${index}.json`);
    for (const name of [...names, `${names[0]}.12345`])
      writeFileSync(join(gateway.home, 'backups', name), '');

    await gateway.api('DELETE', `/keys/${id}`);
    await eventually(
      () =>
        expect(backupsOf(gateway).map((file) => basename(file))).toEqual([
          ...[2, 3, 5, 6].map((index) => names[index]),
          expect.stringContaining(`000161-${today}-`),
        ]),
      90_000,
    );
    await gateway.child.kill();
    rmSync(join(gateway.home, 'database'), { recursive: true });
    expect((await (await gateway.launch()).api('GET', '/keys')).total).toBe(0);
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
