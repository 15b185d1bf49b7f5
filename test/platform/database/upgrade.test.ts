import { hash } from 'node:crypto';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readSnapshot } from '../../../src/platform/database/snapshot.js';
import { Sealer } from '../../../src/platform/secrets/sealer.js';
import { scratchFolder, until } from '../../support/basics.js';
import { Gateway, switchboard } from '../../support/gateway.js';
import { copyPackage } from '../../support/package-copy.js';
import { newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { FIXTURES, KEYS, releasedHome } from '../../support/released.js';

const run = (args, env) => switchboard(args, env).finished();
const snapshotIn = (home) => join(home, 'snapshots/configuration.json');
const nodeNames = async (gateway) => (await gateway.api('GET', '/mcp-servers')).items.map(({ name }) => name);

function packageWithMigration(name, sql) {
  const root = copyPackage();
  const folder = join(root, 'prisma/migrations', name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'migration.sql'), sql);
  return root;
}

describe('a later version, with a new table and a new column', () => {
  let TEST_PACKAGE;
  const upgraded = {
    rooms: [{ id: 'Downstairs', code: null }],
    nodes: [expect.objectContaining({ name: '厨房', floor: 1 })],
  };

  beforeAll(() => {
    TEST_PACKAGE = packageWithMigration(
      '9000_rooms',
      `CREATE TABLE rooms (id text PRIMARY KEY, code text);
       INSERT INTO rooms SELECT description FROM nodes;
       ALTER TABLE nodes ADD COLUMN floor int NOT NULL DEFAULT 1`,
    );
    // The bundle has no names left to patch, so this runs from the compiled files.
    cpSync('build', join(TEST_PACKAGE, 'build'), { recursive: true });
    writeFileSync(join(TEST_PACKAGE, 'bin/switchboard.js'), "import '../build/cli/main.js';");
    appendFileSync(
      join(TEST_PACKAGE, 'build/platform/database/tables.js'),
      `\nTABLES.push({
         name: 'rooms', since: '9000_rooms', sealed: ['code'],
         upgrades: { '9000_rooms': (_, { nodes }) => nodes.map(({ description }) => ({ id: description })) },
       });`,
    );
  });

  /** Resolves with the path of the newest automatic backup. */
  async function expectUpgraded({ SWITCHBOARD_HOME }) {
    const folder = join(SWITCHBOARD_HOME, 'backups');
    const path = join(folder, readdirSync(folder).toSorted().at(-1));
    const { data } = JSON.parse(readFileSync(path, 'utf8'));
    const { configuration } = JSON.parse(
      String(gunzipSync(new Sealer(KEYS.SWITCHBOARD_SECRET_KEY).openBytes(data))),
    );
    expect(configuration).toMatchObject({ migration: '9000_rooms', tables: upgraded });
    return path;
  }

  async function expectToStartUpgraded(env) {
    const gateway = await Gateway.start({ ...env, TEST_PACKAGE });
    expect(await nodeNames(gateway)).toEqual(['厨房']);
    await gateway.stop();
    return expectUpgraded(env);
  }

  test('gets the same rows from the database of 0.1.0', async () => {
    await expectToStartUpgraded({ ...KEYS, SWITCHBOARD_HOME: releasedHome('database', 'snapshots') });
  });

  test('gets the same rows from the backup of 0.1.0', async () => {
    const env = { ...KEYS, TEST_PACKAGE, SWITCHBOARD_HOME: scratchFolder() };
    expect((await run(['restore', join(FIXTURES, 'backup.json')], env)).code).toBe(0);
    // A restore reads its automatic backup back from the database.
    await expectUpgraded(env);
  });

  test('gets the same rows from the snapshot of 0.1.0, and leaves a backup that this version refuses and does not write over', async () => {
    const env = { ...KEYS, SWITCHBOARD_HOME: releasedHome('snapshots') };
    const path = await expectToStartUpgraded(env);
    rmSync(join(env.SWITCHBOARD_HOME, 'database'), { recursive: true });
    const before = readFileSync(path, 'utf8');
    expect((await run(['start', '--port', '0'], env)).errors).toContain('The backup was written by a newer');
    expect(readFileSync(path, 'utf8')).toBe(before);
  });

  describeWith('postgresql')('on a Postgres server', () => {
    test('backs up a database that it has not migrated, and a restore resets the new column', async () => {
      const DATABASE_URL = await newDatabase();
      const env = { ...KEYS, DATABASE_URL, SWITCHBOARD_HOME: scratchFolder() };
      const later = { ...env, TEST_PACKAGE };
      const file = join(scratchFolder(), 'backup.json');
      await run(['restore', join(FIXTURES, 'backup.json')], env);
      expect((await run(['backup', file], later)).output).toContain('1 node, 1 service, 1 binding');
      expect(await query(DATABASE_URL, `SELECT to_regclass('rooms') AS rooms`)).toEqual([{ rooms: null }]);

      await (await Gateway.start(later)).stop();
      await query(DATABASE_URL, `UPDATE nodes SET floor = 7; UPDATE rooms SET id = 'Attic'`);
      expect((await run(['restore', file, '--force'], later)).code).toBe(0);
      expect({
        rooms: await query(DATABASE_URL, 'SELECT * FROM rooms'),
        nodes: await query(DATABASE_URL, 'SELECT * FROM nodes'),
      }).toEqual(upgraded);
    });
  });
});

