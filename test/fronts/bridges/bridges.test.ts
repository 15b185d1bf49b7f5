import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { nodeWithBridge, startBridge } from '../../support/bridge.js';
import { Gateway, startEndpoint, switchboard } from '../../support/gateway.js';
import { addPerson, outcomeOf } from '../../support/people.js';
import { EMBEDDED } from '../../support/postgres.js';
import { ticketIn, timeToAnswer } from '../../support/shop.js';

const CALCULATOR = { name: 'Calculator', tools: { add: ({ a, b }) => `${a + b}` } };
const never = () => new Promise(() => {});
const tokenIn = (address) => new URL(address).searchParams.get('token');

/** Resolves with 101 if the upgrade succeeds, and else with the status. */
const statusOf = (address) =>
  new Promise((resolve) => {
    const socket = new WebSocket(address)
      .on('open', () => (resolve(101), socket.terminate()))
      .on('error', ({ message }) => resolve(Number(/\d{3}/.exec(message)?.[0])));
  });

let gateway;
beforeAll(async () => {
  gateway = await Gateway.start({
    SWITCHBOARD_HEALTH_CHECK_MS: '500',
    SWITCHBOARD_CONNECT_TIMEOUT_MS: '3000',
  });
});

test("a script serves two speakers under each one's rules, and its calls are logged", async () => {
  const { address, service, offers } = await nodeWithBridge(gateway);
  expect(address).toMatch(/^ws:\/\/127\.0\.0\.1:\d+\/bridge\/\?token=sbb_\w{48}$/);
  startBridge(address, [CALCULATOR]);
  await offers('add');
  const endpoint = await startEndpoint();
  const [free, bound] = [await gateway.connect(endpoint, [service]), await gateway.connect(endpoint)];
  await gateway.bind(bound.node, service, { rules: { add: { limit: { calls: 1, per: 'hour' } } } });
  await until(() => bound.agent.tools?.some(({ name }) => name === 'add'));
  for (const { agent } of [free, free, bound]) expect(await agent.hear('add', { a: 1, b: 2 })).toBe('3');
  expect(await bound.agent.hear('add', { a: 1, b: 2 })).toContain('was refused');
  await until(async () => (await gateway.api('GET', `/calls?serviceId=${service.id}`)).total === 4);
});

