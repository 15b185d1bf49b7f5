// Keeps what this version stores and promises in test/fixtures, for test/app/compatibility.test.ts to hold later ones to.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { whileRunning } from './running.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const folder = join('test/fixtures', version);
// It fails for a version that has its fixtures, since those must never change.
mkdirSync(folder);
const home = mkdtempSync(join(tmpdir(), 'switchboard-fixtures-'));
const env = {
  SWITCHBOARD_HOME: home,
  SWITCHBOARD_SECRET_KEY: 'the key of the fixtures, which seals nothing real',
  SWITCHBOARD_BACKUP_PASSPHRASE: 'fixture passphrase',
};
const save = (name, value) => writeFileSync(join(folder, name), `${JSON.stringify(value)}\n`);

await whileRunning([process.execPath, 'bin/switchboard.js', 'start'], env, async ({ output, api }) => {
  const nowhere = '127.0.0.1:9';
  await api('POST', '/auth/setup', {
    code: /code=(\w+)/.exec(output)[1],
    password: 'fixture password',
    language: 'zh',
  });
  const node = await api('POST', '/mcp-servers', {
    name: '厨房',
    description: 'Downstairs',
    address: `ws://${nowhere}/mcp/?token=fixture-token`,
    deadlineMs: 9000,
  });
  const service = { name: 'home', url: `http://${nowhere}/mcp`, headers: { 'X-Key': 'fixture-secret' } };
  await api('POST', `/mcp-servers/${node.id}/bindings`, {
    service,
    tools: ['dim'],
    fixedArguments: { room: 'kitchen' },
    overrides: { dim: { name: 'light' } },
  });
  await api('POST', `/mcp-servers/${node.id}/enable`);
  await api('POST', `/mcp-servers/${node.id}/call`, { name: 'light' });
  await api('PUT', '/alerts', { url: `http://${nowhere}/hook`, format: 'feishu', secret: 'fixture-signing' });
  await api('PUT', '/chat-provider', {
    baseUrl: `http://${nowhere}/v1`,
    apiKey: 'provider-secret',
    model: 'scripted',
  });
  await api('POST', '/conversations', { title: 'Lights', nodeId: node.id });
  const { key } = await api('POST', '/keys', { name: 'host', nodeId: node.id });

  const shop = await api('POST', '/mcp-services', {
    name: 'shop',
    transport: 'web',
    url: `http://${nowhere}`,
    headers: { 'X-Key': '{{credential.key}}' },
    requests: [{ name: 'order', description: 'Orders', method: 'POST', path: '/{{arg.room}}/{{arg.item}}' }],
  });
  const giveKey = ({ id }, value) =>
    api('PUT', `/mcp-servers/${id}/credentials/${shop.id}`, { values: { key: value } });
  const profile = await api('POST', '/profiles', { name: 'Toys', isShared: true });
  const sample = await api('POST', '/mcp-servers', { name: 'Sample', profileId: profile.id });
  const binding = await api('POST', `/profiles/${profile.id}/bindings`, { serviceId: shop.id });
  await giveKey(sample, 'fixture-sample');
  await api('POST', `/mcp-services/${shop.id}/sync`);
  await api('PATCH', `/profiles/${profile.id}/bindings/${binding.id}`, {
    rules: {
      order: {
        arguments: { room: { value: '{{var.room}}' }, item: { allowed: ['tea'] } },
        otherwise: 'approve',
      },
    },
  });
  const toy = await api('POST', '/mcp-servers', {
    name: 'Bear',
    profileId: profile.id,
    variables: { room: 'hall' },
    listing: 'fit',
  });
  await api('POST', '/users', {
    name: 'Customer',
    role: 'member',
    password: 'customer password',
    maxNodes: 3,
    nodeIds: [toy.id],
  });
  await giveKey(toy, 'fixture-credential');
  await api('POST', `/mcp-servers/${toy.id}/call`, { name: 'order', arguments: { item: 'cake' } });

  save('openapi.json', await api('GET', '/docs/openapi.json'));
  save('keys.json', {
    nodeKey: key,
    secretKey: env.SWITCHBOARD_SECRET_KEY,
    passphrase: env.SWITCHBOARD_BACKUP_PASSPHRASE,
  });
});

execFileSync(process.execPath, ['bin/switchboard.js', 'backup', join(folder, 'backup.json')], { env });
const archive = execFileSync('tar', ['-c', '--owner=0', '--group=0', '-C', home, 'database', 'backups'], {
  maxBuffer: Infinity,
});
writeFileSync(
  join(folder, 'home.tar.br'),
  brotliCompressSync(archive, {
    params: { [constants.BROTLI_PARAM_QUALITY]: 10, [constants.BROTLI_PARAM_LGWIN]: 24 },
  }),
);
rmSync(home, { recursive: true });
