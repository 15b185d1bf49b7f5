import { until } from '../support/basics.js';
import {
  button,
  byLanName,
  choose,
  expectPresentable,
  field,
  openDashboard,
  openPage,
  see,
  visit,
} from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { THEIR_PASSWORD } from '../support/people.js';
import { describeWith } from '../support/programs.js';
import { ScriptedService } from '../support/scripted-service.js';

const viewport = { width: 375, height: 740 };
const closed = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });

describeWith('chromium')('the vendor recipe', () => {
  test("can be followed on a phone, and no customer calls with the vendor's key", async () => {
    const gateway = await Gateway.start();
    const [songs, stories] = await Promise.all([
      ScriptedService.start(['sing']),
      ScriptedService.start(['tell']),
    ]);
    const first = await gateway.addNode({ name: 'Workshop' }, [
      await gateway.addService({ name: 'songs', url: songs.url }),
    ]);
    const { page } = await openDashboard(gateway, `/nodes/${first.id}`, { viewport });

    async function invite(name, choice) {
      await visit(page, '/users');
      await button(page, 'Invite someone').click();
      await field(page, 'The name that they log in with').fill(name);
      await choice();
      await button(page, 'Make the link').click();
      const link = await page.getByRole('dialog').getByText(/^http/).innerText();
      const { page: theirs } = await openPage({ viewport });
      await theirs.goto(link.replace(gateway.url, byLanName(gateway)));
      await field(theirs, 'Password').fill(THEIR_PASSWORD);
      await button(theirs, 'Set the password').click();
      await theirs.getByRole('banner').waitFor();
      return theirs;
    }

    await button(page, 'More for Workshop').click();
    await page.getByRole('menuitem', { name: 'Make a profile from this node' }).click();
    await field(page, 'Name').fill('Toys');
    await button(page, 'Save').click();
    await closed(page);
    const [profile] = (await gateway.api('GET', '/profiles')).items;

    await visit(page, '/nodes');
    await button(page, 'Import').click();
    const rows = [1, 2].map((n) => `toy-${n},ws://127.0.0.1:9/?token=${n},Toys`);
    await page
      .getByRole('dialog')
      .locator('textarea')
      .fill(['name,address,profile', ...rows].join('\n'));
    await button(page, 'Preview').click();
    await button(page, 'Import 2 nodes').click();
    await closed(page);
    await see(page, 'toy-2');
    await page.getByRole('checkbox').first().check();
    await button(page, 'Enable').click();
    await until(async () => (await gateway.api('GET', '/mcp-servers?q=toy&status=disabled')).total === 0);
    await visit(page, '/settings');
    await page.getByText('Add users').click();

    const staff = await invite('Sam', () => page.getByRole('radio', { name: /^Viewer/ }).check());
    await visit(page, `/profiles/${profile.id}`);
    await page.getByRole('switch', { name: 'Members may use it' }).click();
    await see(page, /^Shared$/);
    const customer = await invite('Mei', () => choose(page, 'A node to hand to them', 'toy-1'));
    await visit(customer, '/settings');
    await button(customer, 'Create a key').waitFor();

    await visit(page, `/profiles/${profile.id}`);
    await button(page, 'Add a service').click();
    const entry = { url: stories.url, headers: { Authorization: 'Bearer YOUR_KEY' } };
    await field(page, 'What should it be able to do?').fill(JSON.stringify({ stories: entry }));
    await button(page, 'Next').click();
    await field(page, 'Authorization').fill('of-the-vendor');
    await field(page, 'Each node has a key of its own').check();
    await field(page, 'What the key is called').fill('Story key');
    await field(page, 'Where to get it').fill('It is on the card in the box.');
    await button(page, 'Test').click();
    await see(page, 'This is required.');
    await choose(page, 'The node that gets your key', 'Workshop');
    await expectPresentable(page, 'key-for-each-node');
    await page.setViewportSize(viewport);
    await button(page, 'Test').click();
    await see(page, 'It answers');
    await page.keyboard.press('Escape');
    await button(page, 'Keep editing').click();
    await button(page, 'Add').click();
    await closed(page);
    await button(page, 'Edit stories').click();
    await field(page, 'Where to get it').fill('It is under the toy.');
    await button(page, 'Save & Sync').click();
    await closed(page);

    const [toy] = (await gateway.api('GET', '/mcp-servers?q=toy-1')).items;
    await visit(staff, `/nodes/${toy.id}`);
    await see(staff, 'since this node lacks: Story key');
    expect(await button(staff, 'Give the value').count()).toBe(0);
    await visit(customer, `/nodes/${toy.id}`);
    await see(customer, 'Story key');
    await button(customer, 'Give the value').first().click();
    await see(customer, 'It is under the toy.');
    await field(customer, 'Story key').fill('of-mei');
    await expectPresentable(customer, 'customer-key');
    await customer.setViewportSize(viewport);
    await button(customer, 'Save').click();
    await closed(customer);
    await visit(customer, `/nodes/${toy.id}?tab=try&tool=tell`);
    await button(customer, 'Run').click();
    await see(customer, 'tell ran with');
    const calls = stories.received.filter(({ method }) => method === 'tools/call');
    expect(calls.map(({ headers }) => headers.authorization)).toEqual(['Bearer of-mei']);
  });
});
