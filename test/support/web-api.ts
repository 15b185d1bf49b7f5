import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { serve } from './basics.js';
import { textOf } from './gateway.js';

export const json = (response, value, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));

/** A plain HTTP API. It answers with `routes[path]`, or else with `{"ok":true}`, and keeps the requests that it got. */
export async function startWebApi(routes: any = {}) {
  const received = [];
  async function handle(request, response) {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await readText(request) };
    received.push(seen);
    const route = routes[url.split('?')[0]] ?? { ok: true };
    return typeof route === 'function' ? route(response, seen) : json(response, route);
  }
  const { port, close } = await serve(createServer((request, response) => void handle(request, response)));
  return { url: `http://127.0.0.1:${port}`, routes, received, close };
}

export const request = (name, path, more = {}) => ({
  name,
  description: `Does ${name}`,
  method: 'GET',
  path,
  ...more,
});

/** Adds a web service and a node that has all its tools. `hear` gives the text of a call. */
export async function nodeWithWeb(gateway, definition) {
  const { id } = await gateway.api('POST', '/mcp-services', {
    name: `web-${crypto.randomUUID()}`,
    transport: 'web',
    ...definition,
  });
  const service = await gateway.serviceWhere(id, ({ syncedAt, health }) => syncedAt || health.cause);
  const node = await gateway.addNode();
  await gateway.bind(node, service, { tools: null });
  return { service, node, hear: async (name, args?) => textOf(await gateway.call(node, name, args)) };
}

export const openApi = (paths, more = {}) => ({
  openapi: '3.0.3',
  info: { title: 'Pantry', version: '1' },
  paths,
  ...more,
});
