import { button, expectPresentable, field, openDashboard, openPage, see } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';

describeWith('chromium')('users', () => {
  test('someone is invited, joins, logs in by name, is suspended and is deleted', async () => {
    const name = '<b>小明</b>';
    const gateway = await Gateway.start();
    const { page } = await openDashboard(gateway, '/settings');
    const dialog = page.getByRole('dialog');
    await button(page, 'Invite someone').click();
    await field(dialog, 'The name that they log in with').fill(name);
    await button(dialog, 'Make the link').click();
    const link = await dialog.getByText(/join#code=/).textContent();
    await expectPresentable(page, 'invitation');
    await button(dialog, 'Close').click();
    await see(page, 'No password yet');

    const { page: guest } = await openPage();
    await guest.goto(link);
    expect(await field(guest, 'You log in as').inputValue()).toBe(name);
    await expectPresentable(guest, 'join');
    await field(guest, 'Password').fill('a password of my own');
    await button(guest, 'Set the password').click();
    await button(guest, 'Log out').click();
    await page.getByText('No password yet').waitFor({ state: 'detached' });
    await button(guest, 'Log in').waitFor();
    await field(guest, 'Name').fill(name);
    await field(guest, 'Password').fill('a password of my own');
    await expectPresentable(guest, 'login-by-name');
    await button(guest, 'Log in').click();
    await button(guest, 'Log out').waitFor();

    await button(page, `Suspend ${name}`).click();
    await button(dialog, 'Suspend').click();
    await button(guest, 'Log in').waitFor();
    await guest.goto(link);
    await see(guest, 'Ask an admin for a new one');
    await expectPresentable(guest, 'join-used');
    await button(page, `Delete ${name}`).focus();
    await expectPresentable(page, 'users');

    await button(page, `Delete ${name}`).click();
    await see(dialog, 'API keys (0) go with them');
    await button(dialog, 'Delete').click();
    await page.getByText('First admin').waitFor({ state: 'detached' });
    await guest.goto(new URL(link).origin);
    await field(guest, 'Password').waitFor();
    expect(await field(guest, 'Name').count()).toBe(0);
  });
});
