import { readFileSync } from 'node:fs';
import { serve } from '../support/basics.js';
import { NpmRegistry } from '../support/npm-registry.js';

/**
 * Serves the package `noisy`, whose program is `stdio-server.js`.
 * @param bin `main.cmd` for Wine, whose cmd cannot run the wrapper that npm writes for a script
 * @returns the registry's URL
 */
export async function startRegistry(bin = 'main.js') {
  const registry = new NpmRegistry();
  await serve(registry.server);
  registry.publish(
    { name: 'noisy', version: '1.0.0', type: 'module', bin },
    {
      'main.cmd': '@node "%~dp0main.js" %*\r\n',
      'main.js': `#!/usr/bin/env node\n${readFileSync('test/support/stdio-server.js', 'utf8')}`,
    },
  );
  return registry.url;
}
