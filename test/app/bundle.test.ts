import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/basics.js';
import { Gateway, switchboard } from '../support/gateway.js';
import { copyPackage } from '../support/package-copy.js';
import { EMBEDDED } from '../support/postgres.js';

test('a stack trace names source files and their lines', async () => {
  const TEST_PACKAGE = copyPackage();
  rmSync(join(TEST_PACKAGE, 'prisma/migrations'), { recursive: true });
  const env = { TEST_PACKAGE, SWITCHBOARD_HOME: scratchFolder(), SWITCHBOARD_PORT: '0' };
  const { errors } = await switchboard(['start'], env).finished();
  const [, file, line] = /\b(src\/\S+\.ts):(\d+)/.exec(errors);
  expect([file, readFileSync(file, 'utf8').split('\n')[Number(line) - 1]]).toEqual([
    'src/platform/database/migrate.ts',
    expect.stringContaining('readdirSync'),
  ]);
});

test('a start loads no library of a feature that is not in use', async () => {
  const TEST_PACKAGE = copyPackage();
  const folder = join(TEST_PACKAGE, 'dist');
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.js.map'))) {
    const libraries = /node_modules\/(@nestjs\/swagger|@modelcontextprotocol\/server|openid-client)\//;
    const [, library] = libraries.exec(readFileSync(join(folder, name), 'utf8')) ?? [];
    if (library) appendFileSync(join(folder, name.slice(0, -4)), `\nconsole.error('Loaded ${library}');`);
  }
  const gateway = await Gateway.start({ ...EMBEDDED, TEST_PACKAGE });
  const { id } = await gateway.addNode();
  await gateway.api('GET', '/docs/openapi.json');
  expect(gateway.child.errors).toBe('');
  await gateway.request('POST', `/mcp/${id}`, {});
  await gateway.child.printed(/Loaded @modelcontextprotocol\/server/);
});
