// Runs the Prisma commands that need no native engine, without the engine's download, which often fails.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const args = process.argv.slice(2);
// With a stand-in for the engine, `migrate` would report success having done nothing.
if (!['generate', 'validate', 'format'].includes(args[0])) {
  throw new Error('Use generate, validate or format. For a migration, run scripts/schema-diff.js.');
}

const { status } = spawnSync(
  process.execPath,
  [fileURLToPath(import.meta.resolve('prisma/build/index.js')), ...args],
  {
    stdio: 'inherit',
    env: {
      ...process.env,
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      CHECKPOINT_DISABLE: '1',
      PRISMA_HIDE_UPDATE_MESSAGE: '1',
    },
  },
);
process.exit(status ?? 1);
