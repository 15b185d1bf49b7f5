import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { serve } from './basics.js';

/** Stands in for the MCP Registry. `scripts/check-registry-stand-in.js` checks its made-up entries against the schema. */
export async function startRegistry() {
  const registry: any = {
    servers: JSON.parse(readFileSync('test/support/registry-servers.json', 'utf8')),
    asked: [],
    /** Answers in its place. */
    intercept: undefined,
  };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://registry');
    registry.asked.push({ pathname, ...Object.fromEntries(searchParams) });
    if (registry.intercept) return registry.intercept(response);
    const servers = registry.servers
      .filter(({ name }) => name.includes(searchParams.get('search')))
      .map((entry) => ({
        server: entry,
        _meta: { 'io.modelcontextprotocol.registry/official': { status: 'active', isLatest: true } },
      }));
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ servers, metadata: { count: servers.length } }));
  });
  return Object.assign(registry, { url: `http://127.0.0.1:${(await serve(server)).port}` });
}