describe('an upgrade from 0.1.0 that is killed before its last migration ends', () => {
  let TEST_PACKAGE;

  beforeAll(() => {
    // It writes what was migrated so far to the disk, and waits for as long as its marker is there.
    TEST_PACKAGE = packageWithMigration(
      '9000_waits',
      `CHECKPOINT;
       DO $$ BEGIN
         EXECUTE format('COPY (SELECT 1) TO %L', current_setting('data_directory') || '/half-way');
         WHILE (pg_stat_file('half-way', true)).size IS NOT NULL LOOP PERFORM pg_sleep(0.05); END LOOP;
       END $$`,
    );
  });

  async function expectToRecover(env, dataFolder) {
    const marker = join(dataFolder, 'half-way');
    const upgrade = switchboard(['start', '--port', '0'], { ...env, TEST_PACKAGE });
    await until(() => existsSync(marker));
    await upgrade.kill();
    rmSync(marker);
    const gateway = await Gateway.start(env);
    expect(await nodeNames(gateway)).toEqual(['厨房']);
    await gateway.api('POST', '/auth/login', { password: 'fixture password' });
    return gateway;
  }

  test('loses nothing of the embedded database, not even what no snapshot holds', async () => {
    const SWITCHBOARD_HOME = releasedHome();
    const gateway = await expectToRecover({ ...KEYS, SWITCHBOARD_HOME }, join(SWITCHBOARD_HOME, 'database'));
    expect((await gateway.api('GET', '/calls')).items).toMatchObject([{ tool: 'light' }]);
  });

  describeWith('postgresql')('on a Postgres server', () => {
    test('loses nothing', async () => {
      const DATABASE_URL = await newDatabase();
      const schema = readFileSync('prisma/migrations/0001_initial/migration.sql', 'utf8');
      const { tables } = JSON.parse(readFileSync(snapshotIn(releasedHome('snapshots')), 'utf8'));
      const rows = Object.entries(tables).map(
        ([name, all]) =>
          `INSERT INTO ${name} SELECT * FROM json_populate_recordset(NULL::${name}, $rows$${JSON.stringify(all)}$rows$);`,
      );
      await query(
        DATABASE_URL,
        `${schema} ${rows.join('')} 
         CREATE TABLE _prisma_migrations (
           id text, checksum text, migration_name text, finished_at timestamptz, rolled_back_at timestamptz, applied_steps_count int
         );
         INSERT INTO _prisma_migrations (id, checksum, migration_name)
         VALUES ('first', '${hash('sha256', schema)}', '0001_initial')`,
      );
      const [{ data_directory }] = await query(DATABASE_URL, 'SHOW data_directory');
      await expectToRecover({ ...KEYS, DATABASE_URL, SWITCHBOARD_HOME: scratchFolder() }, data_directory);
    });
  });
});

