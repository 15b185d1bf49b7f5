// Keeps a call to Home Assistant within the kinds of device that its binding allows.
import { intersection, union } from 'es-toolkit/array';
import { pickBy } from 'es-toolkit/object';
import { type DeviceKind, type Devices, DOMAINS, isDomain, isOpener } from '../../../contracts/devices.js';
import { intentOf } from '../../../contracts/home-assistant.js';
import { type JsonObject, textOf } from '../../../contracts/json.js';
import { boundsByName } from '../../toolset/tool-rules.js';
import { hasParameter } from '../../toolset/values.js';
import type { ResolvedTool, ServiceCall, ServiceTool } from '../call.js';

const PLACES = ['name', 'area', 'floor'];

/** The device classes that belong to what opens the home. */
const CLASSES: [DeviceKind, RegExp][] = [
  ['cover', /^(awning|blind|curtain|damper|door|garage|gate|shade|shutter|window)$/],
  ['valve', /^(water|gas)$/],
];

export type GuardedTool = ServiceTool & { kinds: readonly DeviceKind[]; binding: { devices: Devices } };

export const isGuarded = (tool: ResolvedTool): tool is GuardedTool =>
  tool.kind === 'service' && tool.binding.devices !== null && Boolean(tool.kinds?.length);

export const isIntent = (tool: ResolvedTool): tool is GuardedTool =>
  isGuarded(tool) && intentOf(tool.original) !== undefined && !tool.kinds.includes('other');

/** Home Assistant takes a blank for a value that was not given. */
export const valuesIn = (value: unknown): unknown[] =>
  [value].flat().filter((item) => textOf(item ?? '').trim() !== '');

export const isGiven = (value: unknown): boolean => valuesIn(value).length > 0;

/** Whether a call names a device. Home Assistant takes the name `all` to mean every device. */
export const namesDevice = ({ name }: JsonObject): boolean => isGiven(name) && name !== 'all';

/**
 * Fills in the room and the domains. A call without domains would reach any device that fits its name or area.
 * @param namedKinds the kinds of the devices that have the name which the call gives, as far as they are known
 */
export function withTargets(given: JsonObject, tool: GuardedTool, namedKinds: DeviceKind[]): JsonObject {
  const { schema, kinds, binding } = tool;
  const args = pickBy(given, (value, name) => hasParameter(schema, name) && isGiven(value)) as JsonObject;
  const { room } = binding.devices;
  if (room && hasParameter(schema, 'area') && !PLACES.some((name) => name in args)) args.area = room;
  if (kinds.length > 1 && !args.domain) args.domain = domainsFor(args, tool, namedKinds);
  return args;
}

function domainsFor(args: JsonObject, tool: GuardedTool, namedKinds: DeviceKind[]): readonly DeviceKind[] {
  const bounds = boundsByName(tool.rules).get('domain') ?? [];
  const allowed = intersection(tool.kinds, tool.binding.devices.allowed).filter((kind) =>
    bounds.every((bound) => bound.allowed?.includes(kind) ?? true),
  );
  const classes = valuesIn(args.device_class).map(textOf);
  const classKinds = CLASSES.flatMap(([kind, pattern]) =>
    classes.some((each) => pattern.test(each)) ? kind : [],
  );
  const meant = intersection(tool.kinds, [...namedKinds, ...classKinds]);
  // "Turn off the hall" does not mean its door, also where locks are allowed.
  const usual = namesDevice(args) ? allowed : allowed.filter((kind) => !isOpener(kind));
  return [intersection(meant, allowed), meant, usual, allowed].find(({ length }) => length > 0) ?? tool.kinds;
}

/**
 * The kinds of device that a call would reach: those that it names. If its tool controls none of those, the tool's own
 * kinds count too.
 */
export function kindsReached({ tool, args }: ServiceCall): DeviceKind[] {
  const { kinds = [] } = tool;
  const domains = isIntent(tool) ? [args.domain ?? []].flat() : [];
  const named = domains.map((domain) => (isDomain(domain) ? domain : 'other'));
  const isNarrowed = kinds === DOMAINS || named.some((kind) => kinds.includes(kind));
  return union(named, isNarrowed && named.length ? [] : kinds);
}

/**
 * Whether a call would act on more than was meant: it names no device, and has an argument that the tool would ignore,
 * such as `entity_id`, or names nothing at all.
 */
export function lacksTarget({ call, tool, args }: ServiceCall): boolean {
  if (!isIntent(tool) || namesDevice(args) || !hasParameter(tool.schema, 'area')) return false;
  const given = Object.keys(call.arguments).filter((name) => isGiven(call.arguments[name]));
  if (given.some((name) => !hasParameter(tool.schema, name))) return true;
  const isAimed =
    PLACES.some((name) => name in args) || given.includes('domain') || given.includes('device_class');
  // A tool for only one kind of device, such as the one that pauses music, needs no target.
  return !isAimed && tool.kinds.length > 1;
}
