import { eventually, until } from '../../support/basics.js';
import { Gateway, startEndpoint, textOf } from '../../support/gateway.js';
import { parcelList } from '../../support/parcels.js';
import { startProviderFor } from '../../support/provider.js';
import { say, ScriptedService } from '../../support/scripted-service.js';
import { ticketIn } from '../../support/shop.js';

let gateway, cloud;

beforeAll(async () => {
  [gateway, cloud] = await Promise.all([Gateway.start(), startEndpoint()]);
});

async function speaker(result = say(parcelList())) {
  const scripted = await ScriptedService.start(['parcels']);
  scripted.onCall = () => result;
  const { agent, node } = await gateway.connect(cloud, [await gateway.addService({ url: scripted.url })]);
  const path = `/mcp-servers/${node.id}`;
  const [{ id }] = (await gateway.api('GET', `${path}/bindings`)).items;
  const edit = (body) => gateway.request('PATCH', `/api${path}/bindings/${id}`, body);
  return {
    scripted,
    agent,
    node,
    edit,
    select: (select) => edit({ overrides: { parcels: { select } } }),
    findings: async () =>
      (await gateway.api('GET', `${path}/diagnosis`)).findings.filter(({ code }) => code === 'select_failed'),
  };
}

test('the 120th of 128 parcels is found in two calls, and a search does not lose the place', async () => {
  const { agent } = await speaker();
  const first = await agent.hear('parcels');
  const ticket = ticketIn(first);
  expect(await agent.hear('continue_call', { ticket, find: '张三' })).toMatch(
    /90071992547409930120.*Out for delivery/,
  );

  const [, held] = /items 1-(\d+) of 128/.exec(first);
  const matches = ticketIn(await agent.hear('continue_call', { ticket, find: '李四' }));
  expect(await agent.hear('continue_call', { ticket: matches, find: '李四' })).not.toContain('items 1-');
  expect(await agent.hear('continue_call', { ticket, find: '' })).toContain(`items ${Number(held) + 1}-`);
  expect(await agent.hear('continue_call', { ticket, find: 'SF000002' })).toContain('items 2 of 128');
  expect(agent.faults).toEqual([]);
});

test('a reply that fits stays byte for byte, and one that fits once it is smaller needs no ticket', async () => {
  const { agent, scripted, node } = await speaker(say(parcelList(3)));
  expect(await agent.hear('parcels')).toBe(parcelList(3));
  scripted.onCall = () => say(parcelList(40));
  expect(JSON.parse(await agent.hear('parcels'))).toEqual(JSON.parse(parcelList(40)));
  scripted.onCall = () => say(`<html><style>${'a{}'.repeat(5000)}</style><p>晴</p></html>`);
  expect(await agent.hear('parcels')).toBe('晴');
  await eventually(async () => {
    const { items } = await gateway.api('GET', `/calls?nodeId=${node.id}`);
    expect(items.map(({ adaptations }) => adaptations)).toEqual([['shrunk'], ['shrunk'], []]);
  });
});

describe('select', () => {
  const LAST = 'data.parcels[?"收件人"==\'张三\'].{id: id, status: status}';
  const PICKED = '[{"id":"90071992547409930120","status":"Out for delivery"}]';

  test('picks for voice and chat with every digit, and leaves programs the whole', async () => {
    const { agent, node, select } = await speaker();
    await select(LAST);
    expect(await agent.hear('parcels')).toBe(PICKED);
    expect(textOf(await gateway.call(node, 'parcels'))).toBe(parcelList());
    for (const query of ['as=endpoint', 'format=openai'])
      expect(
        textOf(await gateway.api('POST', `/mcp-servers/${node.id}/call?${query}`, { name: 'parcels' })),
      ).toBe(PICKED);

    const provider = await startProviderFor(gateway);
    provider.calls([['parcels', {}]]);
    const messages = [{ role: 'user', content: 'Where is it?' }];
    const { body } = await gateway.request('POST', `/openai/${node.id}/v1/chat/completions`, { messages });
    expect(body.choices[0].message.content).toBe(PICKED);
  });

  test('applies to a call that was approved', async () => {
    const { agent, node, edit } = await speaker();
    await edit({ overrides: { parcels: { select: LAST } }, rules: { parcels: { access: 'approve' } } });
    const ticket = ticketIn(await agent.hear('parcels'));
    const [{ id }] = (await gateway.api('GET', `/approvals?nodeId=${node.id}`)).items;
    await gateway.api('POST', `/approvals/${id}/approve`);
    expect(await agent.hear('continue_call', { ticket })).toBe(PICKED);
  });

  test.each([
    [
      'structured content',
      { ...say('It is 21 degrees and windy'), structuredContent: { now: 21 } },
      'now',
      '21',
    ],
    ['text that differs from it', { ...say('{"a":"x"}'), structuredContent: { b: 1 } }, 'a', 'x'],
    [
      'one JSON text for each item',
      { content: [...say('{"a":1}').content, ...say('{"a":0}').content] },
      '[*].a',
      '[1,0]',
    ],
    [
      'JSON beside prose',
      { content: [...say('Cached').content, ...say('{"a":false}').content] },
      'a',
      'Cached\nfalse',
    ],
    ['JSON after a lead', say('Found 1:\n[{"a": 1}]'), '[*].a', '[1]'],
    ['a resource', { content: [{ type: 'resource', resource: { uri: 'a:b', text: '{"a":2}' } }] }, 'a', '2'],
    ['no failure', { ...say('{"a":1,"b":2}'), isError: true }, 'a', 'The tool failed: {"a":1,"b":2}'],
  ])('picks from %s', async (_, result, expression, expected) => {
    const { agent, select } = await speaker(result);
    await select(expression);
    expect(await agent.hear('parcels')).toBe(expected);
  });

  test.each([
    ['data.gone[*].{a: a}', 'matches nothing'],
    ['{a: gone, b: {c: gone}}', 'matches nothing'],
    ['abs(data)', 'It fails: Invalid type'],
    [`gone${' | [@, @]'.repeat(60)}`, 'longer than the limit of 1 s'],
    ["pad_left('a', `500000000`)", 'output is past'],
    [`to_string(@)${' | [@, @]'.repeat(16)}`, 'output is past'],
  ])('%s gives the whole result and a finding, until it fits', async (expression, why) => {
    const { agent, select, findings } = await speaker(say(parcelList(2)));
    await select(expression);
    expect(await agent.hear('parcels')).toBe(parcelList(2));
    await eventually(async () =>
      expect(await findings()).toMatchObject([{ tool: 'parcels', evidence: expect.stringContaining(why) }]),
    );
    await select('total');
    expect(await agent.hear('parcels')).toBe('2');
    await until(async () => (await findings()).length === 0);
  });

  test.each(['data.[', '收件人'])('%s is refused when it is saved', async (expression) => {
    const { status, body } = await (await speaker()).select(expression);
    expect([status, body.code, body.field]).toEqual([400, 'select_invalid', 'overrides.parcels.select']);
  });
});
