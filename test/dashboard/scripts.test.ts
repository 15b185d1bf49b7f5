import { join } from 'node:path';
import { button, expectPresentable, openDashboard, see } from '../support/browser.js';
import { Gateway } from '../support/gateway.js';
import { describeWith } from '../support/programs.js';
import { project, pythonWithout, save, serverScript } from '../support/scripts.js';

describeWith('chromium')('the script of `switchboard start`', () => {
  test('shows its interpreter, its output and the command that it needs, and can be restarted', async () => {
    const folder = project({
      'calculator.py': '',
      'server.mjs': serverScript('add'),
      '.venv/bin/python': pythonWithout('yaml'),
    });
    const python = join(folder, '.venv/bin/python');
    const gateway = await Gateway.start({}, [join(folder, 'calculator.py')]);
    await gateway.addService({ command: process.execPath, args: [join(folder, 'server.mjs')] });
    const { page } = await openDashboard(gateway, '/services');
    const row = page.getByRole('group', { name: 'calculator', exact: true });
    await see(row, `Runs with ${python}`);
    await see(row, `${python} -m pip install pyyaml`);
    await button(row, 'calculator').click();
    await see(row, 'Traceback');
    await expectPresentable(page, 'script-lacks-module');
    await button(row, 'Copy').click();
    await see(row, 'Copied');

    save(python, `#!/bin/sh\necho Ready to add\nexec '${process.execPath}' server.mjs`);
    await button(row, 'Restart').click();
    await see(page, 'Restarted');
    await see(row, 'Working');
    await see(row, 'Ready to add');
  });
});
