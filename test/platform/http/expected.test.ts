import { Gateway } from '../../support/gateway.js';
import { ScriptedService } from '../../support/scripted-service.js';

let gateway, paths;

beforeAll(async () => {
  gateway = await Gateway.start();
  const service = await gateway.addService({
    url: (await ScriptedService.start()).url,
    headers: { 'X-Key': 'secret' },
  });
  const node = await gateway.addNode();
  paths = {
    node: `/mcp-servers/${node.id}`,
    service: `/mcp-services/${service.id}`,
    binding: `/mcp-servers/${node.id}/bindings/${(await gateway.bind(node, service)).id}`,
    conversation: `/conversations/${(await gateway.api('POST', '/conversations', {})).id}`,
    settings: '/settings',
    provider: '/chat-provider',
    webhook: '/alerts',
  };
});

test.each([
  ['node', 'PATCH', 'description', ['a', 'b', 'c'], {}],
  ['service', 'PATCH', 'description', ['a', 'b', 'c'], {}],
  ['binding', 'PATCH', 'tools', [null, ['echo'], []], {}],
  ['conversation', 'PATCH', 'systemPrompt', ['a', 'b', 'c'], {}],
  ['settings', 'PATCH', 'retentionDays', [1, 2, 3], {}],
  ['provider', 'PUT', 'model', ['a', 'b', 'c'], { baseUrl: 'http://127.0.0.1:9/v1' }],
  ['webhook', 'PUT', 'afterSeconds', [1000, 2000, 3000], { url: 'http://127.0.0.1:9/hook' }],
])(
  'an edit of a %s is refused if a field is no longer as it was read',
  async (thing, method, field, [read, theirs, mine], rest) => {
    const edit = (value, more = {}) =>
      gateway.request(method, `/api${paths[thing]}`, { ...rest, [field]: value, ...more });
    await edit(read);
    await edit(theirs);
    expect((await edit(mine, { expected: { [field]: read } })).body).toMatchObject({
      status: 409,
      code: 'edit_conflict',
      params: { field },
    });
    const { body } = await edit(mine, { expected: { [field]: theirs } });
    expect([(body.webhook ?? body)[field], body.warnings]).toEqual([mine, undefined]);
  },
);

test('it cannot be used to test a guess at a secret', async () => {
  const guess = (value) =>
    gateway.request('PATCH', `/api${paths.service}`, { expected: { headers: { 'X-Key': value } } });
  expect((await guess('secret')).text).toBe((await guess('wrong')).text);
});
