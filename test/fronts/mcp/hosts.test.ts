import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { inputRequired, ResourceTemplate } from '@modelcontextprotocol/server';
import { atEnd, eventually, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { CONTACTS, startEverything, startModern } from '../../support/real-services.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

const APPS = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } };
let gateway, everything, contacts, twins, asking;

/** Two of these have the same names and URIs, and differ in what they say. */
async function twin(name) {
  const { url } = await startModern((server) => {
    const read = (uri) => ({ contents: [{ uri: uri.href, text: `${name} ${uri.href}` }] });
    server.registerPrompt('greet', {}, () => ({
      messages: [{ role: 'user', content: { type: 'text', text: name } }],
    }));
    server.registerResource('readme', 'notes://readme', {}, read);
    server.registerResource(
      'page',
      new ResourceTemplate('notes://page/{n}', { list: undefined, complete: { n: () => [name] } }),
      {},
      read,
    );
    server.registerResource('app', 'ui://shared/app', {}, read);
    server.registerTool(`${name}_link`, { _meta: { 'ui/resourceUri': 'ui://shared/app' } }, () => ({
      content: [{ type: 'resource_link', name: 'page', uri: 'notes://page/7' }],
    }));
  });
  return gateway.addService({ name, url });
}

beforeAll(async () => {
  [gateway, everything] = await Promise.all([Gateway.start(), startEverything()]);
  everything = await gateway.addService({ url: everything.url });
  contacts = await gateway.addService(CONTACTS);
  twins = [await twin('first'), await twin('second')];
  const { url } = await startModern((server) =>
    server.registerTool('order', {}, ({ mcpReq }) => {
      const question = inputRequired.elicit({
        message: 'Which size?',
        requestedSchema: { type: 'object', properties: { size: { type: 'string' } } },
      });
      return mcpReq.inputResponses
        ? say(`${mcpReq.requestState()} ${mcpReq.inputResponses.size.content.size}`)
        : inputRequired({ inputRequests: { size: question }, requestState: 'tea' });
    }),
  );
  asking = await gateway.addService({ url });
});

