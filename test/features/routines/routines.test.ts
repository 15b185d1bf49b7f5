import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK } from '../../support/people.js';
import { LIST, nodeWithRoutine, order } from '../../support/routines.js';
import { say } from '../../support/scripted-service.js';
import { startShop, ticketIn } from '../../support/shop.js';

let gateway;
beforeAll(async () => void (gateway = await Gateway.start(MEMBERS_REACH_LOOPBACK)));

const toolsOf = async (node) => namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools);

describe('a run', () => {
  test.each(['cloud', 'relay'])('a speaker on the %s hears what ran, in order', async (kind) => {
    const steps = [order('tea', { isTold: false }), order('rice'), LIST];
    const { agent, ran } = await nodeWithRoutine(gateway, steps, {
      endpoint: await startEndpoint(kind),
      dialect: kind,
    });
    await until(async () => namesOf(await agent.handshake().catch(() => []))?.includes('evening'));
    expect(await agent.hear('evening')).toBe(
      'evening: 3 of 3 steps ran.\n1. place_order ran.\n2. place_order ran: Ordered 1 rice\n3. list_orders ran: Done',
    );
    expect(ran()).toEqual(['tea', 'rice', 'list_orders']);
  });

  test('a failure stops it, and the reply says why and what was left out', async () => {
    const { node, ran } = await nodeWithRoutine(gateway, [order('tea'), order('nothing'), LIST]);
    expect(await gateway.call(node, 'evening')).toEqual({
      isError: true,
      ...say(
        'evening: 1 of 3 steps ran. Failed: place_order. Left out: list_orders.\n' +
          '1. place_order ran: Ordered 1 tea\n2. place_order failed: Sold out\n3. list_orders was left out.',
      ),
    });
    expect(ran()).toEqual(['tea', 'nothing']);
  });

  test('it goes on past a failure where it should, but never without a result that a step needs', async () => {
    const goOn = { onFailure: 'continue' };
    const { node, ran } = await nodeWithRoutine(gateway, [
      order('nothing', goOn),
      order('{{step.1}}', goOn),
      LIST,
    ]);
    const { content, isError } = await gateway.call(node, 'evening');
    expect(content[0].text).toContain('2. place_order was left out. It needs the result of step 1.');
    expect([ran(), isError]).toEqual([['nothing', 'list_orders'], undefined]);
  });

  test('arguments, results and variables are filled in once, with their types', async () => {
    const filled = {
      item: '{{step.1}} for {{var.room}}',
      quantity: '{{arg.count}}',
      coupon: '{{arg.coupon}}',
    };
    const { run, shop } = await nodeWithRoutine(
      gateway,
      [order('{{arg.what}}'), { ...order(''), arguments: filled }],
      {
        parameters: { properties: { count: { type: 'integer', default: 2 }, coupon: { type: 'string' } } },
        variables: { room: 'hall' },
      },
    );
    await run({ what: '{{var.room}} {{step.1}}' });
    expect(shop.runs.map((each) => each.arguments)).toEqual([
      { item: '{{var.room}} {{step.1}}' },
      { item: 'Ordered 1 {{var.room}} {{step.1}} for hall', quantity: 2 },
    ]);
  });

  test("a step gets its node's fixed values, and only the selected part of a result", async () => {
    const { run, shop, edit } = await nodeWithRoutine(gateway, [LIST, order('{{step.1}}')]);
    shop.onCall = () => say('{"first":"tea","private":"address"}');
    await edit({ fixedArguments: { shop: 7 }, overrides: { list_orders: { select: 'first' } } });
    await run();
    expect(shop.runs[1].arguments).toEqual({ item: 'tea', shop: 7 });
  });

  test.each([
    ['a missing argument', [order('{{arg.what}}')], {}, 'Missing, unknown or wrong: what'],
    [
      'a missing variable',
      [order('{{var.room}}')],
      {},
      'Step 2: place_order was refused, and not run. This speaker has no value for room.',
    ],
    [
      'a parameter that the tool lacks',
      [{ ...LIST, tool: 'cancel_order', arguments: { ids: 1 } }],
      {},
      'wrong: ids',
    ],
    [
      'a value that is too long',
      [order('{{arg.a}}{{arg.a}}')],
      { a: 'x'.repeat(40_000) },
      'at most 65536 characters',
    ],
  ])('%s stops it before its first step', async (_, steps, args, reason) => {
    const { run, ran } = await nodeWithRoutine(gateway, [LIST, ...steps]);
    expect(await run(args)).toContain(reason);
    expect(ran()).toEqual([]);
  });

  test('a slow one gives a ticket, and its repeat runs no step again', async () => {
    const { node, shop, ran } = await nodeWithRoutine(gateway, [order('tea'), LIST], { deadlineMs: 1000 });
    const hear = async (name, args = {}) =>
      (await gateway.api('POST', `/mcp-servers/${node.id}/call?as=endpoint`, { name, arguments: args }))
        .content[0].text;
    const release = shop.hold();
    const ticket = ticketIn(await hear('evening'));
    expect(ticketIn(await hear('evening'))).toBe(ticket);
    release();
    await eventually(async () =>
      expect(await hear('continue_call', { ticket })).toContain('2 of 2 steps ran'),
    );
    expect(ran()).toEqual(['tea', 'list_orders']);
  });

  test('a tool that is taken away during a run is not called', async () => {
    const { run, shop, edit, ran } = await nodeWithRoutine(gateway, [LIST, order('tea')]);
    const release = shop.hold();
    const running = run();
    await until(() => shop.runs.length);
    await edit({ tools: ['list_orders'] });
    release();
    expect(await running).toContain('This speaker does not have that tool.');
    expect(ran()).toEqual(['list_orders']);
  });

  test("it ends at its service's time limit", async () => {
    const { run, shop, routines, ran } = await nodeWithRoutine(gateway, [
      { ...LIST, onFailure: 'continue' },
      order('tea'),
    ]);
    await gateway.api('PATCH', `/mcp-services/${routines.id}`, { timeoutMs: 500 });
    shop.hold();
    expect(await run()).toMatch(
      /may have run\.\n2\. place_order was left out\.\nThe routine has run out of time\.$/,
    );
    expect(ran()).toEqual(['list_orders']);
  });

  test('the log has the run and its steps', async () => {
    const { run, ofNode } = await nodeWithRoutine(gateway, [
      order('tea'),
      { waitSeconds: 1 },
      order('nothing'),
    ]);
    await run();
    const calls = await until(async () => (await ofNode('calls')).length === 3 && ofNode('calls'));
    const { runId } = calls[0];
    expect(runId).toHaveLength(36);
    expect(calls).toMatchObject([
      { tool: 'evening', step: null, routine: null, outcome: 'failed' },
      { tool: 'place_order', runId, step: 3, routine: 'evening', outcome: 'error' },
      { tool: 'place_order', runId, step: 1, routine: 'evening', outcome: 'ok', arguments: '{"item":"tea"}' },
    ]);
  });
});

