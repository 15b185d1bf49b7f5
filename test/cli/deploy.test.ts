import { readdirSync, readFileSync, statSync } from 'node:fs';
import { parse } from 'yaml';
import { Settings } from '../../src/platform/settings/settings.js';
import { ENVIRONMENT_VARIABLES } from '../../src/platform/settings/environment-variables.js';
import { switchboard } from '../support/gateway.js';

const read = (path) => readFileSync(path, 'utf8');
const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const passedOn = Object.keys(parse(read('docker-compose.yml')).services.gateway.environment);

test('Compose passes on every setting that the image does not fix, and no other', () => {
  const names = new Set<string>();
  const given = { SWITCHBOARD_OIDC_ISSUER: 'https://id.example', SWITCHBOARD_OIDC_CLIENT_ID: 'switchboard' };
  const watched = new Proxy(given, { get: (_, name: string) => (names.add(name), given[name]) });
  // Without a provider, its other settings would not be read.
  expect(new Settings(watched).oidc.clientId).toBe('switchboard');

  const fixed = ['SWITCHBOARD_PACKAGE', 'SWITCHBOARD_HOME', 'SWITCHBOARD_HOST', 'SWITCHBOARD_PORT'];
  const ofTheContainer = ['container', 'KUBERNETES_SERVICE_HOST'];
  expect(passedOn.filter((name) => /^(SWITCHBOARD|MCP|DATABASE)_/.test(name)).toSorted()).toEqual(
    [...names].filter((name) => ![...fixed, ...ofTheContainer].includes(name)).toSorted(),
  );
  expect([...names].filter((name) => !ofTheContainer.includes(name)).toSorted()).toEqual(
    Object.keys(ENVIRONMENT_VARIABLES).toSorted(),
  );
});

test('Compose passes on the common variables that the manual names', () => {
  const common = all(/\| Common variable[^]*?\n\n/.exec(read('docs/settings.md'))[0], /`([A-Z_]+)`/g);
  expect(common).toEqual(expect.arrayContaining(['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']));
  expect(passedOn).toEqual(expect.arrayContaining([...common, 'https_proxy']));
});

test("the manual's tables give each variable with its default and its help", () => {
  const rows = ['settings', 'logins'].flatMap((page) =>
    /^\| Variable .*\n.*\n([^]*?)\n\n/m
      .exec(read(`docs/${page}.md`))[1]
      .replace(/ +/g, ' ')
      .split('\n'),
  );
  expect(rows).toEqual(
    Object.entries<any>(ENVIRONMENT_VARIABLES).map(
      ([name, each]) => `| \`${name}\` | ${each.default ? `\`${each.default}\`` : 'none'} | ${each.help} |`,
    ),
  );
});

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => `${folder}/${name}`)
    .filter((path) => statSync(path).isFile());
const DEPLOYMENT = ['Dockerfile', 'docker-compose.yml', 'docker-compose.replicas.yml', ...filesIn('deploy')];

test('the manual, the deployment files and the messages name only variables that exist', () => {
  const texts = ['docs', 'src', 'apps/dashboard/src']
    .flatMap(filesIn)
    .filter((path) => /\.(md|tsx?|json)$/.test(path));
  const unknown = [...DEPLOYMENT, 'README.md', 'README.zh-CN.md', ...texts].flatMap((path) =>
    all(read(path), /\b(SWITCHBOARD_[A-Z_]*[A-Z])\b/g)
      .filter((name) => !Object.keys(ENVIRONMENT_VARIABLES).some((each) => `${each}_`.startsWith(`${name}_`)))
      .map((name) => `${path}: ${name}`),
  );
  expect(unknown).toEqual([]);
});

test('the deployment files reach the gateway at its default port', () => {
  const ports = DEPLOYMENT.flatMap((path) => all(read(path), /(?:[:']|EXPOSE |PORT \|\| )(\d{4})\b(?!\.)/g));
  expect(new Set(ports)).toEqual(new Set([ENVIRONMENT_VARIABLES.SWITCHBOARD_PORT.default]));
});

test("the manual has every command and flag of the command line's help", async () => {
  const helpOf = async (...args) => (await switchboard([...args, '--help']).finished()).output;
  const commands = all((await helpOf()).split('Commands:')[1], /^ {2}(?!help)([\w-]+)/gm);
  expect(commands).toContain('start');
  for (const command of commands) {
    const [, usage] = new RegExp(`\`(?:switchboard )?${command}\\b([^\`]*)\``).exec(read('docs/settings.md'));
    const flags = all(await helpOf(command), /^ {2}(--\w+)/gm);
    expect([command, all(usage, /(--\w+)/g).toSorted()]).toEqual([command, flags.toSorted()]);
  }
});

test("the manual's backup command has the user and the variables of the systemd unit", () => {
  const command = /sudo systemd-run[^`]*/.exec(read('docs/deployment.md'))[0];
  const [user, home, file] = ['User', 'Environment', 'EnvironmentFile'].map(
    (key) => new RegExp(`^${key}=(.*)`, 'm').exec(read('deploy/switchboard.service'))[1],
  );
  for (const part of [`--uid=${user}`, `-E ${home}`, `-p EnvironmentFile=${file}`])
    expect(command).toContain(part);
});
