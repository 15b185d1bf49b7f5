import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage } from '../../../build/platform/database/database.js';
import { TABLES } from '../../../build/platform/database/tables.js';
import { Settings } from '../../../build/platform/settings/settings.js';
import { afterTest, scratchFolder, until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { onBothDatabases } from '../../support/postgres.js';

onBothDatabases('a change', (environment) => {
  let database, announced;
  const write = async (...statements) => {
    announced = undefined;
    await database.change(async (transaction) => {
      for (const statement of statements) await transaction.$executeRawUnsafe(statement);
    });
    return announced;
  };

  beforeAll(async () => {
    const env = { SWITCHBOARD_HOME: scratchFolder(), SWITCHBOARD_SECRET_KEY: 'k'.repeat(32) };
    const storage = await openStorage(new Settings({ ...env, ...(await environment()) }));
    afterTest(() => storage.close());
    ({ database } = storage);
    database.onCommit = (changes) => (announced = changes);
  });

  test('announces each record once, also those that only a cascade reaches', async () => {
    expect(
      await write(
        `INSERT INTO nodes (id, name) VALUES ('n1', 'a'), ('n2', 'b'), ('n3', 'c')`,
        `INSERT INTO profiles (id, name) VALUES ('p', 'a')`,
        `INSERT INTO services (id, source, name, definition) VALUES ('s', 'database', 'a', '')`,
        `INSERT INTO bindings (id, "serviceId", "nodeId", "profileId") VALUES ('b1', 's', 'n1', NULL), ('b2', 's', NULL, 'p')`,
        `INSERT INTO credentials ("nodeId", "serviceId") VALUES ('n2', 's')`,
      ),
    ).toEqual({ nodes: ['n1', 'n2', 'n3'], profiles: ['p'], services: ['s'] });

    const deletion = await write(`DELETE FROM services WHERE id = 's'`);
    expect({ ...deletion, nodes: deletion.nodes.toSorted() }).toEqual({
      nodes: ['n1', 'n2'],
      profiles: ['p'],
      services: ['s'],
    });
  });

  test('announces nothing of an earlier transaction, or of one that fails', async () => {
    await write(`INSERT INTO properties VALUES ('a', '')`);
    await expect(write(`INSERT INTO properties VALUES ('b', '')`, 'SELECT 1 / 0')).rejects.toThrow('zero');
    expect(announced).toBeUndefined();
    expect(await write(`UPDATE properties SET value = '' WHERE key = 'b'`)).toEqual({});
  });

  test('is noticed in every table that a backup holds', async () => {
    const { rows } = await database.pool.query(
      `SELECT tgrelid::regclass::text AS name FROM pg_trigger WHERE tgname LIKE 'announce%'`,
    );
    const names = rows.map(({ name }) => name);
    expect(TABLES.map(({ name }) => name).filter((name) => !names.includes(name))).toEqual([]);
  });
});

test('a change is acknowledged although no automatic backup can be written, and Settings says so', async () => {
  const gateway = await Gateway.start({ SWITCHBOARD_HOME: scratchFolder() });
  await gateway.stop();
  const folder = join(gateway.home, 'backups');
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  await gateway.launch();
  await until(async () => (await gateway.api('GET', '/backup')).automatic.isFailing);
  expect((await gateway.request('POST', '/api/mcp-servers', { name: 'Hall' })).status).toBe(201);
});
