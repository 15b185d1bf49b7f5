// Prints the SQL that the migrations lack to reach prisma/schema.prisma, and exits with 2 if there is any.
import { readdir, readFile } from 'node:fs/promises';
import { PGlite } from '@electric-sql/pglite';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import { PrismaPGlite } from 'pglite-prisma-adapter';

async function migratedDatabase() {
  const database = await PGlite.create();
  const paths = await readdir('prisma/migrations', { recursive: true });
  for (const path of paths.filter((name) => name.endsWith('.sql')).toSorted()) {
    await database.exec(await readFile(`prisma/migrations/${path}`, 'utf8'));
  }
  return database;
}

async function loadEngine() {
  const bindingsUrl = import.meta.resolve('@prisma/schema-engine-wasm/schema_engine_bg');
  const binary = await readFile(new URL('schema_engine_bg.wasm', bindingsUrl));
  const { instance } = await WebAssembly.instantiate(binary, { './schema_engine_bg.js': bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  return bindings.SchemaEngine;
}

const schema = { path: 'prisma/schema.prisma', content: await readFile('prisma/schema.prisma', 'utf8') };
const [database, SchemaEngine] = await Promise.all([migratedDatabase(), loadEngine()]);
const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(database));
const engine = await SchemaEngine.new({ datamodels: [[schema.path, schema.content]] }, () => {}, adapter);
const { stdout, exitCode } = await engine.diff({
  from: { tag: 'schemaDatasource', files: [schema], configDir: '.' },
  to: { tag: 'schemaDatamodel', files: [schema] },
  filters: { externalTables: [], externalEnums: [] },
  script: true,
  exitCode: true,
});
if (exitCode) process.stdout.write(stdout);
await database.close();
process.exit(exitCode);
