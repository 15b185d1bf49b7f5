import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder, until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { addPerson, outcomeOf, withKey } from '../../support/people.js';
import { Child } from '../../support/processes.js';
import { nodeWithShop } from '../../support/shop.js';

const LAYER = `--import=${resolve('test/support/power-cut.js')}`;

test.each([0, 1000, 2000])(
  'every acknowledged change outlasts 100 power cuts that lose, reorder and tear, from seed %d',
  async (seed) => {
    const args = [LAYER, 'test/support/power-cut-rounds.js', scratchFolder(), String(seed), '100'];
    const { code, output, errors } = await new Child(process.execPath, args).finished();
    expect({ code, errors }).toEqual({ code: 0, errors: '' });
    const totals = JSON.parse(output);
    expect(totals.commits).toBeGreaterThan(100);
    expect(totals.cutWhileOpening).toBeGreaterThan(5);
    expect(totals.cutWhileWorking).toBeGreaterThan(30);
  },
  600_000,
);

describe('a gateway that loses all that it has not synced', () => {
  async function startOnBattery() {
    const trigger = join(scratchFolder(), 'cut');
    const gateway = await Gateway.start({
      SWITCHBOARD_HOME: scratchFolder(),
      NODE_OPTIONS: LAYER,
      POWER_CUT: JSON.stringify({ trigger }),
    });
    async function cutPower() {
      writeFileSync(trigger, '');
      await gateway.child.exited;
      rmSync(trigger);
      // The database has to manage alone.
      rmSync(join(gateway.home, 'backups'), { recursive: true, force: true });
      await gateway.launch();
    }
    return { gateway, cutPower };
  }

  test('keeps its decisions, its ended logins, keys and invitations, and its spent limits', async () => {
    const { gateway, cutPower } = await startOnBattery();
    const { shop, hear, approvals } = await nodeWithShop(gateway, {
      place_order: { access: 'approve' },
      list_orders: { limit: { calls: 1, per: 'hour' } },
    });
    for (const item of ['tea', 'cake']) await hear('place_order', { item });
    const [first, second] = await approvals();
    const person = await addPerson(gateway);
    const host = await withKey(gateway);
    const invited = await gateway.api('POST', '/users', { name: 'Invited', role: 'admin' });
    const invite = async () =>
      (await gateway.api('POST', `/users/${invited.id}/invitation`)).url.split('=')[1];
    const code = await invite();

    await gateway.api('POST', `/approvals/${first.id}/approve`);
    await gateway.api('POST', `/approvals/${second.id}/deny`);
    await until(() => shop.count('tools/call') === 1);
    await person.api('POST', '/auth/logout');
    await gateway.api('DELETE', `/keys/${(await gateway.api('GET', '/keys')).items[0].id}`);
    const replacement = await invite();
    expect(await hear('list_orders')).toBe('Done');
    await cutPower();

    expect((await approvals()).map(({ status }) => status)).toEqual(['approved', 'denied']);
    for (const { id } of [first, second])
      expect((await gateway.request('POST', `/api/approvals/${id}/approve`)).status).toBe(409);
    for (const client of [person, host])
      expect(await outcomeOf(client, 'GET', '/keys')).toBe('login_required');
    expect(await outcomeOf(gateway, 'POST', '/auth/invitation', { code })).toBe('wrong_invitation');
    expect(await outcomeOf(gateway, 'POST', '/auth/invitation', { code: replacement })).toBe(200);
    expect(await hear('list_orders')).toContain('Try again in');
    expect(shop.count('tools/call')).toBe(2);
    expect((await gateway.api('GET', '/backup')).report).toBeNull();
  });
});

describe('what reaches the disk', () => {
  async function startWatched() {
    const DISK_LOG = join(scratchFolder(), 'log');
    const gateway = await Gateway.start({
      SWITCHBOARD_HOME: join(scratchFolder(), 'new', 'home'),
      NODE_OPTIONS: `--import=${resolve('test/support/disk-log.js')}`,
      DISK_LOG,
    });
    const events = () =>
      readFileSync(DISK_LOG, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    return { gateway, events };
  }

  test('a first start syncs the new database, the key, the backup and the folders that name them', async () => {
    const { gateway, events } = await startWatched();
    await gateway.stop();
    const synced = new Set(events().map((event) => event.synced));
    const names = readdirSync(gateway.home, { recursive: true, encoding: 'utf8' });
    // Postgres makes the files of its own that are left out here anew, or does without them.
    const needed = names.filter((name) => !/pg_internal|pg_stat|replorigin|_fsm$|_vm$|^alive$/.test(name));
    expect(needed).toEqual(expect.arrayContaining(['secret.key', 'backups', join('database', 'PG_VERSION')]));
    const paths = ['.', '..', '../..', ...needed].map((name) => join(gateway.home, name));
    expect(paths.filter((path) => !synced.has(statSync(path).ino))).toEqual([]);
  });

  test('a call writes little, and is synced soon after, unasked', async () => {
    const { gateway, events } = await startWatched();
    const { hear } = await nodeWithShop(gateway, {});
    const bytesPerCall = [];
    // The first rounds also vacuum what the start has written.
    const hasSettled = () => bytesPerCall.length > 2 && Math.max(...bytesPerCall.slice(-3)) < 100_000;
    for (let call = 0; call < 10 && !hasSettled(); call++) {
      const [before, mark] = [events().length, `mark-${call}`];
      await hear('place_order', { item: mark });
      await until(() => {
        const since = events().slice(before);
        const logged = since.findIndex(({ marks }) => marks?.includes(mark));
        return logged >= 0 && since.slice(logged).some(({ synced }) => synced === since[logged].written);
      });
      bytesPerCall.push(
        events()
          .slice(before)
          .reduce((sum, { bytes = 0 }) => sum + bytes, 0),
      );
    }
    expect(Math.max(...bytesPerCall.slice(-3))).toBeLessThan(100_000);
  });
});