test('a bridge that has never connected needs no attention, and one that has gone does', async () => {
  const { address, node, offers, isDown } = await nodeWithBridge(gateway);
  const troubles = async () =>
    (await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings.filter(
      ({ code }) => code === 'service_down',
    );
  expect(await troubles()).toEqual([]);
  const { stop } = startBridge(address, [CALCULATOR]);
  await offers('add');
  stop();
  await isDown();
  expect((await troubles())[0].remedy).toContain('Start the script again');
});

describe('several sockets', () => {
  const lamp = { name: 'demo', tools: { status: () => 'lamp', dim: () => 'dimmed' } };
  const fan = { name: 'demo', tools: { status: () => 'fan', spin: () => 'spun' } };

  test('keep their names in any order, also where they share a name and a tool', async () => {
    const { address, offers, hear, isDown } = await nodeWithBridge(gateway);
    const first = startBridge(address, [lamp]);
    await offers('status', 'dim');
    const second = startBridge(address, [fan]);
    await offers('status', 'dim', 'demo_status', 'spin');
    for (const bridge of [first, second]) bridge.stop();
    await isDown();

    startBridge(address, [fan]);
    await offers('status', 'dim', 'demo_status', 'spin');
    expect([await hear('demo_status'), await hear('status')]).toEqual([
      'fan',
      expect.stringContaining('Its computer is off'),
    ]);
    startBridge(address, [lamp]);
    await eventually(async () => expect(await hear('status')).toBe('lamp'));
  });

  test('an edited program replaces one whose socket only looks open', async () => {
    const { address, offers, hear } = await nodeWithBridge(gateway);
    const { programs } = startBridge(address, [lamp]);
    await offers('status', 'dim');
    programs[0].vanish();
    startBridge(address, [{ name: 'demo', tools: { status: () => 'edited', blink: () => '' } }]);
    await offers('status', 'blink');
    expect(await hear('status')).toBe('edited');
  });

  test('the same program twice is listed once, and a call goes to one of them', async () => {
    const { address, offers, hear } = await nodeWithBridge(gateway);
    const { programs, listed } = startBridge(address, [lamp, lamp]);
    await listed();
    await offers('status', 'dim');
    await hear('dim');
    expect(programs.map(({ runs, closes }) => [runs.length, closes]).toSorted()).toEqual([
      [0, 0],
      [1, 0],
    ]);
  });

  test('only Sync forgets a program that is away, and not while all are', async () => {
    const { address, offers, service, hear, isDown } = await nodeWithBridge(gateway);
    const { programs } = startBridge(address, [lamp, CALCULATOR]);
    await offers('status', 'dim', 'add');
    programs[0].stop();
    await eventually(async () => expect(await hear('dim')).toContain('Its computer is off'));
    expect((await gateway.api('POST', `/mcp-services/${service.id}/restart`)).toolCount).toBe(3);
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    await offers('add');
    programs[1].stop();
    await isDown();
    expect(await outcomeOf(gateway, 'POST', `/mcp-services/${service.id}/sync`)).toBe('bridge_offline');
    expect(await hear('add')).toMatch(/Its computer is off, or its script is not running there\.$/);
  });

  test('a script that is edited again and again keeps answering', async () => {
    const { address, offers, hear } = await nodeWithBridge(gateway);
    for (let edit = 0; edit < 7; edit++) {
      const bridge = startBridge(address, [
        { name: 'demo', tools: { which: () => `${edit}`, [`new_${edit}`]: () => '' } },
      ]);
      if (edit < 5) await offers('which', `new_${edit}`);
      await eventually(async () => expect(await hear('which')).toBe(`${edit}`), 10_000);
      bridge.stop();
    }
  });

  test('a program that announces new tools is read again', async () => {
    const { address, offers } = await nodeWithBridge(gateway);
    const [program] = startBridge(address, [lamp]).programs;
    await offers('status', 'dim');
    program.tools = { ...lamp.tools, blink: () => '' };
    program.print({ method: 'notifications/tools/list_changed' });
    expect((await offers('status', 'dim', 'blink')).toolCount).toBe(3);
  });
});

describe('a socket', () => {
  async function connected(tools: any = CALCULATOR.tools) {
    const made = await nodeWithBridge(gateway);
    const [program] = startBridge(made.address, [{ name: 'script', tools }]).programs;
    await made.offers(...Object.keys(tools));
    return { ...made, program, path: `/mcp-services/${made.service.id}` };
  }

  test('outlasts an edit, a switch, a restart, a timeout and a call that is too large for it', async () => {
    const { program, path, hear, offers } = await connected({ ...CALCULATOR.tools, wait: never });
    await gateway.api('PATCH', path, { name: 'renamed', timeoutMs: 300 });
    for (const action of ['disable', 'enable', 'restart', 'sync'])
      await gateway.api('POST', `${path}/${action}`);
    await offers('add', 'wait');
    expect(await hear('wait')).toContain('The tool may have run');
    expect(await hear('add', { a: 'x'.repeat(2 ** 20) })).toMatch(/can take at most 1 MiB\.$/);
    expect([await hear('add', { a: 1, b: 1 }), program.closes]).toEqual(['2', 0]);
  });

  test.each(['isDead', 'isHung'])('whose program %s is found, and the next one serves', async (state) => {
    const { program, hear } = await connected();
    await until(() => program.pings);
    program[state] = true;
    await until(() => program.closes === 1);
    await eventually(async () => expect(await hear('add', { a: 1, b: 1 })).toBe('2'));
  });

  test('whose program fails as it starts says so', async () => {
    const { address, service } = await nodeWithBridge(gateway);
    const socket = new WebSocket(address).on(
      'message',
      (frame) => `${frame as any}`.includes('ping') && socket.close(),
    );
    const { health } = await gateway.serviceWhere(service.id, (read) => read.health.cause);
    expect(health.cause.message).toMatch(/the script did not start.* It ended before it listed its tools\.$/);
  });

  test('goes on after a long batch, a frame of many lines, and an answer that is laid out', async () => {
    const { program, hear } = await connected();
    program.print(JSON.stringify(Array.from({ length: 150_000 }, () => ({ jsonrpc: 1, result: 1 }))));
    program.print('a\n'.repeat(4e6));
    program.print = (message) => program.socket.send(JSON.stringify({ jsonrpc: '2.0', ...message }, null, 2));
    expect([await hear('add', { a: 1, b: 1 }), program.closes]).toEqual(['2', 0]);
  });

  test('that closes during a call says that the tool may have run, and the call is not sent again', async () => {
    const { program, hear } = await connected({ ...CALCULATOR.tools, wait: never });
    const reply = hear('wait');
    await until(() => program.runs.length);
    program.socket.terminate();
    expect(await reply).toMatch(/The connection to its computer was lost\. The tool may have run\.$/);
    await eventually(async () => expect(await hear('add', { a: 1, b: 1 })).toBe('2'));
    expect(program.runs.filter(({ name }) => name === 'wait')).toHaveLength(1);
  });

  test('carries a question, and keeps its own token out of a result', async () => {
    const question = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
    let address;
    const made = await connected({
      wipe: async (_, program) => `${(await program.ask(question)).action} at ${address}`,
    });
    ({ address } = made);
    const ticket = ticketIn(await made.hear('wipe'));
    await timeToAnswer();
    expect(await made.hear('continue_call', { ticket, answer: {} })).toMatch(/^accept at ws:.*token=\*\*\*$/);
  });

  test('comes back after a restart of the gateway, with its names', async () => {
    const own = await Gateway.start();
    const { address, offers, hear } = await nodeWithBridge(own);
    startBridge(address, [CALCULATOR]);
    await offers('add');
    await own.restart(['--port', new URL(address).port]);
    await eventually(async () => expect(await hear('add', { a: 2, b: 2 })).toBe('4'));
  });
});

describe('a token', () => {
  test('is shown once, is stored as a hash, and opens nothing else', async () => {
    const { address, service } = await nodeWithBridge(gateway);
    const token = tokenIn(address);
    const shown = [`/mcp-services/${service.id}`, '/mcp-services', '/audit'].map((path) =>
      gateway.api('GET', path),
    );
    expect(JSON.stringify([await Promise.all(shown), gateway.logs])).not.toContain(token.slice(4));
    expect(
      (await gateway.request('GET', '/api/mcp-services', undefined, { authorization: `Bearer ${token}` }))
        .status,
    ).toBe(401);
    expect(
      await Promise.all(
        [address, address.replace('/?', '?'), `${address}0`, address.split('?')[0]].map(statusOf),
      ),
    ).toEqual([101, 101, 401, 401]);
  });

  test('that is replaced loses its sockets, and so does that of a deleted service', async () => {
    const { address, service, offers, isDown } = await nodeWithBridge(gateway);
    const old = startBridge(address, [CALCULATOR]);
    await offers('add');
    const { bridgeAddress } = await gateway.api('POST', `/mcp-services/${service.id}/bridge-address`);
    await until(() => old.programs[0].refusal === 401);
    old.stop();
    await isDown();
    const fresh = startBridge(bridgeAddress, [CALCULATOR]);
    await offers('add');
    await gateway.api('DELETE', `/mcp-services/${service.id}`);
    expect(await until(() => fresh.programs[0].refusal)).toBe(401);
  });

  test("a member's works until they are suspended, and is no one else's to replace", async () => {
    const [member, other] = [await addPerson(gateway), await addPerson(gateway)];
    const { address, service, offers, hear } = await nodeWithBridge(member);
    const [program] = startBridge(address, [
      { name: 'a', tools: { ...CALCULATOR.tools, flood: () => 'x'.repeat(2 ** 20) } },
    ]).programs;
    await offers('add', 'flood');
    expect(await hear('add', { a: 1, b: 2 })).toBe('3');
    expect(await outcomeOf(other, 'POST', `/mcp-services/${service.id}/bridge-address`)).toBe(
      'service_not_found',
    );
    expect(await hear('flood')).toContain('1 MiB');
    await gateway.api('PATCH', `/users/${member.id}`, { isSuspended: true });
    await until(() => program.refusal === 401);
  });

  test("of a config file's bridge is made on request, and outlasts an edit of the file", async () => {
    const file = join(scratchFolder(), 'mcp_config.json');
    const write = (description) =>
      writeFileSync(file, JSON.stringify({ mcpServers: { pc: { transport: 'bridge', description } } }));
    write('before');
    const own = await Gateway.start({}, ['--config', file]);
    const [{ id, hasBridgeAddress }] = (await own.api('GET', '/mcp-services?q=before')).items;
    const { bridgeAddress } = await own.api('POST', `/mcp-services/${id}/bridge-address`);
    write('after');
    await own.serviceWhere(id, ({ description }) => description === 'after');
    expect([hasBridgeAddress, await statusOf(bridgeAddress)]).toEqual([false, 101]);
  });

  test('works after a restore under another secret key', async () => {
    const [file, env] = [
      join(scratchFolder(), 'backup.json'),
      { SWITCHBOARD_BACKUP_PASSPHRASE: 'a long passphrase' },
    ];
    const source = await Gateway.start(EMBEDDED);
    const { address } = await nodeWithBridge(source);
    await source.stop();
    await switchboard(['backup', file], { ...source.env, ...env }).finished();
    const target = { ...EMBEDDED, SWITCHBOARD_HOME: scratchFolder(), SWITCHBOARD_SECRET_KEY: 'z'.repeat(32) };
    await switchboard(['restore', file], { ...target, ...env }).finished();
    const { url } = await Gateway.start(target);
    expect(await statusOf(address.replace(/:\d+/, `:${new URL(url).port}`))).toBe(101);
  });

  test('sockets and wrong guesses are bounded, and a right token still gets in', async () => {
    const own = await Gateway.start();
    const { address } = await nodeWithBridge(own);
    const statuses = [];
    for (let count = 0; count < 31; count++) statuses.push(await statusOf(`${address}${count}`));
    expect(statuses.slice(-2)).toEqual([401, 429]);
    await startBridge(
      address,
      Array.from({ length: 32 }, () => CALCULATOR),
    ).listed();
    expect(await statusOf(address)).toBe(429);
  });
});

test('a README that starts mcp_pipe.py offers a bridge, or the script itself', async () => {
  const text = [
    '# Tools',
    '```bash',
    'pip install -r requirements.txt',
    'export MCP_ENDPOINT=<your_mcp_endpoint>',
    'python mcp_pipe.py tools.py',
    '```',
  ].join('\n');
  const { items } = await gateway.api('POST', '/drafts', { text });
  expect(items).toMatchObject([
    { name: 'tools', transport: 'bridge', needs: [] },
    { name: 'tools', transport: 'stdio', target: 'python tools.py', needs: [] },
  ]);
  expect((await gateway.api('POST', '/drafts/add', { text, index: 0 })).bridgeAddress).toContain(
    '/bridge/?token=',
  );
});
