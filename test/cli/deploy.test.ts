import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { Settings } from '../../src/platform/settings/settings.js';

const read = (path) => readFileSync(path, 'utf8');
const passedOn = Object.keys(parse(read('docker-compose.yml')).services.gateway.environment);

test('Compose passes on every setting that the image does not fix, and no other', () => {
  const names = new Set<string>();
  const given = { SWITCHBOARD_OIDC_ISSUER: 'https://id.example', SWITCHBOARD_OIDC_CLIENT_ID: 'switchboard' };
  const watched = new Proxy(given, { get: (_, name: string) => (names.add(name), given[name]) });
  // Without a provider, its other settings would not be read.
  expect(new Settings(watched).oidc.clientId).toBe('switchboard');

  const fixed = ['SWITCHBOARD_HOME', 'SWITCHBOARD_HOST', 'SWITCHBOARD_PORT'];
  const ofTheContainer = ['container', 'KUBERNETES_SERVICE_HOST'];
  expect(passedOn.filter((name) => /^(SWITCHBOARD|MCP|DATABASE)_/.test(name)).toSorted()).toEqual(
    [...names].filter((name) => ![...fixed, ...ofTheContainer].includes(name)).toSorted(),
  );
});

test.each(['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'https_proxy'])('Compose passes %s on', (name) => {
  expect(passedOn).toContain(name);
});

test("the manual's backup command has the user and the variables of the systemd unit", () => {
  const command = /sudo systemd-run[^`]*/.exec(read('docs/deployment.md'))[0];
  const [user, home, file] = ['User', 'Environment', 'EnvironmentFile'].map(
    (key) => new RegExp(`^${key}=(.*)`, 'm').exec(read('deploy/switchboard.service'))[1],
  );
  for (const part of [`--uid=${user}`, `-E ${home}`, `-p EnvironmentFile=${file}`])
    expect(command).toContain(part);
});
