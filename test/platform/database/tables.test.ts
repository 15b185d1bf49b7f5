import { readFileSync } from 'node:fs';
import { migrationsAfter } from '../../../src/platform/database/migrate.js';
import { HISTORY_TABLES, TABLES } from '../../../src/platform/database/tables.js';

const schema = readFileSync('prisma/schema.prisma', 'utf8');
const models = [...schema.matchAll(/^model (\w+) \{([^]*?)^\}/gm)].map(([, model, body]) => ({
  model,
  name: /@@map\("(\w+)"\)/.exec(body)[1],
  sealed: [...body.matchAll(/\/\/\/ Sealed.*\n\s*(\w+)/g)].map(([, column]) => column),
  parents: [...body.matchAll(/(\w+)\??\s+@relation\(.*fields:/g)].map(([, parent]) => parent),
}));
const modelOf = (table) => models.find(({ name }) => name === table.name);

test('each table but that of the leases is in a backup or is history', () => {
  const described = [...TABLES.map(({ name }) => name), ...HISTORY_TABLES, 'shards'];
  expect(described.toSorted()).toEqual(models.map(({ name }) => name).toSorted());
});

test('each table names as sealed exactly the columns that the schema calls sealed', () => {
  expect(TABLES.map(({ name, sealed = [] }) => ({ name, sealed }))).toEqual(
    TABLES.map(modelOf).map(({ name, sealed }) => ({ name, sealed })),
  );
});

test('each table comes after those that it refers to', () => {
  const order = TABLES.map(modelOf);
  const early = order.flatMap(({ model, parents }, index) =>
    parents
      .filter((parent) => !order.slice(0, index + 1).some((each) => each.model === parent))
      .map((parent) => `${model} before ${parent}`),
  );
  expect([early, modelOf({ name: 'bindings' }).parents]).toEqual([[], ['Node', 'Profile', 'Service']]);
});

test('each table names the migration that creates it, and upgrades only by migrations that exist', () => {
  for (const { name, since, upgrades = {} } of TABLES) {
    expect(readFileSync(`prisma/migrations/${since}/migration.sql`, 'utf8')).toContain(
      `CREATE TABLE "${name}"`,
    );
    expect(migrationsAfter('')).toEqual(expect.arrayContaining(Object.keys(upgrades)));
  }
});
