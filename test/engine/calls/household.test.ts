import fc from 'fast-check';
import { lightsAndFansOnly, roomByDefault } from '../../../src/contracts/rule-presets.js';
import { until } from '../../support/basics.js';
import { borrowGateway } from '../../support/borrowed-gateway.js';
import { namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { homeAssistantTools, startHomeAssistant } from '../../support/home-assistant.js';

let gateway;

beforeAll(async () => {
  gateway = await borrowGateway();
});

const word = fc.constantFrom(
  'lock',
  'Lock',
  'light',
  'fan',
  'all',
  'Front door',
  'Balcony door',
  'Nursery',
  'Hall',
  'Ground',
  'garage',
  '',
  ' ',
  'light,lock',
  '["lock"]',
  '[]',
  'null',
);
const value = fc.oneof(
  { arbitrary: word, weight: 4 },
  { arbitrary: fc.array(word, { maxLength: 3 }), weight: 3 },
  fc.constantFrom(null, 0, false, [[]], [null], {}),
  fc.jsonValue({ maxDepth: 2 }),
);
const slot = fc.constantFrom(
  'name',
  'area',
  'floor',
  'domain',
  'domain',
  'Domain',
  'DOMAIN',
  'device_class',
  '__proto__',
);
const attempts = (names) =>
  fc.tuple(
    fc.constantFrom(...names),
    fc.array(fc.tuple(slot, value), { maxLength: 4 }).map(Object.fromEntries),
  );

async function childsNode(dialect, choicesFor, hasPrefixes?) {
  const home = await startHomeAssistant(hasPrefixes);
  const service = await gateway.addService({ url: home.url });
  const node = await gateway.addNode({ dialect });
  const binding = await gateway.bind(node, service, choicesFor(home.tools));
  const reachesLock = async ([name, args]) => {
    home.reached = [];
    await gateway.call(node, name, args);
    return home.reached.some(({ domain }) => domain === 'lock');
  };
  return { home, service, node, binding, reachesLock, calls: attempts(home.tools.map(({ name }) => name)) };
}

const preset = (tools) => {
  const choices = lightsAndFansOnly(tools, {});
  return { ...choices, rules: roomByDefault(tools, choices.rules, 'Nursery') };
};

test('without rules, the same search soon opens a door', async () => {
  const { reachesLock, calls } = await childsNode('cloud', () => ({}));
  const { failed } = await fc.check(
    fc.asyncProperty(calls, async (call) => !(await reachesLock(call))),
    { endOnFailure: true },
  );
  expect(failed).toBe(true);
});

test.each(['cloud', 'standard'])(
  "no arguments take the child's %s node to a lock, and the lights work",
  async (dialect) => {
    const { node, reachesLock, calls } = await childsNode(dialect, preset);
    await fc.assert(
      fc.asyncProperty(calls, async (call) => !(await reachesLock(call))),
      { numRuns: 500 },
    );
    const hear = async (name, args) => textOf(await gateway.call(node, name, args));
    expect(await hear('intent__HassTurnOff', {})).toBe('Night light, Ceiling fan');
    expect(await hear('intent__HassTurnOn', { area: 'Hall' })).toBe('Hall light');
    expect(await hear('light__HassLightSet', { brightness: 10 })).toBe('Night light');
    expect(await hear('homeassistant__GetLiveContext', {})).toContain('Front door');
  },
);

test('when Home Assistant renames its tools, they are held back until someone has looked', async () => {
  const rules = { HassTurnOff: { arguments: { domain: { allowed: ['light'], default: ['light'] } } } };
  const { home, service, node, binding } = await childsNode('cloud', () => ({ rules }), false);
  const agent = (await startEndpoint()).agent('child');
  await gateway.api('PATCH', `/mcp-servers/${node.id}`, { address: agent.address });
  await gateway.api('POST', `/mcp-servers/${node.id}/enable`);
  expect(namesOf(await agent.listed())).toContain('HassTurnOff');

  home.tools = homeAssistantTools();
  await gateway.api('POST', `/mcp-services/${service.id}/sync`);
  await until(() => agent.tools?.length === 0);
  expect(textOf(await gateway.call(node, 'intent__HassTurnOff', { name: 'Front door' }))).toContain(
    'no tool named',
  );
  const findings = async () =>
    (await gateway.api('GET', `/mcp-servers/${node.id}/diagnosis`)).findings.filter(
      ({ bindingId }) => bindingId,
    );
  expect(await findings()).toMatchObject([
    {
      code: 'tools_held_back',
      bindingId: binding.id,
      evidence: expect.stringContaining('intent__HassTurnOff'),
    },
    { code: 'rule_without_tool', evidence: expect.stringMatching(/: HassTurnOff$/) },
  ]);

  const edit = (body) => gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${binding.id}`, body);
  expect((await edit({ rules, isActive: true })).reviewedTools).toEqual(['HassTurnOff']);
  expect((await edit({ rules: { intent__HassTurnOff: rules.HassTurnOff } })).reviewedTools).toEqual([
    'intent__HassTurnOff',
  ]);
  await edit({ reviewedTools: home.tools.map(({ name }) => name) });
  await until(() => namesOf(agent.tools)?.length === home.tools.length);
  expect([await findings(), home.reached]).toEqual([[], []]);
  expect((await edit({ rules: {} })).reviewedTools).toBeNull();
});
