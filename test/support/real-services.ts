import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { freePort } from './basics.js';
import { Child } from './processes.js';

export const scriptOf = (name) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** The reference server from npm. Leave its gzip tool alone: that one fetches from the internet. */
export async function startEverything(mode = 'streamableHttp') {
  const port = await freePort();
  const service = {
    url: `http://127.0.0.1:${port}/${mode === 'sse' ? 'sse' : 'mcp'}`,
    child: undefined,
    async start() {
      const confine = pathToFileURL('test/support/loopback-only.js').href;
      service.child = new Child(process.execPath, ['--import', confine, scriptOf('everything'), mode], {
        env: { PORT: `${port}` },
      });
      await service.child.printed(/on port/);
    },
  };
  await service.start();
  return service;
}
