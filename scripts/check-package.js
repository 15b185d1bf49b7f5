// Installs the built package outside the checkout, and uses it there. With --git it installs the last commit instead.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { whileRunning } from './running.js';

const { name, version, packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const folder = mkdtempSync(join(tmpdir(), 'switchboard-package-'));
const npm = (args, cwd) =>
  execFileSync('npm', [...args, '--loglevel=error'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

const isFromGit = process.argv.includes('--git');
if (!isFromGit) npm(['pack', '--ignore-scripts', '--pack-destination', folder]);
const source = isFromGit ? `git+${pathToFileURL('.').href}` : `./${name}-${version}.tgz`;
npm(['install', '--global', '--install-links', '--prefer-offline', '--prefix', folder, source], folder);

const installed = join(folder, 'lib/node_modules', name);
const ownFiles = readdirSync(installed, { recursive: true, encoding: 'utf8' }).filter(
  (file) => !file.startsWith('node_modules'),
);
assert.deepEqual(
  ownFiles.filter((file) => /\btests?\b|\.tsx?$|\.env$/.test(file)),
  [],
);
// Neither a build tool nor a library that is already in the bundle may be installed with it.
const unneeded = { ...packages[''].devDependencies, ...packages['apps/gateway'].dependencies };
assert.deepEqual(
  Object.keys(unneeded).filter((each) => existsSync(join(installed, 'node_modules', each))),
  [],
);

const licences = readFileSync(join(installed, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
for (const library of ['@nestjs/core', '@prisma/client', 'undici', 'zod'])
  assert.ok(licences.includes(`== ${library} `), library);

const switchboard = join(folder, 'bin/switchboard');
await whileRunning(
  [switchboard, 'start'],
  { SWITCHBOARD_HOME: join(folder, 'home') },
  async ({ link, api }) => {
    const [, script] = /src="(\/assets\/[^"]+)"/.exec(await (await fetch(`${link}/setup`)).text());
    assert.equal((await fetch(link + script)).status, 200);
    assert.ok((await api('GET', '/docs/openapi.json')).paths['/api/mcp-servers']);
    assert.equal((await api('POST', '/mcp-servers', { name: 'kitchen' })).status, 'disabled');
    assert.ok((await api('GET', '/mcp-services')).items.some(({ source: from }) => from === 'system'));
  },
);

await whileRunning([switchboard, 'demo'], {}, async ({ link, output, api }) => {
  assert.match(output, /kitchen: 80%/);
  const cookie = (await api('POST', '/auth/login', { password: link.split('demo=')[1] }, {}))
    .get('set-cookie')
    .split(';')[0];
  const [{ id }] = (await api('GET', '/mcp-services?q=contacts', undefined, { cookie })).items;
  await api('POST', `/mcp-services/${id}/sync`, undefined, { cookie });
  const apps = await api('GET', `/mcp-services/${id}/apps`, undefined, { cookie });
  assert.deepEqual(
    apps.items.map(({ error }) => error),
    [undefined, undefined, undefined],
  );
});
console.log(
  `${name} ${version} installs from ${isFromGit ? 'git' : 'its tarball'}, and start and demo work.`,
);