describe.each(['the older SDK', 'the current SDK, 2025', 'the current SDK, 2026-07-28'])(
  'a host on %s',
  (kind) => {
    const isOlder = kind.includes('older');

    async function connect(services, capabilities = {}) {
      const node = await gateway.addNode({}, services);
      const { key } = await gateway.api('POST', '/keys', { name: 'host', nodeId: node.id });
      const host: any = { node, changes: 0 };
      const onChanged = () => host.changes++;
      const elicit = () => ({ action: 'accept', content: { size: 'large' } });
      const options: any = { capabilities: { elicitation: { form: {} }, ...capabilities } };
      const url = new URL(`${gateway.url}/mcp/${node.id}`);
      if (isOlder) {
        host.client = new OlderClient({ name: 'test', version: '1' }, options);
        host.client.setNotificationHandler(ToolListChangedNotificationSchema, onChanged);
        host.client.setRequestHandler(ElicitRequestSchema, elicit);
        await host.client.connect(new OlderTransport(new URL(`?key=${key}`, url)));
      } else {
        const versionNegotiation = kind.includes('2026') ? { mode: { pin: '2026-07-28' } } : undefined;
        host.client = new Client(
          { name: 'test', version: '1' },
          { ...options, versionNegotiation, listChanged: { tools: { autoRefresh: false, onChanged } } },
        );
        host.client.setRequestHandler('elicitation/create', elicit);
        await host.client.connect(
          new StreamableHTTPClientTransport(url, {
            requestInit: { headers: { authorization: `Bearer ${key}` } },
          }),
        );
      }
      atEnd(() => host.client.close());
      host.call = (name, args = {}, more?) =>
        host.client.callTool({ name, arguments: args }, ...(isOlder ? [undefined, more] : [more]));
      return host;
    }

    test('is asked the question of a service on a 2025 version, and that of a step', async () => {
      const steps = [{ serviceId: asking.id, tool: 'order' }];
      const routines = await gateway.addService({ routines: [{ name: 'tea_time', steps }] });
      const host = await connect([everything, asking, routines]);
      expect(textOf(await host.call('trigger-elicitation-request'))).toContain('"size": "large"');
      expect(textOf(await host.call('tea_time'))).toContain('1. order ran: tea large');
    });

    test('uses tools, prompts, resources and completion, and gets results whole', async () => {
      const { client, call, node } = await connect([everything]);
      expect((await client.listTools()).tools).toContainEqual(
        expect.objectContaining({
          name: 'get-structured-content',
          outputSchema: expect.any(Object),
          annotations: expect.any(Object),
        }),
      );
      expect((await call('get-tiny-image')).content).toContainEqual(
        expect.objectContaining({ type: 'image', data: expect.stringMatching(/^iVBOR/) }),
      );
      expect(
        (await call('get-structured-content', { location: 'Chicago' })).structuredContent,
      ).toHaveProperty('temperature');
      expect(
        (await client.getPrompt({ name: 'args-prompt', arguments: { city: 'Oslo' } })).messages[0].content
          .text,
      ).toContain('Oslo');
      const [resource] = (await client.listResources()).resources;
      expect((await client.readResource({ uri: resource.uri })).contents[0].text).toContain('#');
      expect(
        (
          await client.complete({
            ref: { type: 'ref/prompt', name: 'completable-prompt' },
            argument: { name: 'department', value: 'Eng' },
          })
        ).completion.values,
      ).toEqual(['Engineering']);
      await expect(client.getPrompt({ name: 'none' })).rejects.toThrow('no such prompt');
      await until(
        async () => (await gateway.api('GET', `/calls?nodeId=${node.id}`)).items[0]?.front === 'mcp',
      );
    });

    test('reaches the right one of two services with the same names and URIs', async () => {
      const { client, call } = await connect(twins, APPS);
      const read = async (uri) =>
        (await client.readResource({ uri })).contents.map((item) =>
          item.uri === uri ? item.text : 'another URI',
        )[0];
      const each = (list, step) => Promise.all(list.map(step));
      const { resourceTemplates } = await client.listResourceTemplates();

      expect(
        await each(
          (await client.listPrompts()).prompts,
          async ({ name }) => (await client.getPrompt({ name })).messages[0].content.text,
        ),
      ).toEqual(['first', 'second']);
      expect(
        await each(
          (await client.listResources()).resources.filter(({ name }) => name === 'readme'),
          ({ uri }) => read(uri),
        ),
      ).toEqual(['first notes://readme', 'second notes://readme']);
      expect(
        await each(resourceTemplates, ({ uriTemplate }) => read(uriTemplate.replace('{n}', '1'))),
      ).toEqual(['first notes://page/1', 'second notes://page/1']);
      expect(
        await each(
          resourceTemplates,
          async ({ uriTemplate: uri }) =>
            (
              await client.complete({
                ref: { type: 'ref/resource', uri },
                argument: { name: 'n', value: '' },
              })
            ).completion.values[0],
        ),
      ).toEqual(['first', 'second']);
      expect(await read((await call('second_link')).content[0].uri)).toBe('second notes://page/7');
      const appUris = (await client.listTools()).tools.map(({ _meta }) => _meta.ui.resourceUri);
      expect([appUris[1].slice(0, 5), await each(appUris, read)]).toEqual([
        'ui://',
        ['first ui://shared/app', 'second ui://shared/app'],
      ]);
    });

    test('gets its own progress, can cancel, answers a question, and hears of a change', async () => {
      const scripted = await ScriptedService.start(['wait']);
      const host = await connect([everything, asking, await gateway.addService({ url: scripted.url })]);
      const other = await connect([everything]);
      const totals = [new Set(), new Set()];
      await Promise.all(
        [host, other].map(({ call }, index) =>
          call(
            'trigger-long-running-operation',
            { duration: 0.4, steps: index + 3 },
            { onprogress: ({ total }) => totals[index].add(total) },
          ),
        ),
      );
      expect(totals).toEqual([new Set([3]), new Set([4])]);

      scripted.hold();
      const cancel = new AbortController();
      const waiting = host.call('wait', {}, { signal: cancel.signal }).catch((error) => error);
      await until(() => scripted.runs.length);
      cancel.abort('No longer needed');
      await until(() => scripted.count('notifications/cancelled'));
      expect(await waiting).toMatchObject(
        isOlder
          ? { name: 'McpError', code: -32_001, message: 'MCP error -32001: No longer needed' }
          : { name: 'SdkError', code: 'REQUEST_TIMEOUT', message: 'No longer needed' },
      );
      expect(textOf(await host.call('order'))).toBe('tea large');

      await gateway.bind(host.node, contacts);
      await until(() => host.changes);
      expect(other.changes).toBe(0);
    });

    test("hears of a change to its node's profile", async () => {
      const host = await connect([]);
      const profile = await gateway.api('POST', '/profiles', { name: `followed by ${kind}` });
      await gateway.api('PATCH', `/mcp-servers/${host.node.id}`, { profileId: profile.id });
      expect((await host.client.listTools()).tools).toEqual([]);

      await gateway.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: asking.id });
      await until(() => host.changes);
      expect(namesOf((await host.client.listTools()).tools)).toEqual(['order']);
    });

    test('copes with a service that writes null for what it leaves out, and sees no secret in its progress', async () => {
      const scripted = await ScriptedService.start([
        { name: 'odd', annotations: null, inputSchema: { type: 'object', required: null } },
      ]);
      let finish;
      scripted.intercept = ({ id, method, params }, response) => {
        if (method !== 'tools/call') return false;
        const event = (message) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;
        const progress = {
          progressToken: params._meta.progressToken,
          progress: 1,
          message: 'Using own-secret',
        };
        finish = () =>
          response.end(
            event({
              id,
              result: { content: [{ type: 'text', text: 'done', annotations: null }], isError: null },
            }),
          );
        return response
          .writeHead(200, { 'content-type': 'text/event-stream' })
          .write(event({ method: 'notifications/progress', params: progress }));
      };
      const { client } = await connect([
        await gateway.addService({ url: scripted.url, headers: { 'X-Key': 'own-secret' } }),
      ]);
      const said = [];
      const options = { onprogress: ({ message }) => (said.push(message), finish()) };
      expect(namesOf((await client.listTools()).tools)).toEqual(['odd']);
      expect(
        textOf(await client.callTool({ name: 'odd' }, ...(isOlder ? [undefined, options] : [options]))),
      ).toBe('done');
      expect(said).toEqual(['Using ***']);
    });

    test("gets a service's JSON-RPC error with its data, -32602 for an unknown tool, and an unknown item as text", async () => {
      const scripted = await ScriptedService.start();
      const { call } = await connect([
        await gateway.addService({ url: scripted.url, headers: { 'X-Key': 'own-secret' } }),
      ]);
      const elicitations = [
        { mode: 'url', elicitationId: '1', message: 'Sign in', url: 'https://pay.example/1' },
      ];
      scripted.onCall = () =>
        Promise.reject({ code: -32_001, message: 'Pay first', data: { due: 3, key: 'own-secret' } });
      await expect(call('echo')).rejects.toMatchObject({ code: -32_001, data: { due: 3, key: '***' } });
      scripted.onCall = () =>
        Promise.reject({ code: -32_042, message: 'Visit this', data: { elicitations } });
      const asResult = {
        isError: true,
        content: [{ text: expect.stringContaining('https://pay.example/1') }],
      };
      expect(await call('echo').catch((error) => error)).toMatchObject(
        kind.includes('2026') ? asResult : { code: -32_042, data: { elicitations } },
      );
      await expect(call('none')).rejects.toMatchObject({ code: -32_602 });
      scripted.onCall = () => ({ content: [{ type: 'table', rows: [] }] });
      expect(textOf(await call('echo'))).toBe('{"type":"table","rows":[]}');
    });

    test('calls a tool that requires a task as any other', async () => {
      const { client, call } = await connect([everything]);
      await client.listTools();
      expect(textOf(await call('simulate-research-query', { topic: 'tides' }))).toContain('Report: tides');
    });

    test('gets Apps and their tools only if it supports them, and only while their names are unchanged', async () => {
      const view = async ({ client }) => {
        const { tools } = await client.listTools();
        return [tools.some(({ _meta }) => _meta?.ui?.resourceUri), namesOf(tools).includes('update_contact')];
      };
      const [plain, rich] = [await connect([contacts]), await connect([contacts], APPS)];
      const edit = { id: 2, name: kind, email: '', phone: '' };
      expect([await view(plain), await view(rich)]).toEqual([
        [false, false],
        [true, true],
      ]);
      await expect(plain.call('update_contact', edit)).rejects.toThrow('no tool named');
      expect(textOf(await rich.call('update_contact', edit))).toContain(kind);
      expect((await rich.client.readResource({ uri: 'ui://contacts/form.html' })).contents[0]).toMatchObject({
        mimeType: 'text/html;profile=mcp-app',
        _meta: { ui: { permissions: { camera: {} } } },
      });

      const [binding] = (await gateway.api('GET', `/mcp-servers/${rich.node.id}/bindings`)).items;
      await gateway.api('PATCH', `/mcp-servers/${rich.node.id}/bindings/${binding.id}`, {
        overrides: { who_am_i: { name: 'me' } },
      });
      expect(await view(rich)).toEqual([false, false]);
    });
  },
);

