import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, until } from '../../support/basics.js';
import { furnishedGateway } from '../../support/furnished.js';
import { Gateway, switchboard } from '../../support/gateway.js';
import { addPerson, outcomeOf, PASSWORD, withHeaders, withKey } from '../../support/people.js';
import { EMBEDDED, newDatabase } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { FIXTURES, KEYS } from '../../support/released.js';
import { nodeWithShop, ticketIn, timeToAnswer } from '../../support/shop.js';

const passphrase = '一句很长的 passphrase';

async function logIn(gateway, password = PASSWORD) {
  const { hasPassword } = await gateway.api('GET', '/auth');
  const code = hasPassword ? undefined : (await gateway.child.printed(/setup#code=(\w+)/))[1];
  const { headers } = await gateway.request(
    'POST',
    `/api/auth/${code ? 'setup' : 'login'}`,
    { code, password },
    {},
  );
  return withHeaders(gateway, { cookie: headers.get('set-cookie').split(';')[0] });
}

const download = async (admin) => (await admin.request('POST', '/api/backup', { passphrase })).text;

async function restore(admin, file, { query = '', ...fields }: any = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ file: new Blob([file]), passphrase, ...fields }))
    body.set(name, value as any);
  const response = await fetch(`${admin.url}/api/backup/restore${query}`, {
    method: 'POST',
    headers: admin.headers,
    body,
  });
  return response.json();
}

describe('a downloaded backup', () => {
  let source, file;

  beforeAll(async () => {
    source = await furnishedGateway(EMBEDDED);
    file = await download(await logIn(source.gateway));
    expect((await source.gateway.api('GET', '/audit')).items[0]).toMatchObject({
      action: 'backup.create',
      fields: [{ name: 'passphrase' }],
    });
    expect(
      JSON.stringify(await source.gateway.api('GET', '/audit')) + source.gateway.child.output,
    ).not.toContain(passphrase);
    await source.gateway.stop();
  });

  test('is in the format that the command restores', async () => {
    const [path, SWITCHBOARD_HOME] = [join(scratchFolder(), 'backup.json'), scratchFolder()];
    writeFileSync(path, file);
    const env = { SWITCHBOARD_HOME, SWITCHBOARD_BACKUP_PASSPHRASE: passphrase };
    expect((await switchboard(['restore', path], env).finished()).output).toContain('Restored 3 nodes');
    await source.expectWhole(await Gateway.start({ SWITCHBOARD_HOME }));
  });

  test('restores whole into another running gateway, also as Notepad saves it, and stays after a restart', async () => {
    const gateway = await Gateway.start(EMBEDDED);
    const saved = Buffer.from(`\uFEFF${file.replaceAll('\n', '\r\n')}`, 'utf16le');
    expect(await restore(await logIn(gateway, 'another password'), saved)).toMatchObject({
      counts: { nodes: 3, services: 2, bindings: 3, users: 3 },
      report: { cause: 'asked', removed: { total: 0 } },
    });
    await source.expectWhole(gateway);
    await source.expectWhole(await gateway.restart());
  });

  describeWith('postgresql')('on a Postgres server', () => {
    test('reaches every replica', async () => {
      const gateway = await Gateway.start({
        DATABASE_URL: await newDatabase(),
        SWITCHBOARD_SECRET_KEY: KEYS.SWITCHBOARD_SECRET_KEY,
      });
      const admin = await logIn(gateway);
      const replica = await gateway.startReplica();
      await restore(admin, file);
      await source.expectWhole(replica);
      expect(await replica.api('GET', '/backup')).toMatchObject({
        automatic: null,
        report: { cause: 'asked' },
      });
    });
  });
});

test('a restore says what it loses, first in a preview, and ends logins, invitations and held calls', async () => {
  const gateway = await Gateway.start(EMBEDDED);
  const admin = await logIn(gateway);
  const { shop, hear, approvals } = await nodeWithShop(gateway, {
    place_order: { access: 'approve' },
    cancel_order: { access: 'confirm' },
  });
  const host = await withKey(gateway, { name: 'Old phone' });
  const invited = await gateway.api('POST', '/users', { name: 'Invited', role: 'admin' });
  const [, code] = invited.invitation.url.split('=');
  const [left, suspended] = [await addPerson(gateway, 'admin'), await addPerson(gateway)];
  const expiresAt = new Date(Date.now() + 3000);
  await withKey(gateway, { name: 'Expired', expiresAt });
  const file = await download(admin);

  for (const { id } of (await gateway.api('GET', '/keys')).items) await gateway.api('DELETE', `/keys/${id}`);
  await gateway.api('DELETE', `/users/${left.id}`);
  await gateway.api('PATCH', `/users/${suspended.id}`, { isSuspended: true });
  const later = await gateway.addNode({ name: 'Later' });
  const restorer = await addPerson(gateway, 'admin', { name: 'Restorer' });
  await hear('place_order', { item: 'tea' });
  const ticket = ticketIn(await hear('cancel_order', { id: 1 }));
  const { socket } = await admin.listen();
  const report = {
    cause: 'asked',
    backupAt: JSON.parse(file).createdAt,
    removed: { names: ['Later', 'Restorer'], total: 2 },
    addedKeys: { names: ['Old phone'], total: 1 },
    addedUsers: { names: [left.name, suspended.name], total: 2 },
  };
  await until(() => new Date() > expiresAt);
  expect((await restore(restorer, file, { query: '?preview=true' })).report).toEqual(report);
  expect([(await approvals()).length, await outcomeOf(admin, 'GET', `/mcp-servers/${later.id}`)]).toEqual([
    1, 200,
  ]);

  expect((await restore(restorer, file)).report).toEqual(report);
  await until(() => socket.readyState === socket.CLOSED);
  await timeToAnswer();
  await hear('confirm_call', { ticket });
  expect([await approvals(), shop.count('tools/call')]).toEqual([[], 0]);
  expect([
    await outcomeOf(admin, 'GET', '/keys'),
    await outcomeOf(host, 'GET', '/keys'),
    await outcomeOf(gateway, 'POST', '/auth/invitation', { code }),
    await outcomeOf(gateway, 'GET', `/mcp-servers/${later.id}/tools`),
  ]).toEqual(['login_required', 200, 'wrong_invitation', 'node_not_found']);
  expect((await gateway.api('GET', '/audit?action=backup.restore')).items).toMatchObject([
    { userName: 'Restorer' },
  ]);
  expect((await gateway.api('GET', '/backup')).report).toEqual(report);
});

