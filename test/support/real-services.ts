import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { freePort, scratchFolder, serve } from './basics.js';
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

export const STDIO_SERVER = resolve('test/support/stdio-server.js');

/** A service on the SDK's own server, speaking only the 2026-07-28 wire unless told otherwise. */
export async function startModern(register, { legacy = 'reject', port = 0, ...options }: any = {}) {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'modern', version: '1' }, options);
      register(server);
      return server;
    },
    { legacy },
  );
  const handle = toNodeHandler(handler);
  const listening = await serve(
    createServer((request, response) => void handle(request, response)),
    port,
  );
  return { ...listening, handler, url: `http://127.0.0.1:${listening.port}/mcp` };
}

/** The processes that a gateway has started, by a part of their command line. */
export const childrenOf = (gateway, part) =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='])
    .toString()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(
      ([, parent, ...args]) => Number(parent) === gateway.child.process.pid && args.join(' ').includes(part),
    )
    .map(([pid]) => Number(pid));

export const isRunning = (pid) =>
  /^[^Z]/.test(
    spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`])
      .stdout.toString()
      .trim(),
  );

export const CONTACTS = { command: process.execPath, args: [resolve('examples/contacts/dist/server.js')] };

/**
 * A PATH whose `npx` downloads nothing. It runs the reference server that is installed here, or else the tests' own.
 * While a file `hold` is in that folder, it only prints that it is installing. It names no program to a probe.
 */
export function pathWithNpx() {
  const folder = scratchFolder();
  const script = `#!/bin/sh
case "$*" in *--offline*) exit 1 ;; *--script-shell=*) isProbe=1 ;; esac
while [ "\${1#-}" != "$1" ]; do shift; done
echo "npm warn exec The following package was not found and will be installed: $1" >&2
while [ -e "${folder}/hold" ]; do /bin/sleep 0.05; done
[ "$isProbe" ] && exit
case "$1" in
  @modelcontextprotocol/server-memory*) script="${scriptOf('memory')}" ;;
  @modelcontextprotocol/server-filesystem*) script="${scriptOf('filesystem')}" ;;
  *) script="${STDIO_SERVER}" ;;
esac
shift
exec "${process.execPath}" "$script" "$@"
`;
  writeFileSync(join(folder, 'npx'), script, { mode: 0o755 });
  return folder;
}
