import { truncateSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { eventually, scratchFolder, until } from '../support/basics.js';
import { Gateway, startEndpoint, switchboard, textOf } from '../support/gateway.js';
import { EMBEDDED } from '../support/postgres.js';
import { startProviderFor } from '../support/provider.js';
import { say, ScriptedService, tool } from '../support/scripted-service.js';

const MIB = 1024 * 1024;
const CAPPED = { NODE_OPTIONS: '--max-old-space-size=320' };
const nested = (levels) => '{"a":'.repeat(levels) + 1 + '}'.repeat(levels);
const fileOf = (content, size = 0) => {
  const path = join(scratchFolder(), 'file.json');
  writeFileSync(path, content);
  if (size) truncateSync(path, size);
  return path;
};

const TEXT = Buffer.alloc(MIB - 8, 'x');

/** Answers a call with a text of just under this many MiB. */
function sendLarge(response, id, type, mebibytes) {
  function* parts() {
    yield `${type === 'application/json' ? '' : 'data: '}{"jsonrpc": "2.0", "id": ${id}, "result": {"content": [{"type": "text", "text": "`;
    for (let sent = 0; sent < mebibytes; sent++) yield TEXT;
    yield '"}]}}\n\n';
  }
  return Readable.from(parts()).pipe(response.writeHead(200, { 'content-type': type }));
}

describe('each limit, just under and far over, with the heap capped', () => {
  let gateway, scripted, service, agent, node;

  beforeAll(async () => {
    [gateway, scripted] = await Promise.all([
      Gateway.start({ ...EMBEDDED, ...CAPPED }),
      ScriptedService.start(),
    ]);
    scripted.onCall = () => say('still here');
    service = await gateway.addService({ url: scripted.url });
    ({ agent, node } = await gateway.connect(await startEndpoint('relay'), [service]));
  });

  afterEach(async () => {
    scripted.intercept = undefined;
    scripted.onCall = () => say('still here');
    await agent.listed();
    expect(await agent.hear('echo')).toBe('still here');
  });

  test('8 MiB for a request', async () => {
    const post = (bytes) => gateway.request('POST', '/api/mcp-servers', '{"name": "padded"}'.padEnd(bytes));
    expect((await post(8 * MIB)).status).toBe(201);
    expect((await post(100 * MIB)).body.detail).toContain('limit of 8 MiB');
  });

  test('8 MiB for a frame', async () => {
    expect(await agent.line.request('ping', { padding: 'x'.repeat(8 * MIB - 200) })).toEqual({});
    // On a slow machine the gateway hangs up before the whole frame is written.
    await expect(agent.line.request('ping', { padding: 'x'.repeat(100 * MIB) })).rejects.toThrow(
      /^(The socket closed before the reply|write (EPIPE|ECONNRESET))$/,
    );
    await gateway.nodeWhere(node.id, ({ lastError }) => lastError?.message.includes('limit of 8 MiB'));
    await until(() => agent.connections === 2);
    await eventually(() => expect(agent.closeCodes).toEqual([1009]));
  });

  test('8 MiB and 64 levels for a config file', async () => {
    const check = async (...file) =>
      (await switchboard(['check', fileOf(...file)], CAPPED).finished()).output;
    const config = (extra) => `{"mcpServers": {"a": {"command": "x"}}, "extra": ${extra}}`;
    const deepest = config(nested(63));
    const largest = deepest.replace('1', `"${'x'.repeat(8 * MIB - deepest.length - 1)}"`);
    expect(await check(largest)).toContain('Service a');
    expect(await check('{', 3000 * MIB)).toContain('limit of 8 MiB');
    expect(await check(config(nested(1_000_000)))).toContain('64 levels');
  });

  test('64 levels for a request, a frame and a reply', async () => {
    const post = (levels) =>
      gateway.request(
        'POST',
        `/api/mcp-servers/${node.id}/call`,
        `{"name": "echo", "arguments": ${nested(levels)}}`,
      );
    expect(textOf((await post(63)).body)).toBe('still here');
    expect((await post(1_000_000)).body.detail).toContain('64 levels');

    expect(await agent.line.request('ping', JSON.parse(nested(64)))).toEqual({});
    const { socket } = agent.line;
    const reply = new Promise((settle) =>
      socket.on('message', (frame) => frame.includes('"deep"') && settle(String(frame))),
    );
    socket.send(`{"jsonrpc": "2.0", "id": "deep", "method": "ping", "params": ${nested(1_000_000)}}`);
    expect(await reply).toContain('64 levels');

    const replyWith = (levels) => {
      scripted.intercept = ({ id, method }, response) =>
        method === 'tools/call' &&
        response
          .writeHead(200, { 'content-type': 'application/json' })
          .end(
            `{"jsonrpc": "2.0", "id": ${id}, "result": {"content": [], "structuredContent": ${nested(levels)}}}`,
          );
      return agent.hear('echo');
    };
    expect(await replyWith(63)).toBe(nested(63));
    expect(await replyWith(1_000_000)).toContain('64 levels');
  });

  test.each(['application/json', 'text/event-stream'])('32 MiB for a reply in %s', async (type) => {
    const replyWith = (mebibytes) => {
      scripted.intercept = ({ id, method }, response) =>
        method === 'tools/call' && sendLarge(response, id, type, mebibytes);
      return agent.hear('echo');
    };
    expect(await replyWith(32)).toMatch(/^x{1000}[^]*ticket \w+$/);
    expect(await replyWith(Infinity)).toContain('limit of 32 MiB');
  });

  test("32 MiB for a program's reply", async () => {
    const program = await gateway.addService({
      command: process.execPath,
      args: [resolve('test/support/stdio-server.js')],
      env: { NODE_OPTIONS: '' },
    });
    const own = await gateway.addNode({}, [program]);
    expect(textOf(await gateway.call(own, 'about', { bytes: 32 * MIB - 200 })).length).toBe(32 * MIB - 200);
    expect(textOf(await gateway.call(own, 'about', { bytes: 200 * MIB }))).toContain('limit of 32 MiB');
  });

  test('2,000 tools in a catalog', async () => {
    const withTools = async (length) => {
      const { url } = await ScriptedService.start(Array.from({ length }, (_, n) => tool(`t${n}`)));
      return gateway.request('POST', '/api/mcp-services/test', { url });
    };
    expect((await withTools(2000)).body.tools).toHaveLength(2000);
    expect((await withTools(20_000)).body.detail).toContain('limit of 2000');
  });

  test('8 MiB for a catalog', async () => {
    const withPages = async (pages) => {
      const own = await ScriptedService.start();
      own.intercept = ({ id, method, params }, response) => {
        const page = Number(params?.cursor ?? 1);
        const tools = [{ ...tool(`t${page}`), description: 'x'.repeat(MIB / 4 - 200) }];
        const result = { tools, nextCursor: page < pages ? `${page + 1}` : undefined };
        return (
          method === 'tools/list' &&
          response
            .writeHead(200, { 'content-type': 'application/json' })
            .end(JSON.stringify({ jsonrpc: '2.0', id, result }))
        );
      };
      return (await gateway.request('POST', '/api/mcp-services/test', { url: own.url })).body;
    };
    expect((await withPages(32)).tools).toHaveLength(32);
    expect(await withPages(Infinity)).toMatchObject({ code: 'catalog_too_big', params: { limit: '8 MiB' } });
  });

  test('references that would multiply a schema a thousandfold', async () => {
    const fan = (target) =>
      Object.fromEntries(Array.from({ length: 22 }, (_, n) => [`p${n}`, { $ref: `#/$defs/${target}` }]));
    const City = {
      type: 'string',
      enum: Array.from({ length: 1500 }, (_, n) => `a city with a long name, number ${n}`),
    };
    const $defs = { City, Inner: { type: 'object', properties: fan('City') } };
    const own = await ScriptedService.start(
      Array.from({ length: 30 }, (_, n) => tool(`t${n}`, fan('Inner'), { $defs })),
    );
    const other = await gateway.connect(await startEndpoint(), [await gateway.addService({ url: own.url })], {
      listing: 'all',
    });
    expect([other.agent.tools.length, await other.agent.hear('t29')]).toEqual([31, 't29 ran with {}']);
  });

  // Together they are larger than the heap.
  test.each([
    ['application/json', 1, '40 MiB'],
    ['text/event-stream', 12, '64 MiB'],
  ])('12 large replies at once in %s, from %d services, are held to %s', async (type, services, limit) => {
    const own = await ScriptedService.start();
    const waiting = [];
    own.intercept = ({ id, method }, response) => {
      if (method !== 'tools/call') return false;
      waiting.push(() => sendLarge(response, id, type, 30));
      if (waiting.length === 12) for (const send of waiting) send();
      return true;
    };
    const bound = [];
    while (bound.length < services)
      bound.push(await gateway.addService({ url: `${own.url}/${bound.length}` }));
    const caller = (await gateway.connect(await startEndpoint(), bound)).agent;
    const heard = await Promise.all(
      Array.from({ length: 12 }, (_, n) => caller.hear(caller.tools[n % services].name)),
    );
    expect(
      new Set(
        heard.map((text) =>
          text.startsWith('xxx') ? 'answered' : (/limit of (\d+ MiB).*may have run/.exec(text)?.[1] ?? text),
        ),
      ),
    ).toEqual(new Set(['answered', limit]));
    for (const { id } of bound) await gateway.api('DELETE', `/mcp-services/${id}`);
  });

  test('1,000 wrong entries and 65,536 characters in a line of an import', async () => {
    const post = async (route, text) =>
      (await gateway.request('POST', `/api/${route}/import?preview=true`, { text })).body;
    const nodes = (row, count) => post('mcp-servers', `a,ws://127.0.0.1:9/a\n${row.repeat(count)}`);
    const services = (count) => post('mcp-services', JSON.stringify({ mcpServers: Array(count).fill(1) }));
    expect([
      (await nodes('x\n', 1000)).total,
      (await nodes('x', 65_536)).total,
      (await services(1000)).total,
    ]).toEqual([1001, 2, 1000]);
    for (const [row, count] of [
      ['x\n', 2_500_000],
      ['1,https://shop.example/a\n', 300_000],
      ['b,ws://127.0.0.1:9/a\n', 100_000],
    ])
      expect((await nodes(row, count)).detail).toContain(
        'More than 1000 rows are wrong, the first on line 2',
      );
    expect((await nodes(',', 8_000_000)).detail).toContain('Line 2 is longer than the limit of 65536');
    expect((await services(500_000)).detail).toContain('More than 1000 entries');
  });

  test('64 calls in flight', async () => {
    const release = scripted.hold();
    const heard = [];
    const calls = Array.from({ length: 1000 }, (_, n) =>
      agent.hear('echo', { n }).then((text) => heard.push(text)),
    );
    await until(() => heard.length === 1000 - 64);
    release();
    await Promise.all(calls);
    expect(new Set(heard.slice(0, -64))).toEqual(
      new Set([expect.stringContaining('64 calls are already running')]),
    );
    expect(heard.slice(-64)).toEqual(Array(64).fill('still here'));
  });

  test('10 rounds with the model, and 8 MiB for a conversation', async () => {
    const provider = await startProviderFor(gateway);
    const chat = (rounds) => {
      provider.script = ({ messages }) =>
        messages.length < 2 * rounds - 1 ? { calls: [['echo', {}]] } : { text: 'done' };
      return gateway.request('POST', `/openai/${node.id}/v1/chat/completions`, {
        messages: [{ role: 'user', content: 'Go' }],
      });
    };
    expect((await chat(10)).body.choices[0].message.content).toBe('done');
    expect((await chat(Infinity)).body.error.message).toContain('limit of 10 rounds');

    provider.script = () => ({ text: 'done' });
    const { id } = await gateway.api('POST', '/conversations', { nodeId: node.id });
    const take = async () =>
      (
        await gateway.request('POST', `/api/conversations/${id}/turns`, { text: 'x'.repeat(8 * MIB - 1000) })
      ).text.slice(-300);
    expect([await take(), await take(), await take()]).toEqual(
      ['done', 'done', 'limit of 8 MiB'].map((text) => expect.stringContaining(text)),
    );
  });
});

test('256 MiB for a backup, with the heap capped', async () => {
  const restore = async (size) => {
    const file = fileOf('{"format": "switchboard-backup",', size);
    return (await switchboard(['restore', file], { ...CAPPED, SWITCHBOARD_HOME: scratchFolder() }).finished())
      .errors;
  };
  expect(await restore(256 * MIB)).toContain('cut off');
  expect(await restore(3000 * MIB)).toContain('limit of 256 MiB');
});
