// Which of a catalog's tools are Home Assistant's, and what each can reach.
import { type DeviceKind, type Devices, DOMAINS } from './devices.js';
import { valueAt } from './json.js';
import { type CatalogTool, onlyReads } from './tool-hints.js';

type Named = Pick<CatalogTool, 'name'>;

/** The intents that we know. One that is not here could do anything, whatever its parameters say. */
const INTENTS: [RegExp, readonly DeviceKind[]][] = [
  [/^HassTurn(On|Off)$/, DOMAINS],
  [/^HassLightSet$/, ['light']],
  [/^HassFanSetSpeed$/, ['fan']],
  [/^Hass(SetPosition|StopMoving)$/, ['cover', 'valve']],
  [/^HassClimateSet(Temperature|FanMode)$/, ['climate']],
  [/^HassHumidifier(Setpoint|Mode)$/, ['humidifier']],
  [/^HassMedia(Pause|Unpause|Next|Previous|PlayerMute|PlayerUnmute|SearchAndPlay)$/, ['media_player']],
  [/^HassSetVolume(Relative)?$/, ['media_player']],
  [/^HassVacuum(Start|ReturnToBase|CleanArea)$/, ['vacuum']],
  [/^HassLawnMower(StartMowing|Dock)$/, ['lawn_mower']],
  [/^Hass(Shopping)?List(Add|Complete|Remove)Item$/, ['todo']],
  [/^HassCancelAllTimers$/, ['timer']],
  [/^HassBroadcast$/, ['assist_satellite']],
];

const LIVE_CONTEXT = /(^|[_-])GetLiveContext$/;

/** The admin's API, which can be served alone, is known by these. */
const ADMIN_TOOLS = /(^|[_-])homeassistant__(call_action|search_actions|render_template)$/;

/** The voice API's tools that only read. */
const READING = /(^|[_-])(GetLiveContext|GetDateTime|calendar__?get_events|todo__?get_items)$/;

/** The admin's API has the same prefix as the scripts for these. */
const ABOUT_SCRIPTS = /script__(list_scripts|get_config)$/;

/**
 * The intent that a tool stands for, if we know it. Since 2026.9 a name starts with its integration, as in
 * `intent__HassTurnOff`, and a hub may put more before that. A script's author can choose any name.
 */
export function intentOf({ name }: Named): { name: string; kinds: readonly DeviceKind[] } | undefined {
  const intent = name.includes('script__') ? '' : (/(?:^|[_-])(Hass[A-Za-z]+)$/.exec(name)?.[1] ?? '');
  const [, kinds] = INTENTS.find(([pattern]) => pattern.test(intent)) ?? [];
  return kinds && { name: intent, kinds };
}

export const isLiveContext = ({ name }: Named): boolean =>
  LIVE_CONTEXT.test(name) && !name.includes('script__');

export const isHomeAssistant = (tools: Named[]): boolean =>
  tools.some((tool) => intentOf(tool) ?? (isLiveContext(tool) || ADMIN_TOOLS.test(tool.name)));

/** The kinds that a tool of Home Assistant can control. One that only reads for the voice API has none. */
function kindsOfTool(tool: CatalogTool): readonly DeviceKind[] {
  const { name } = tool;
  const { kinds } = intentOf(tool) ?? {};
  // Only a list of domains can keep a call to some of its tool's kinds.
  const takesDomains = valueAt(tool.inputSchema, ['properties', 'domain', 'type']) === 'array';
  if (kinds) return kinds.length === 1 || takesDomains ? kinds : ['other'];
  if (/intent_script__|Hass[A-Z]/.test(name)) return ['intent_script'];
  if (name.includes('script__') && !ABOUT_SCRIPTS.test(name)) return ['script'];
  if (READING.test(name)) return [];
  if (onlyReads(tool)) return ['diagnostics'];
  // Before 2026.9, a script's tool had no prefix.
  return name.includes('__') ? ['other'] : ['script'];
}

interface Catalog {
  tools: CatalogTool[];
  otherTools?: string[];
}

/**
 * The tools that a service had before Home Assistant's appeared in it, as they may behind a hub. Once they are noted,
 * the service counts as Home Assistant even while it lists nothing that shows it.
 * @param isNewAddress whether the service may be another one than at the last reading
 */
export function otherToolsOf(before: Catalog, now: Catalog, isNewAddress: boolean): string[] | undefined {
  const known = before.otherTools ?? (isHomeAssistant(before.tools) ? [] : undefined);
  if (!isHomeAssistant(now.tools)) return isNewAddress ? undefined : known;
  return known ?? before.tools.map(({ name }) => name);
}

/** By name, the kinds that each of Home Assistant's tools can control. It is empty for any other service. */
export function kindsByTool({ tools, otherTools }: Catalog): Map<string, readonly DeviceKind[]> {
  const own =
    otherTools || isHomeAssistant(tools) ? tools.filter(({ name }) => !otherTools?.includes(name)) : [];
  return new Map(own.map((tool) => [tool.name, kindsOfTool(tool)]));
}

/** Whether every call of a tool with these kinds would be refused. Nobody is asked to let a speaker read the logs. */
export const isBarredBy = (devices: Devices | null, kinds: readonly DeviceKind[] = []): boolean =>
  devices !== null &&
  ((devices.otherwise ?? 'refuse') === 'refuse' || kinds.includes('diagnostics')) &&
  kinds.length > 0 &&
  !kinds.some((kind) => devices.allowed.includes(kind));
