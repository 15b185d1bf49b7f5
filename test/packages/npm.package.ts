import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { jest } from '@jest/globals';
import { eventually, scratchFolder } from '../support/basics.js';
import { startEndpoint } from '../support/gateway.js';
import { Child } from '../support/processes.js';
import { expectMainJob, expectUpgraded, homeOfLastRelease, Installed, START_MS } from './installed.js';
import { startRegistry } from './registry.js';

jest.setTimeout(2 * START_MS);
const { name, version, packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const tarball = `${name}-${version}.tgz`;
// The variables of the `npm run` that started this suite are not a user's.
const shell = Object.fromEntries(
  Object.entries(process.env).filter(([variable]) => !variable.startsWith('npm_')),
);
let downloads;

beforeAll(() => {
  downloads = scratchFolder();
  copyFileSync(join('release', tarball), join(downloads, tarball));
});

/** A terminal sends Ctrl-C to the whole group. */
function inTerminal(command, args, env) {
  const child = new Child(command, args, {
    cwd: downloads,
    detached: true,
    env: { ...shell, SWITCHBOARD_PORT: '0', ...env },
  });
  const closed = child.finished();
  const stop = () => {
    if (child.process.exitCode === null && child.process.signalCode === null)
      process.kill(-Number(child.process.pid), 'SIGINT');
    return closed;
  };
  return Object.assign(child, { stop });
}

const byNpx = (env) =>
  new Installed((args = ['start']) =>
    inTerminal('npx', ['--yes', '--package', `./${tarball}`, 'switchboard', ...args], {
      npm_config_cache: join(downloads, 'cache'),
      ...env,
    }),
  );

describe('by npx', () => {
  test('it does the main job, and nothing in it has an install script', async () => {
    const gateway = await byNpx({ SWITCHBOARD_HOME: scratchFolder() }).launch();
    await expectMainJob(await gateway.setUp());
    const [folder] = readdirSync(join(downloads, 'cache/_npx'));
    const lock = JSON.parse(readFileSync(join(downloads, 'cache/_npx', folder, 'package-lock.json'), 'utf8'));
    expect(Object.keys(lock.packages)).toContain(`node_modules/${name}`);
    expect(Object.values<any>(lock.packages).filter(({ hasInstallScript }) => hasInstallScript)).toEqual([]);
  });

  test('it upgrades the home of 0.2.0', async () => {
    await expectUpgraded(await byNpx({ SWITCHBOARD_HOME: homeOfLastRelease() }).launch());
  });

  test("the options of that npx do not reach the npx of a config file's program", async () => {
    const agent = (await startEndpoint()).agent('npx');
    const config = join(scratchFolder(), 'config.json');
    const env = { npm_config_registry: await startRegistry() };
    const noisy = { command: 'npx', args: ['-y', 'noisy'], env };
    writeFileSync(config, JSON.stringify({ mcpEndpoint: agent.address, mcpServers: { noisy } }));
    await byNpx({ SWITCHBOARD_HOME: scratchFolder() }).launch(['start', '--config', config]);
    await eventually(async () => expect(await agent.hear('about', { bytes: 3 })).toBe('xxx'), 60_000);
  });
});

describe.each([
  ['its tarball', `./${tarball}`],
  ...(process.env.TEST_GIT ? [['git', `git+${pathToFileURL('.').href}`]] : []),
])('installed from %s', (_, source) => {
  let prefix, installed;
  beforeAll(() => {
    prefix = scratchFolder();
    installed = join(prefix, 'lib/node_modules', name);
    const options = ['--global', '--install-links', '--prefer-offline', '--loglevel=error'];
    execFileSync('npm', ['install', ...options, '--prefix', prefix, source], { cwd: downloads, env: shell });
  });

  test('it has no source, no build tool and no library that is bundled, but their licences', () => {
    const ownFiles = readdirSync(installed, { recursive: true, encoding: 'utf8' }).filter(
      (file) => !file.startsWith('node_modules'),
    );
    expect(ownFiles.filter((file) => /\btests?\b|\.tsx?$|\.env$/.test(file))).toEqual([]);
    const unneeded = Object.keys({
      ...packages[''].devDependencies,
      ...packages['apps/gateway'].dependencies,
    });
    expect(unneeded.filter((each) => existsSync(join(installed, 'node_modules', each)))).toEqual([]);
    const licences = readFileSync(join(installed, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
    for (const library of ['@nestjs/core', '@prisma/client', 'undici', 'zod'])
      expect(licences).toContain(`== ${library} `);
  });

  test('the demo runs, with its Apps, the built-in services and the API document', async () => {
    const demo = await new Installed(() =>
      inTerminal(join(prefix, 'bin/switchboard'), ['demo'], {}),
    ).launch();
    expect(demo.child.output).toMatch(/kitchen: 80%/);
    await demo.logIn('/api/auth/login', { password: /demo=([^"]+)/.exec(demo.child.output)[1] });
    expect((await demo.api('GET', '/docs/openapi.json')).paths).toHaveProperty(['/api/mcp-servers']);
    const { items } = await demo.api('GET', '/mcp-services');
    expect(items.map(({ source: from }) => from)).toContain('system');
    const { id } = items.find((service) => /contacts/i.test(service.name));
    await demo.api('POST', `/mcp-services/${id}/sync`);
    const apps = await demo.api('GET', `/mcp-services/${id}/apps`);
    expect(apps.items.map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
  });
});
