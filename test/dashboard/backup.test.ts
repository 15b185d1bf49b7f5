import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/basics.js';
import { button, expectPresentable, field, openDashboard, openDashboardAs, see } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { addPerson, PASSWORD } from '../support/people.js';
import { EMBEDDED } from '../support/postgres.js';
import { describeWith } from '../support/programs.js';

describeWith('chromium')('backups', () => {
  test('an admin downloads one, sees what restoring it would lose, and restores it', async () => {
    const gateway = await Gateway.start(EMBEDDED);
    await gateway.addNode({ name: 'Kitchen' });
    const { page, strays } = await openDashboard(gateway, '/settings');
    const dialog = page.getByRole('dialog');
    await see(page, 'The last automatic backup is from');
    await button(page, 'Download a backup').scrollIntoViewIfNeeded();
    await expectPresentable(page, 'backup');

    await button(page, 'Download a backup').click();
    await field(dialog, 'Passphrase').fill('short');
    await button(dialog, 'Download').click();
    await see(dialog, 'The two passphrases differ.');
    await field(dialog, 'The same again').fill('short');
    await button(dialog, 'Download').click();
    await see(dialog, 'at least 8 characters');
    await expectPresentable(page, 'backup-download');
    for (const label of ['Passphrase', 'The same again'])
      await field(dialog, label).fill('一句很长很长的口令');
    const [download] = await Promise.all([page.waitForEvent('download'), button(dialog, 'Download').click()]);
    const file = join(scratchFolder(), download.suggestedFilename());
    await download.saveAs(file);
    expect(file).toMatch(/switchboard-\d{4}-\d\d-\d\d\.json$/);

    await gateway.addNode({ name: '<b>Later</b>' });
    await button(page, 'Restore a backup').click();
    await dialog.locator('input[type=file]').setInputFiles(file);
    await button(dialog, 'Open the backup').click();
    await see(dialog, 'The passphrase is wrong');
    await field(dialog, 'Passphrase').fill('一句很长很长的口令');
    await button(dialog, 'Open the backup').click();
    await see(dialog, 'so are removed: <b>Later</b>.');
    await expectPresentable(page, 'backup-restore');
    expect((await gateway.api('GET', '/mcp-servers')).total).toBe(2);
    await button(dialog, 'Replace everything').click();

    await see(page, 'The backup is restored');
    await field(page, 'Password').fill(PASSWORD);
    await button(page, 'Log in').click();
    await see(page, 'A backup was restored');
    expect((await gateway.api('GET', '/mcp-servers')).items).toMatchObject([{ name: 'Kitchen' }]);
    expect(strays).toEqual([]);
  });

  test('after a lost database, admins are told until one dismisses it, and members are not asked to care', async () => {
    const gateway = await Gateway.start(EMBEDDED);
    await gateway.stop();
    rmSync(join(gateway.home, 'database'), { recursive: true });
    await gateway.launch();
    const member = await openDashboardAs(await addPerson(gateway), '/settings');
    await see(member.page, 'Where you are logged in');
    expect([await button(member.page, 'Download a backup').count(), member.refusals]).toEqual([0, []]);

    const { page } = await openDashboard(gateway, '/settings', { locale: 'zh-CN' });
    await see(page, '数据库丢失或损坏');
    await expectPresentable(page, 'backup-report');
    await button(page, '知道了').click();
    await page.getByText('已从备份恢复').waitFor({ state: 'detached' });
    expect((await gateway.api('GET', '/backup')).report).toBeNull();
  });
});
