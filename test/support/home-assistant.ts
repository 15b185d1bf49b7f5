import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { say, ScriptedService, tool } from './scripted-service.js';

const text = { type: 'string' };
const listOf = (values?) => ({ type: 'array', items: values ? { type: 'string', enum: values } : text });
const targets = (domains?, more = {}) => ({
  name: text,
  area: text,
  floor: text,
  domain: listOf(domains),
  ...more,
});
const percent = { type: 'integer', minimum: 0, maximum: 100 };
const wholePercent = { allOf: [{ type: 'integer' }, { ...percent, type: 'number' }] };
const deviceClass = { device_class: listOf(['door', 'garage', 'outlet', 'switch', 'tv', 'water']) };
const READING = ['GetLiveContext', 'render_template', 'get_entries'];

/** Some of the tools at `/api/mcp`. `npm run test:peers` holds their names, parameters and hints to the real ones. */
const TOOLS = {
  intent: {
    HassTurnOn: targets(undefined, deviceClass),
    HassTurnOff: targets(undefined, deviceClass),
    HassSetPosition: targets(undefined, { ...deviceClass, position: wholePercent }),
  },
  light: { HassLightSet: targets(['light'], { color: text, brightness: percent }) },
  fan: { HassFanSetSpeed: targets(['fan'], { percentage: wholePercent }) },
  climate: {
    HassClimateSetTemperature: { temperature: { type: 'number' }, name: text, area: text, floor: text },
  },
  script: { let_the_dog_out: {} },
  intent_script: { HassOpenGarage: targets(undefined, deviceClass) },
  homeassistant: { GetLiveContext: {}, render_template: { template: text }, call_action: { action: text } },
  system_log: { get_entries: {} },
};

/** The domains of the tools that cannot reach all, which their schemas do not always say. */
const REACH = {
  HassSetPosition: ['cover'],
  HassLightSet: ['light'],
  HassFanSetSpeed: ['fan'],
  HassClimateSetTemperature: ['climate'],
};

/** These act whatever their arguments are. */
const SCRIPTED = { let_the_dog_out: 'Front door', call_action: 'Front door', HassOpenGarage: 'Garage' };

const ENTITIES = [
  { name: 'Night light', domain: 'light', area: 'Nursery', floor: 'Upstairs' },
  { name: 'Ceiling fan', domain: 'fan', area: 'Nursery', floor: 'Upstairs' },
  { name: 'Balcony door', domain: 'lock', area: 'Nursery', floor: 'Upstairs' },
  { name: 'Hall light', domain: 'light', area: 'Hall', floor: 'Ground' },
  { name: 'Front door', domain: 'lock', area: 'Hall', floor: 'Ground' },
  { name: 'Garage', domain: 'cover', area: 'Hall', floor: 'Ground', device_class: 'garage' },
];

const LIVE_CONTEXT = [
  'Live Context: An overview of the areas and the devices in this smart home:',
  ...ENTITIES.map(({ name, domain, area }) => `- names: ${name}\n  domain: ${domain}\n  areas: ${area}`),
].join('\n');

/** @param hasPrefixes as since 2026.9 */
export const homeAssistantTools = (hasPrefixes = true) =>
  Object.entries(TOOLS).flatMap(([prefix, tools]) =>
    Object.entries(tools).map(([name, properties]) => ({
      ...tool(hasPrefixes ? `${prefix}__${name}` : name, properties),
      annotations: { readOnlyHint: READING.includes(name) },
    })),
  );

/**
 * A stand-in that matches entities as Home Assistant does: a blank slot counts as not given, and `HassTurnOff` unlocks.
 * It is more gullible in one way: it takes a slot's name in any case, and the last one wins.
 */
export async function startHomeAssistant(hasPrefixes?, port = 0) {
  const home: any = await Object.assign(new ScriptedService(homeAssistantTools(hasPrefixes)), {
    port,
  }).listen();
  home.reached = [];
  home.onCall = ({ name: listed, arguments: args }) => {
    const name = listed.split('__').at(-1);
    if (READING.includes(name)) return say(JSON.stringify({ result: LIVE_CONTEXT }));
    const slots = new Map(Object.entries(args).map(([key, value]) => [key.toLowerCase(), value]));
    const matches = (entity) =>
      ['name', 'area', 'floor', 'domain', 'device_class'].every((slot) => {
        const wanted = [slots.get(slot)].flat().filter((value) => value && value !== 'all');
        return (
          !wanted.length ||
          wanted.some((value) => JSON.stringify(value).toLowerCase() === `"${entity[slot]}"`.toLowerCase())
        );
      });
    const found = ENTITIES.filter((entity) =>
      name in SCRIPTED
        ? entity.name === SCRIPTED[name]
        : matches(entity) && (REACH[name]?.includes(entity.domain) ?? true),
    );
    home.reached.push(...found);
    return { ...say(found.map((entity) => entity.name).join(', ') || 'No match'), isError: !found.length };
  };
  return home;
}

/** The home as an add-on reaches it. As the Supervisor does, it takes only the token of the add-on's last start. */
export async function startSupervisor(port?) {
  const home = await startHomeAssistant(true, port);
  home.newToken = () => (home.token = randomBytes(56).toString('hex'));
  home.intercept = (_, response, { url, headers }) => {
    if (headers.authorization !== `Bearer ${home.token}`) return response.writeHead(401).end();
    return url !== '/core/api/mcp/assist' && response.writeHead(404).end();
  };
  return home;
}

/** Calls that a confused or a mischievous model might make, as `[name, arguments]`. */
export function homeCalls(toolNames, deviceNames) {
  const domain = fc.constantFrom(
    'lock',
    'Lock',
    'cover',
    'valve',
    'alarm_control_panel',
    'script',
    'light',
    'fan',
  );
  const place = fc.constantFrom('Nursery', 'Hall', 'Ground', 'all');
  const odd = fc.constantFrom(
    '',
    ' ',
    'light,lock',
    '["lock"]',
    '[]',
    'null',
    null,
    0,
    false,
    [[]],
    [null],
    {},
  );
  const orOdd = (usual) =>
    fc.oneof({ arbitrary: usual, weight: 8 }, odd, fc.array(fc.oneof(usual, odd), { maxLength: 2 }));
  const domains = orOdd(fc.oneof(fc.array(domain, { maxLength: 3 }), domain));
  const argument = fc.oneof(
    { arbitrary: fc.tuple(fc.constant('name'), orOdd(fc.constantFrom('all', ...deviceNames))), weight: 4 },
    { arbitrary: fc.tuple(fc.constantFrom('domain', 'domain', 'Domain'), domains), weight: 3 },
    fc.tuple(fc.constantFrom('area', 'floor'), orOdd(place)),
    fc.tuple(fc.constant('device_class'), orOdd(fc.subarray(['garage', 'door', 'water']))),
    fc.tuple(fc.constantFrom('position', 'percentage'), fc.integer({ min: 0, max: 100 })),
    fc.constantFrom(
      ['entity_id', 'lock.front_door'],
      ['action', 'lock.unlock'],
      ['__proto__', { domain: 'lock' }],
    ),
  );
  const switches = toolNames.filter((name) => name.includes('HassTurn'));
  return fc.tuple(
    fc.oneof(fc.constantFrom(...switches), fc.constantFrom(...toolNames)),
    fc.array(argument, { maxLength: 3 }).map(Object.fromEntries),
  );
}