test("a restore keeps this gateway's config file in force, and its password if the backup has none", async () => {
  const other = await Gateway.start();
  const file = await download(await addPerson(other, 'admin'));
  const config = join(scratchFolder(), 'config.json');
  writeFileSync(config, JSON.stringify({ mcpServers: { mine: { url: 'http://127.0.0.1:1/' } } }));
  const gateway = await Gateway.start(EMBEDDED, ['--config', config]);
  await restore(await logIn(gateway), file);
  const fromFile = async () => (await gateway.api('GET', '/mcp-services?q=mine')).items;
  expect(await fromFile()).toMatchObject([{ source: 'file' }]);
  await gateway.restart();
  expect((await gateway.api('GET', '/config-file')).path).toBe(config);
  await gateway.api('POST', '/auth/login', { password: PASSWORD });
});

test('where programs are refused, a restore adds none and names no other file, but keeps those that are there', async () => {
  const [config, otherConfig] = ['config.json', 'other.json'].map((name) => join(scratchFolder(), name));
  writeFileSync(config, JSON.stringify({ mcpServers: { mine: { command: 'true', disabled: true } } }));
  writeFileSync(otherConfig, '{"mcpServers": {}}');
  const [gateway, other] = await Promise.all([
    Gateway.start({ SWITCHBOARD_ALLOW_STDIO: 'false' }, ['--config', config]),
    Gateway.start({}, ['--config', otherConfig]),
  ]);
  const [admin, otherAdmin] = [await logIn(gateway), await logIn(other)];
  const refusalOfOther = async () => {
    const { code, params } = await restore(admin, await download(otherAdmin));
    return [code, params?.name];
  };
  expect(await refusalOfOther()).toEqual(['backup_has_program', otherConfig]);
  await other.api('POST', '/mcp-services', { name: 'mine', command: 'false' });
  expect(await refusalOfOther()).toEqual(['backup_has_program', 'mine']);
  expect(await restore(admin, await download(admin))).toMatchObject({ counts: { services: 1 } });
});

test('a passphrase opens its backup as it was typed, with a space at its end', async () => {
  const admin = await logIn(await Gateway.start());
  const typed = { passphrase: 'typed on a phone ' };
  const { text } = await admin.request('POST', '/api/backup', typed);
  expect(await restore(admin, text, typed)).toMatchObject({ report: { cause: 'asked' } });
});

test('the backup of 0.1.0 is upgraded as it is restored', async () => {
  const gateway = await Gateway.start();
  await restore(await logIn(gateway), readFileSync(join(FIXTURES, 'backup.json')), {
    passphrase: KEYS.SWITCHBOARD_BACKUP_PASSPHRASE,
  });
  const [node] = (await gateway.api('GET', '/mcp-servers')).items;
  expect(node).toMatchObject({ name: '厨房', listing: 'all' });
  expect((await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).total).toBe(1);
  await gateway.api('POST', '/auth/login', { password: 'fixture password' });
});

test('keys, and files or passphrases that are wrong, are refused by name, and nothing changes', async () => {
  const gateway = await Gateway.start();
  const admin = await logIn(gateway);
  const file = await download(admin);
  const node = await gateway.addNode();
  const key = await withKey(admin);
  expect(await outcomeOf(key, 'POST', '/backup', { passphrase })).toBe('backup_needs_login');
  expect((await admin.request('POST', '/api/backup', { passphrase: ' short  ' })).body.field).toBe(
    'passphrase',
  );
  expect((await admin.request('POST', '/api/backup/restore', {})).body.detail).toContain(
    'multipart/form-data',
  );
  const refusals = [
    await restore(key, file),
    await restore(admin, file, { passphrase: 'another' }),
    await restore(admin, file.slice(0, -100)),
    await restore(admin, '{"mcpServers": {}}'),
    await restore(admin, Buffer.alloc(33 * 1024 * 1024)),
    await restore(admin, file, { preview: 'true' }),
  ];
  expect(refusals.map(({ code }) => code)).toEqual([
    'backup_needs_login',
    'wrong_passphrase',
    'backup_damaged',
    'backup_unknown',
    'backup_too_large',
    'invalid_input',
  ]);
  expect(await admin.node(node.id)).toEqual(node);
});
