// These download real packages, with this computer's settings for npm and uv.
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { scratchFolder, serve } from '../support/basics.js';
import { Gateway } from '../support/gateway.js';
import { childrenOf } from '../support/real-services.js';

const { HOME, PATH, SCRIPTS_PYTHON, NODE_EXTRA_CA_CERTS, SSL_CERT_FILE } = process.env;

test.each([
  ['npx -y @modelcontextprotocol/server-memory@2026.8.31', 'mcp-server-memory', 'read_graph', {}, 'entities'],
  ['npx -y @modelcontextprotocol/server-memory', 'mcp-server-memory', 'read_graph', {}, 'entities'],
  ['uvx mcp-server-time', 'mcp-server-time', 'get_current_time', { timezone: 'UTC' }, 'datetime'],
  [
    'uvx --from mcp-server-time@latest mcp-server-time',
    'mcp-server-time',
    'get_current_time',
    { timezone: 'UTC' },
    'datetime',
  ],
])(
  '%s runs as a child of the gateway, and starts again with no network',
  async (command, bin, tool, args, answer) => {
    const gateway = await Gateway.start({
      HOME,
      PATH: `${dirname(SCRIPTS_PYTHON)}:${PATH}`,
      NODE_EXTRA_CA_CERTS,
      SSL_CERT_FILE,
      NPM_CONFIG_CACHE: scratchFolder(),
      UV_CACHE_DIR: scratchFolder(),
    });
    const { id } = await gateway.api('POST', '/mcp-services', { name: 'real', command });
    const service = await gateway.api('POST', `/mcp-services/${id}/sync`);
    const node = await gateway.addNode({}, [service]);
    const hear = async () => JSON.stringify(await gateway.call(node, tool, args));
    expect(await hear()).toContain(answer);
    expect(childrenOf(gateway, `bin/${bin}`)).toHaveLength(1);

    const silentProxy = await serve(createServer());
    await gateway.restart([], { HTTPS_PROXY: `http://127.0.0.1:${silentProxy.port}` });
    expect(await hear()).toContain(answer);
    expect(childrenOf(gateway, `bin/${bin}`)).toHaveLength(1);
  },
  180_000,
);
