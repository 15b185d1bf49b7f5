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
const deviceClass = { device_class: listOf(['door', 'garage', 'outlet', 'switch', 'tv', 'water']) };

/** The parameters are those of Home Assistant's intents. Like them, none is required and no tool has annotations. */
const TOOLS = {
  intent: { HassTurnOn: targets(undefined, deviceClass), HassTurnOff: targets(undefined, deviceClass) },
  light: { HassLightSet: targets(['light'], { color: text, brightness: percent }) },
  fan: { HassFanSetSpeed: targets(['fan'], { percentage: percent }) },
  cover: { HassSetPosition: targets(['cover', 'valve'], { ...deviceClass, position: percent }) },
  climate: {
    HassClimateSetTemperature: { temperature: { type: 'number' }, name: text, area: text, floor: text },
  },
  script: { let_the_dog_out: {} },
  homeassistant: { GetLiveContext: {} },
};

const ENTITIES = [
  { name: 'Night light', domain: 'light', area: 'Nursery', floor: 'Upstairs' },
  { name: 'Ceiling fan', domain: 'fan', area: 'Nursery', floor: 'Upstairs' },
  { name: 'Balcony door', domain: 'lock', area: 'Nursery', floor: 'Upstairs' },
  { name: 'Hall light', domain: 'light', area: 'Hall', floor: 'Ground' },
  { name: 'Front door', domain: 'lock', area: 'Hall', floor: 'Ground' },
  { name: 'Garage', domain: 'cover', area: 'Hall', floor: 'Ground', device_class: 'garage' },
];

/** @param hasPrefixes as since 2026.9 */
export const homeAssistantTools = (hasPrefixes = true) =>
  Object.entries(TOOLS).flatMap(([prefix, tools]) =>
    Object.entries(tools).map(([name, properties]) =>
      tool(hasPrefixes ? `${prefix}__${name}` : name, properties),
    ),
  );

/**
 * A stand-in that matches entities as Home Assistant does: a blank slot counts as not given, and `HassTurnOff` unlocks.
 * It is more gullible in one way: it takes a slot's name in any case, and the last one wins.
 */
export async function startHomeAssistant(hasPrefixes?) {
  const home: any = await ScriptedService.start(homeAssistantTools(hasPrefixes));
  home.reached = [];
  home.onCall = ({ name, arguments: args }) => {
    if (name.endsWith('GetLiveContext')) return say(JSON.stringify(ENTITIES));
    const slots = new Map(Object.entries(args).map(([key, value]) => [key.toLowerCase(), value]));
    const own = home.tools.find((each) => each.name === name).inputSchema.properties.domain?.items.enum;
    const matches = (entity) =>
      ['name', 'area', 'floor', 'domain', 'device_class'].every((slot) => {
        const wanted = [slots.get(slot)].flat().filter((value) => value && value !== 'all');
        return (
          !wanted.length ||
          wanted.some((value) => JSON.stringify(value).toLowerCase() === `"${entity[slot]}"`.toLowerCase())
        );
      });
    const found = ENTITIES.filter((entity) => matches(entity) && (own?.includes(entity.domain) ?? true));
    home.reached.push(...found);
    return { ...say(found.map((entity) => entity.name).join(', ') || 'No match'), isError: !found.length };
  };
  return home;
}
