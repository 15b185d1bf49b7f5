import { once } from 'node:events';
import { chmodSync, mkdtempSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { initPostgres, runPostgres } from './postgres-server.js';
import { programs } from './programs.js';

export default async function setUp() {
  for (const [name, path] of Object.entries(programs)) {
    if (path) continue;
    if (process.env.REQUIRE_ALL_SUITES)
      throw new Error(`No suite may be skipped, and ${name} is not installed.`);
    console.warn(
      `\nSkipping the suites that need ${name}. Install it, for example with: apt-get install ${name}`,
    );
  }
  process.env.TEST_SCRATCH = mkdtempSync(join(tmpdir(), 'switchboard-test-'));
  chmodSync(process.env.TEST_SCRATCH, 0o755);
  if (programs.postgresql) await startSharedPostgres();
}

async function startSharedPostgres() {
  const folder = mkdtempSync(join(process.env.TEST_SCRATCH, 'postgres-'));
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  process.env.TEST_POSTGRES_PORT = probe.address().port;
  initPostgres(folder);
  probe.close();
  globalThis.stopSharedPostgres = await runPostgres(folder, process.env.TEST_POSTGRES_PORT);
}