test('a tool with an invalid x-mcp-header is not listed on the 2026-07-28 wire', async () => {
  const scripted = await ScriptedService.start([
    'good',
    tool('bad', { a: { type: 'object', 'x-mcp-header': 'A' } }),
  ]);
  const { node } = await gateway.nodeWith({ url: scripted.url });
  const version = '2026-07-28';
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const { body } = await gateway.request(
    'POST',
    `/mcp/${node.id}`,
    { jsonrpc: '2.0', id: 1, method: 'tools/list', params: { _meta } },
    {
      authorization: `Bearer ${gateway.env.SWITCHBOARD_API_KEY}`,
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': version,
      'mcp-method': 'tools/list',
    },
  );
  expect(namesOf(body.result.tools)).toEqual(['good']);
});

test("a node's key and its session are of no use on another node", async () => {
  const [mine, other] = [await gateway.addNode(), await gateway.addNode()];
  const { key } = await gateway.api('POST', '/keys', { name: 'host', nodeId: mine.id });
  const post = (node, message, headers = {}) =>
    gateway.request(
      'POST',
      `/mcp/${node.id}`,
      { jsonrpc: '2.0', id: 1, ...message },
      { authorization: `Bearer ${key}`, accept: 'application/json, text/event-stream', ...headers },
    );
  const hello = {
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
  };
  const session = { 'mcp-session-id': (await post(mine, hello)).headers.get('mcp-session-id') };
  const admin = { authorization: `Bearer ${gateway.env.SWITCHBOARD_API_KEY}` };
  const answers = [
    await post(mine, { method: 'ping' }, session),
    await post(other, hello),
    await post(other, { method: 'ping' }, { ...session, ...admin }),
    await post(mine, hello, { authorization: '' }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 403, 404, 401]);
});