describe('a node that lacks a step', () => {
  test('is not offered the routine, and the diagnosis says why', async () => {
    const { node, edit, run } = await nodeWithRoutine(gateway, [LIST, order('tea')]);
    await edit({ tools: ['list_orders'] });
    expect(await toolsOf(node)).toEqual(['list_orders']);
    expect(await run()).toContain('there is no tool named evening');
    const { findings } = await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`);
    expect(findings.find(({ code }) => code === 'routine_withheld')).toMatchObject({
      evidence: expect.stringContaining(
        'evening is withheld, because this node cannot call place_order, its step 2.',
      ),
      remedy: expect.stringContaining('Not selected on this node'),
    });
    await edit({ tools: null });
    expect(await toolsOf(node)).toContain('evening');
  });

  test("a member reaches no admin's service through a shared routine, or through their own", async () => {
    const { routines, service, ran } = await nodeWithRoutine(gateway, [order('tea')]);
    await gateway.api('PATCH', `/mcp-services/${routines.id}`, { isShared: true });
    const member = await addPerson(gateway);
    const node = await member.addNode({}, [routines]);
    expect((await member.call(node, 'evening')).content[0].text).toContain('there is no tool named evening');
    const own = { name: 'mine', routines: [{ name: 'a', steps: [{ serviceId: service.id, ...LIST }] }] };
    expect((await member.request('POST', '/api/mcp-services', own)).body.detail).toContain(
      'which does not exist',
    );
    expect(ran()).toEqual([]);
  });
});

describe('saving', () => {
  let made;
  beforeAll(async () => void (made = await nodeWithRoutine(gateway, [LIST])));

  test.each([
    [[], 'routines.0.steps'],
    [Array.from({ length: 21 }, () => LIST), 'routines.0.steps'],
    [[LIST, { waitSeconds: 1 }], 'routines.0.steps.1'],
    [[{ ...LIST, waitSeconds: 1 }, LIST], 'routines.0.steps.0'],
    [[{ tool: 'run_later' }], 'routines.0.steps.0.tool'],
    [[{ tool: 'continue_call' }], 'routines.0.steps.0.tool'],
    [[{ ...LIST, serviceId: 'gone' }], 'routines.0.steps.0.serviceId'],
    [[order('{{step.1}}')], 'routines.0.steps.0.arguments'],
    [[{ waitSeconds: 1 }, order('{{step.1}}')], 'routines.0.steps.1.arguments'],
    [[LIST, order('{{step.1.price}}')], 'routines.0.steps.1.arguments'],
    [[order('{{args.what}}')], 'routines.0.steps.0.arguments'],
    [[order({ '{ arg.what }': null })], 'routines.0.steps.0.arguments'],
    [[order('{{credential.key}}')], 'routines.0.steps.0.arguments'],
  ])('%j is refused at %s', async (steps, field) => {
    expect(await made.save(steps)).toMatchObject({ status: 400, body: { field } });
  });

  test('a step cannot be a routine', async () => {
    const { body } = await made.save([{ serviceId: made.routines.id, tool: 'evening' }]);
    expect(body.detail).toContain('A step cannot be a routine');
  });

  test('an edit of only the steps holds at the next call', async () => {
    await made.save([order('rice')]);
    expect(await made.run()).toContain('Ordered 1 rice');
  });

  test("an owner's code is shown nowhere, and survives an edit that moves its step", async () => {
    const shop = await startShop();
    shop.tools = [{ name: 'unlock', inputSchema: { type: 'object', properties: { door: {}, code: {} } } }];
    const { id: serviceId } = await gateway.addService({ url: shop.url });
    const unlock = (door, code) => ({ serviceId, tool: 'unlock', arguments: { door, code } });
    const { node, routines, run, ofNode } = await nodeWithRoutine(gateway, [
      unlock('front', '47x11'),
      unlock('back', '08x15'),
    ]);
    const binding = await gateway.bind(node, { id: serviceId }, { rules: { unlock: { access: 'confirm' } } });
    const path = `/mcp-services/${routines.id}`;
    const [read] = (await gateway.api('GET', path)).routines;
    await gateway.api('PATCH', path, { routines: [{ ...read, steps: read.steps.toReversed() }] });
    const question = await run();
    await gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${binding.id}`, { rules: {} });
    await run();
    expect(shop.runs.map((each) => each.arguments)).toEqual([
      { door: 'back', code: '08x15' },
      { door: 'front', code: '47x11' },
    ]);
    await until(async () => (await ofNode('calls')).length === 4);
    const shown = JSON.stringify([read, question, await ofNode('calls'), await gateway.api('GET', '/audit')]);
    expect(shown.match(/.{0,80}(47x11|08x15)/g)).toBeNull();
  });

  test('an import takes a routine before the service that it names', async () => {
    const { url } = await startShop();
    const routines = [{ name: 'a', steps: [{ serviceId: 'imported', ...LIST }] }];
    const { items } = await gateway.api('POST', '/mcp-services/import', {
      text: JSON.stringify({ mcpServers: { first: { routines }, imported: { url } } }),
    });
    expect(items.map(({ outcome }) => outcome)).toEqual(['create', 'create']);
  });

  test("a config file names a step's service by its name", async () => {
    const shop = await startShop();
    const file = join(scratchFolder(), 'mcp_config.json');
    const steps = [{ serviceId: 'shop', ...order('your tea...') }];
    writeFileSync(
      file,
      JSON.stringify({
        mcpServers: { shop: { url: shop.url }, own: { routines: [{ name: 'evening', steps }] } },
      }),
    );
    const other = await Gateway.start({}, ['--config', file]);
    const { items } = await other.api('GET', '/mcp-services');
    const node = await other.addNode({}, items);
    await eventually(async () =>
      expect((await other.call(node, 'evening')).content[0].text).toContain('Ordered 1 your tea...'),
    );
  });
});