test('a snapshot that lacks a table is unreadable, as is one that is cut off', async () => {
  const home = releasedHome('snapshots');
  const whole = readFileSync(snapshotIn(home), 'utf8');
  expect(await readSnapshot(home)).toMatchObject({ configuration: { migration: '0001_initial' } });
  for (const damaged of [whole.replace('"nodes"', '"nodez"'), whole.slice(0, 500)]) {
    writeFileSync(snapshotIn(home), damaged);
    expect(await readSnapshot(home)).toBeUndefined();
  }
});

describe('the snapshot of an older version', () => {
  const start = (SWITCHBOARD_HOME) => Gateway.start({ ...KEYS, SWITCHBOARD_HOME });
  const causeOf = async (gateway) => (await gateway.api('GET', '/backup')).report?.cause;

  test('is retired for an automatic backup before the first request, and a sound database keeps its history', async () => {
    const gateway = await start(releasedHome());
    expect([await causeOf(gateway), (await gateway.api('GET', '/calls')).total]).toEqual([undefined, 1]);
    await gateway.child.kill();
    expect(existsSync(join(gateway.home, 'snapshots'))).toBe(false);
    rmSync(join(gateway.home, 'database'), { recursive: true });
    expect(await nodeNames(await gateway.launch())).toEqual(['厨房']);
  });

  test.each([
    ['a later revision', (text) => text.replace(/"revision":\d+/, '"revision":999')],
    ['a row whose page the database lost', (text) => text],
  ])('is restored if it has %s', async (_, change) => {
    const home = releasedHome();
    writeFileSync(snapshotIn(home), change(readFileSync(snapshotIn(home), 'utf8').replace('厨房', '客厅')));
    writeFileSync(join(home, 'snapshots', 'current'), '');
    const gateway = await start(home);
    expect([await nodeNames(gateway), await causeOf(gateway)]).toEqual([['客厅'], 'behind']);
  });

  test('comes before the automatic backups of a version that the owner had gone back from', async () => {
    const tried = await start(releasedHome());
    await tried.addNode({ name: 'Given up' });
    await tried.stop();
    const home = releasedHome();
    cpSync(join(tried.home, 'backups'), join(home, 'backups'), { recursive: true });
    expect(await nodeNames(await (await start(home)).restart())).toEqual(['厨房']);
  });
});

describe('a snapshot that is cut off', () => {
  test('is reported and kept, and a sound database is used as it is', async () => {
    const SWITCHBOARD_HOME = releasedHome();
    truncateSync(snapshotIn(SWITCHBOARD_HOME), 500);
    const gateway = await Gateway.start({ ...KEYS, SWITCHBOARD_HOME });
    expect(gateway.child.output).toMatch(/The snapshot .* cannot be read. It is set aside as/);
    expect(await nodeNames(gateway)).toEqual(['厨房']);
    expect(readdirSync(join(SWITCHBOARD_HOME, 'snapshots'))).toContainEqual(
      expect.stringMatching(/^configuration.json-damaged-/),
    );
  });

  test('stops the start where there is no database, which would otherwise be empty', async () => {
    const SWITCHBOARD_HOME = releasedHome('snapshots');
    truncateSync(snapshotIn(SWITCHBOARD_HOME), 500);
    const { code, errors } = await run(['start', '--port', '0'], { ...KEYS, SWITCHBOARD_HOME });
    expect([code, errors]).toEqual([
      1,
      expect.stringMatching(/is missing, and its snapshot cannot be read: .*backup.\n$/),
    ]);
    expect(existsSync(join(SWITCHBOARD_HOME, 'database'))).toBe(false);
  });
});
