import { readFileSync } from 'node:fs';

const read = (path) => readFileSync(path, 'utf8');

test.each([
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'NO_PROXY',
  'https_proxy',
  'SWITCHBOARD_APPS_ORIGIN',
  'SWITCHBOARD_OIDC_ISSUER',
  'SWITCHBOARD_TRUSTED_PROXIES',
  'SWITCHBOARD_MEMBER_NETWORKS',
])('Compose passes %s on', (name) => {
  expect(read('docker-compose.yml')).toMatch(new RegExp(`^ {6}${name}:$`, 'm'));
});

test("the manual's backup command has the user and the variables of the systemd unit", () => {
  const command = /sudo systemd-run[^`]*/.exec(read('docs/deployment.md'))[0];
  const [user, home, file] = ['User', 'Environment', 'EnvironmentFile'].map(
    (key) => new RegExp(`^${key}=(.*)`, 'm').exec(read('deploy/switchboard.service'))[1],
  );
  for (const part of [`--uid=${user}`, `-E ${home}`, `-p EnvironmentFile=${file}`])
    expect(command).toContain(part);
});
