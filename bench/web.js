// Web services: loading an OpenAPI document of a growing size, and a call beside a call of an MCP server.
import { createServer } from 'node:http';
import { readDocument } from '../build/engine/upstream/openapi/operations.js';
import { compare } from './report.js';
import { CALLERS, cpuPerCall, gateway, listen, median, withRig } from './rig.js';

/** Each operation has a schema of its own, which refers to the next. */
function documentOf(count) {
  const [paths, schemas] = [{}, {}];
  const schemaAt = (n) => ({ $ref: `#/components/schemas/Thing${n % count}` });
  for (let n = 0; n < count; n++) {
    schemas[`Thing${n}`] = {
      properties: { name: { type: 'string', description: 'Its name' }, next: schemaAt(n + 1) },
    };
    const parameters = [{ name: 'id', in: 'path', schema: { type: 'integer' } }];
    paths[`/things${n}/{id}`] = {
      put: { parameters, requestBody: { content: { 'application/json': { schema: schemaAt(n) } } } },
    };
  }
  return JSON.stringify({ openapi: '3.1.0', paths, components: { schemas } });
}

function loadingMs(count) {
  const text = documentOf(count);
  const times = Array.from({ length: 7 }, () => {
    const startedAt = performance.now();
    const { tools } = readDocument({ text }, []);
    if (tools.length !== count) throw new Error(`Only ${tools.length} operations were read`);
    return performance.now() - startedAt;
  });
  return median(times);
}

export async function web() {
  console.log('An OpenAPI document');
  compare('loading 2,000 operations, ms', loadingMs(2000), loadingMs(200), '200');

  const server = createServer((request, response) => {
    let body = '';
    request.on('data', (chunk) => (body += chunk)).on('end', () => response.end(JSON.parse(body).text));
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  await withRig(gateway, { nodes: CALLERS * 2 }, async ({ agents, service, api, findServiceId, cpuMs }) => {
    const requests = service.tools.map(({ name, description, inputSchema }) => ({
      name: `web_${name}`,
      description,
      method: 'POST',
      path: `/${name}`,
      body: { text: '{{arg.text}}' },
      parameters: inputSchema,
    }));
    const ids = (await api(`/mcp-servers?limit=${CALLERS}`)).items.map(({ id }) => id);
    const bulk = (action, serviceId) => api('/mcp-servers/bulk', 'POST', { action, ids, serviceId });
    await bulk('unbind', await findServiceId());
    await bulk('bind', (await api('/mcp-services', 'POST', { name: 'web', url, requests })).id);
    const [ofWeb, ofMcp] = await cpuPerCall(agents, cpuMs, ['web_echo0', 'echo0']);
    console.log('A web service');
    compare('CPU per call, µs', ofWeb, ofMcp, 'an MCP call');
  });
  server.close();
}
