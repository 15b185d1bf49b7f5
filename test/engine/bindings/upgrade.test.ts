import { upgradeChoices } from '../../../src/engine/bindings/upgrade.js';
import { NO_CHOICES } from '../../../src/engine/state/records.js';
import { unique } from '../../support/basics.js';
import { Gateway, namesOf } from '../../support/gateway.js';
import { homeAssistantTools, startHomeAssistant } from '../../support/home-assistant.js';
import { addPerson } from '../../support/people.js';
import { newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { tool } from '../../support/scripted-service.js';
import { startShop } from '../../support/shop.js';

const [TURN_ON, TURN_OFF, LIGHT, FAN] = [
  'intent__HassTurnOn',
  'intent__HassTurnOff',
  'light__HassLightSet',
  'fan__HassFanSetSpeed',
];
const [GARAGE, POSITION, CLIMATE] = [
  'intent_script__HassOpenGarage',
  'intent__HassSetPosition',
  'climate__HassClimateSetTemperature',
];
const CONTEXT = 'homeassistant__GetLiveContext';
const area = { default: 'Nursery' };
const bounded = (...allowed) => ({ arguments: { domain: { allowed, default: allowed }, area } });

/** What "Lights and fans only" and "This room by default" stored in 0.2. */
const PRESET = {
  tools: [
    CONTEXT,
    'homeassistant__render_template',
    'system_log__get_entries',
    TURN_ON,
    TURN_OFF,
    POSITION,
    LIGHT,
    FAN,
    GARAGE,
  ],
  rules: {
    ...Object.fromEntries(
      [TURN_ON, TURN_OFF, POSITION, GARAGE].map((name) => [name, bounded('light', 'fan')]),
    ),
    [LIGHT]: bounded('light'),
    [FAN]: bounded('fan'),
    [CLIMATE]: { arguments: { area } },
  },
};

const upgraded = (choices, catalog: any = { tools: homeAssistantTools() }) =>
  upgradeChoices({ ...NO_CHOICES, ...choices }, catalog);

test("the presets' rules become devices, and what they selected by mistake goes", () => {
  expect(upgraded(PRESET)).toEqual({
    ...NO_CHOICES,
    devices: { allowed: ['light', 'fan'], otherwise: 'refuse', room: 'Nursery' },
  });
});

test('what the owner added to the presets stays, and loosens no other tool', () => {
  const hours = { from: '07:00', to: '21:00' };
  const { rules, devices } = upgraded({
    tools: [...PRESET.tools, CLIMATE],
    rules: { ...PRESET.rules, '*': { hours } },
  });
  const { domain } = bounded('light', 'fan').arguments;
  expect(devices.allowed).toEqual(['light', 'fan', 'climate']);
  expect(rules).toEqual({
    '*': { hours },
    [TURN_ON]: { arguments: { domain } },
    [TURN_OFF]: { arguments: { domain } },
  });
});

test('a tool that the owner has unticked stays off, as do the mistakes', () => {
  const tools = PRESET.tools.filter((name) => name !== FAN);
  expect(upgraded({ ...PRESET, tools }).tools).toEqual([CONTEXT, TURN_ON, TURN_OFF, POSITION, LIGHT]);
});

test("an admin's action that the owner has ticked does not bring those that come later", () => {
  const { tools } = upgraded({ ...PRESET, tools: [...PRESET.tools, 'homeassistant__call_action'] });
  expect(tools).toContain('homeassistant__call_action');
});

test('approval for unlocking alone stays that', () => {
  const { rules, devices } = upgraded({
    ...PRESET,
    rules: { ...PRESET.rules, [TURN_OFF]: { ...PRESET.rules[TURN_OFF], otherwise: 'approve' } },
  });
  expect([devices.otherwise, Object.keys(rules)]).toEqual(['approve', [TURN_ON, POSITION]]);
});

test.each([{ isHidden: true }, { allowed: ['Nursery'] }])('a default room with %j stays a rule', (more) => {
  const rule = { arguments: { ...bounded('light', 'fan').arguments, area: { ...area, ...more } } };
  expect(upgraded({ ...PRESET, rules: { ...PRESET.rules, [TURN_ON]: rule } }).rules).toEqual({
    [TURN_ON]: { arguments: { area: { ...area, ...more } } },
  });
});

test('a binding of an OpenAPI document keeps the operations that it has, and gets no later ones', () => {
  expect(upgraded({}, { tools: [tool('list'), tool('add')], notes: {} }).tools).toEqual(['list', 'add']);
  expect(upgraded({}, { tools: [tool('list')] }).tools).toBeNull();
});

test('a fixed argument starts to guard its parameter', () => {
  const { reviews } = upgraded(
    { fixedArguments: { room: 'Hall' } },
    { tools: [tool('light', { room: {} })] },
  );
  expect(reviews).toEqual([{ tool: 'light', bounded: ['room'] }]);
});

describeWith('postgresql')('at the first start', () => {
  let gateway;
  beforeAll(async () => {
    gateway = await Gateway.start({ DATABASE_URL: await newDatabase() });
  });

  /** Stores a node's binding as the migration leaves one of 0.2. */
  const storeOld = (node, service, choices) =>
    query(
      gateway.env.DATABASE_URL,
      `INSERT INTO bindings (id, "nodeId", "serviceId", "needsUpgrade", "isCustomised", tools, reviews, rules)
       SELECT gen_random_uuid(), '${node.id}', '${service.id}', true, coalesce("isCustomised", false), tools, reviews, coalesce(rules, '{}')
       FROM json_populate_record(NULL::bindings, '${JSON.stringify(choices)}')`,
    );
  const verdictOf = async ({ id }, name, args) =>
    (await gateway.api('POST', `/mcp-servers/${id}/check`, { name, arguments: args })).verdict;

  test('a binding of Home Assistant with no rule keeps everything, and what opens the home waits for approval', async () => {
    const home = await startHomeAssistant();
    const [service, node] = [await gateway.addService({ url: home.url }), await gateway.addNode()];
    await storeOld(node, service, {});
    await gateway.restart();
    expect(namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools)).toEqual(
      namesOf(home.tools),
    );
    expect([
      await verdictOf(node, TURN_OFF, { name: 'Front door' }),
      await verdictOf(node, POSITION, { name: 'Garage', position: 100 }),
      await verdictOf(node, GARAGE, {}),
      await verdictOf(node, 'homeassistant__call_action', { action: 'lock.unlock' }),
      await verdictOf(node, TURN_OFF, { area: 'Hall' }),
      await verdictOf(node, CLIMATE, { temperature: 20 }),
      await verdictOf(node, 'script__let_the_dog_out', {}),
    ]).toEqual([...Array(4).fill('approve'), ...Array(3).fill('allow')]);
  });

  test("a customised copy becomes differences, in which only an admin's may be looser than the profile", async () => {
    const service = await gateway.addService({ url: (await startShop()).url, isShared: true });
    const rules = { place_order: { access: 'confirm' }, list_orders: { access: 'confirm' } };
    const profile = await gateway.api('POST', '/profiles', { name: unique('profile'), isShared: true });
    const { id } = await gateway.api('POST', `/profiles/${profile.id}/bindings`, {
      serviceId: service.id,
      rules,
    });
    await query(gateway.env.DATABASE_URL, `UPDATE bindings SET "needsUpgrade" = true WHERE id = '${id}'`);
    const nodes = [];
    for (const owner of [gateway, await addPerson(gateway)]) {
      nodes.push(await owner.addNode({ profileId: profile.id }));
      await storeOld(nodes.at(-1), service, {
        isCustomised: true,
        rules: { list_orders: rules.list_orders },
      });
    }
    await gateway.restart();
    await gateway.api('PATCH', `/profiles/${profile.id}/bindings/${id}`, {
      rules: { place_order: rules.place_order },
    });
    const verdicts = (name) => Promise.all(nodes.map((node) => verdictOf(node, name, { item: 'tea' })));
    expect([await verdicts('place_order'), await verdicts('list_orders')]).toEqual([
      ['allow', 'confirm'],
      ['allow', 'allow'],
    ]);
  });

  test('a customised copy keeps a tool that was looked at only there', async () => {
    const shop = await startShop();
    const [service, rules] = [
      await gateway.addService({ url: shop.url }),
      { place_order: { access: 'confirm' } },
    ];
    const profile = await gateway.api('POST', '/profiles', { name: unique('profile') });
    const { id } = await gateway.api('POST', `/profiles/${profile.id}/bindings`, {
      serviceId: service.id,
      rules,
    });
    shop.tools.push(tool('track'));
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    await query(gateway.env.DATABASE_URL, `UPDATE bindings SET "needsUpgrade" = true WHERE id = '${id}'`);
    const node = await gateway.addNode({ profileId: profile.id });
    const reviews = namesOf(shop.tools).map((name) => ({ tool: name, bounded: [] }));
    await storeOld(node, service, { isCustomised: true, rules, reviews });
    await gateway.restart();
    expect(await verdictOf(node, 'track', {})).toBe('allow');
  });
});
