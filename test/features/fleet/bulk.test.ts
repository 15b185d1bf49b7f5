import { Gateway } from '../../support/gateway.js';
import { ScriptedService } from '../../support/scripted-service.js';

const address = (token) => `ws://127.0.0.1:9/mcp/?token=${token}`;

describe('many nodes at once', () => {
  let gateway, notes, lights;
  const bindingsOf = async ({ id }) =>
    (await gateway.api('GET', `/mcp-servers/${id}/bindings`)).items.map(({ service, isActive, tools }) => [
      service.name,
      isActive,
      tools,
    ]);

  beforeAll(async () => {
    gateway = await Gateway.start();
    const { url } = await ScriptedService.start(['a', 'b']);
    notes = await gateway.addService({ name: 'notes', url });
    lights = await gateway.addService({ name: 'lights', url });
  });

  afterEach(() => gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', filter: {} }));

  test('bind, copy, unbind and delete', async () => {
    const [model, first, second] = [
      await gateway.addNode(),
      await gateway.addNode({ name: 'flat 1' }),
      await gateway.addNode({ name: 'flat 2' }),
    ];
    const bulk = (body) => gateway.api('POST', '/mcp-servers/bulk', { filter: { q: 'flat' }, ...body });
    await gateway.bind(model, notes, {
      tools: ['b'],
      isActive: false,
      fixedArguments: { room: 'hall' },
      overrides: { b: { name: 'bee' } },
    });
    await gateway.bind(first, notes);

    await bulk({ action: 'bind', serviceId: lights.id });
    await bulk({ action: 'copy-bindings', fromNodeId: model.id });
    expect(await bindingsOf(first)).toEqual([
      ['notes', false, ['b']],
      ['lights', true, null],
    ]);
    expect((await gateway.api('GET', `/mcp-servers/${first.id}/bindings`)).items[0]).toMatchObject({
      fixedArguments: { room: 'hall' },
      overrides: { b: { name: 'bee' } },
    });
    await bulk({ action: 'unbind', serviceId: lights.id });
    expect(await bindingsOf(second)).toEqual([['notes', false, ['b']]]);
    expect((await bulk({ action: 'delete' })).total).toBe(2);
    expect((await gateway.api('GET', '/mcp-servers')).items.map(({ id }) => id)).toEqual([model.id]);
  });

  test('an import gives a known name its new address, keeps its bindings, and reports wrong rows', async () => {
    const known = await gateway.addNode({ name: 'known', address: address('old') }, [notes]);
    await gateway.addNode({ name: 'holder', address: address('held') });
    const text = [
      `known,${address('new')}`,
      `fresh,${address('one')}`,
      address('two'),
      `fresh,${address('three')}`,
      `thief,${address('held')}`,
      address('held'),
      'lonely',
      'typo,api.example/mcp?token=three',
    ].join('\n');
    const run = async (query = '') =>
      (await gateway.api('POST', `/mcp-servers/import${query}`, { text })).items;
    const outcomes = (items) => items.map(({ outcome, error }) => error?.code ?? outcome);
    const errors = [
      'row_repeated',
      'address_taken',
      'unchanged',
      'row_without_address',
      'row_without_address',
    ];

    const preview = await run('?preview=true');
    expect(outcomes(preview)).toEqual(['update', 'create', 'create', ...errors]);
    expect(JSON.stringify(preview)).not.toMatch(/token=\w/);
    expect(outcomes(await run())).toEqual(outcomes(preview));
    expect(outcomes(await run())).toEqual(['unchanged', 'unchanged', 'unchanged', ...errors]);
    expect(await gateway.node(known.id)).toMatchObject({ name: 'known', isEnabled: true });
    expect(await bindingsOf(known)).toEqual([['notes', true, null]]);
  });
});
