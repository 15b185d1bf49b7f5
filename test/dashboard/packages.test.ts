import { resolve } from 'node:path';
import { eventually, until } from '../support/basics.js';
import {
  button,
  byLanName,
  choose,
  expectPresentable,
  field,
  openDashboard,
  openPage,
  see,
} from '../support/browser.js';
import { Gateway, namesOf, startEndpoint } from '../support/gateway.js';
import { startSupervisor } from '../support/home-assistant.js';
import { PASSWORD } from '../support/people.js';
import { describeWith } from '../support/programs.js';

describeWith('chromium')('a package', () => {
  test.each([
    ['', 'in the terminal'],
    ['windows', 'black window'],
    ['image', "container's log"],
    ['systemd', 'journalctl -u switchboard'],
  ])('named "%s" says where its set-up code is, and takes the whole line of the log', async (name, place) => {
    const gateway = await Gateway.start({ SWITCHBOARD_PACKAGE: name });
    const { page } = await openPage();
    await page.goto(byLanName(gateway));
    await see(page, place);
    await field(page, 'Password').fill(PASSWORD);
    await button(page, 'Set the password').click();
    await see(page, 'This is required.');
    await field(page, 'Set-up code').fill(/.*code=.*/.exec(gateway.child.output)[0]);
    await button(page, 'Set the password').click();
    await page.getByRole('banner').waitFor();
    expect((await gateway.request('GET', '/api/auth', undefined, {})).body.package).toBeNull();
  });

  test('as an add-on binds the home in the first run, with no token and only its lights and fans, and keeps it when the token changes', async () => {
    const home = await startSupervisor();
    const gateway = await Gateway.start({
      SWITCHBOARD_PACKAGE: 'home-assistant',
      SUPERVISOR_TOKEN: home.newToken(),
      FIXTURE_PORT: `${home.port}`,
      NODE_OPTIONS: `--import=${resolve('test/support/fixture-host.js')}`,
    });
    const agent = (await startEndpoint()).agent('hall');
    const { page } = await openPage();
    await page.goto(byLanName(gateway));
    await see(page, 'the Log tab');
    await expectPresentable(page, 'add-on-setup');
    await field(page, 'Set-up code').fill(/code=\w+/.exec(gateway.child.output)[0]);
    await field(page, 'Password').fill(PASSWORD);
    await button(page, 'Set the password').click();
    await field(page, 'Endpoint address').fill(agent.address);
    await button(page, 'Next').click();
    await see(page, 'The lights and fans of this home');
    await expectPresentable(page, 'add-on-services');
    await button(page, 'Add').click();
    await button(page, 'Enable').click();

    await until(() =>
      ['intent__HassTurnOff', 'run_later'].every((name) => namesOf(agent.tools)?.includes(name)),
    );
    const tools = namesOf(agent.tools);
    expect(tools).not.toContain('intent__HassSetPosition');
    const switchesOnlyTheLight = () =>
      eventually(async () =>
        expect(await agent.hear('intent__HassTurnOff', { area: 'Hall' })).toBe('Hall light'),
      );
    await switchesOnlyTheLight();
    await gateway.restart([], { SUPERVISOR_TOKEN: home.newToken() });
    await switchesOnlyTheLight();
    expect(namesOf(agent.tools)).toEqual(tools);
    const shown = await Promise.all(['/mcp-services', '/audit'].map((path) => gateway.api('GET', path)));
    expect(JSON.stringify(shown) + gateway.child.output).not.toContain(home.token);

    home.intercept = (_, response) => response.writeHead(404).end();
    await page.goto(`${byLanName(gateway)}${new URL(page.url()).pathname}`);
    await agent.hear('intent__HassTurnOff', { area: 'Hall' });
    await see(page, 'add the integration "Model Context Protocol Server"');
  });

  test('lets an admin choose a mirror, and says so when Windows refuses to start it', async () => {
    const gateway = await Gateway.start({ SWITCHBOARD_PACKAGE: 'windows' });
    const { page } = await openDashboard(gateway, '/settings');
    await choose(page, 'Download packages from', 'The mirror of Tencent Cloud, in China');
    await see(page, 'Saved.');
    await page.getByRole('switch', { name: 'Start with Windows' }).click();
    await see(page, 'Windows did not let Switchboard');
    await expectPresentable(page, 'this-computer');
    expect(await gateway.api('GET', '/settings')).toMatchObject({
      packageMirror: 'tencent',
      startsWithWindows: false,
    });
  });
});