test("a node's key reaches the tools of Apps only with a tool that has one, and learns of no tool that is left out", async () => {
  const node = await gateway.addNode();
  const binding = await gateway.bind(node, contacts, { tools: [] });
  const { key } = await gateway.api('POST', '/keys', { name: 'host', nodeId: node.id });
  const edit = { id: 1, name: 'Saved by an App', email: 'app@example.test', phone: '555-0100' };
  const asApp = () =>
    gateway.api('POST', `/mcp-servers/${node.id}/apps/${contacts.id}/call`, {
      name: 'update_contact',
      arguments: edit,
    });
  expect(textOf(await asApp())).toBe('The call failed: there is no tool named update_contact.');
  await gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${binding.id}`, { tools: ['edit_contact'] });
  expect((await asApp()).structuredContent).toEqual({ contact: edit });
  const { body } = await gateway.request('GET', `/api/mcp-servers/${node.id}/tools`, undefined, {
    authorization: `Bearer ${key}`,
  });
  expect(namesOf(body.origins)).toEqual(['edit_contact']);
});

test('a standard socket has prompts, resources, progress and cancellation, and a voice socket has none of them', async () => {
  const [endpoint, scripted] = await Promise.all([startEndpoint(), ScriptedService.start(['wait'])]);
  const services = [everything, await gateway.addService({ url: scripted.url })];
  const { line } = (await gateway.connect(endpoint, services, { dialect: 'standard' })).agent;
  expect((await line.request('prompts/get', { name: 'simple-prompt' })).messages).toHaveLength(1);
  expect(
    (await line.request('resources/read', { uri: 'demo://resource/dynamic/text/1' })).contents[0].text,
  ).toContain('Resource 1');
  await line.request('tools/call', {
    name: 'trigger-long-running-operation',
    arguments: { duration: 0.2, steps: 2 },
    _meta: { progressToken: 'mine' },
  });
  expect(line.notifications[0]).toMatchObject({
    method: 'notifications/progress',
    params: { progressToken: 'mine', total: 2 },
  });

  scripted.hold();
  const requestId = line.nextId;
  const waiting = line.request('tools/call', { name: 'wait' });
  await until(() => scripted.runs.length);
  line.notify('notifications/cancelled', { requestId });
  expect(textOf(await waiting)).toContain('cancelled');
  await expect(
    (await gateway.connect(endpoint, services)).agent.line.request('prompts/list'),
  ).rejects.toThrow('not found');
});

test('a host that has hung up its event stream gets a new one, without waiting for a keep-alive', async () => {
  const listen = await gateway.beginHostSession(await gateway.addNode());
  await (await listen()).body.cancel();
  await eventually(async () => expect((await listen()).status).toBe(200), 10_000);
});
