// Starting points for a binding's choices, which the dashboard offers.
import { isRecord, type JsonObject } from './json.js';
import { type Bound, ruleAt, type Rules } from './rules.js';

export interface CatalogTool {
  name: string;
  inputSchema: JsonObject;
  annotations?: unknown;
}

const LIGHTS_AND_FANS = ['light', 'fan'];

/** Since 2026.9 a name starts with its integration, as in `intent__HassTurnOff`. */
const HOME_ASSISTANT = { intent: /^(\w+__)?Hass[A-Z]/, reading: /^(\w+__)?(GetLiveContext|GetDateTime)$/ };

const hintOf = ({ annotations }: CatalogTool, hint: string): unknown =>
  isRecord(annotations) && annotations[hint];

/** Home Assistant does not say which of its tools only read. */
export const onlyReads = (tool: CatalogTool): boolean =>
  hintOf(tool, 'readOnlyHint') === true || HOME_ASSISTANT.reading.test(tool.name);

export const saysDestructive = (tool: CatalogTool): boolean =>
  hintOf(tool, 'destructiveHint') === true && !onlyReads(tool);

const isIntent = ({ name }: CatalogTool): boolean => HOME_ASSISTANT.intent.test(name);

export const isHomeAssistant = (tools: CatalogTool[]): boolean => tools.some(isIntent);

function parameterOf({ inputSchema: { properties } }: CatalogTool, name: string): JsonObject | undefined {
  return isRecord(properties) && isRecord(properties[name]) ? properties[name] : undefined;
}

function withBound(rules: Rules, tool: string, parameter: string, bound: Bound): Rules {
  const rule = ruleAt(rules, tool);
  const bounds = { ...rule?.arguments, [parameter]: { ...rule?.arguments?.[parameter], ...bound } };
  return { ...rules, [tool]: { ...rule, arguments: bounds } };
}

/**
 * Bounds `domain` on each tool that can take a light or a fan there. A tool that can take neither, or has no such
 * parameter, could reach anything, so it is selected only if it just reads.
 */
export function lightsAndFansOnly(tools: CatalogTool[], before: Rules): { tools: string[]; rules: Rules } {
  let rules = before;
  const selected = tools.filter(onlyReads).map(({ name }) => name);
  for (const tool of tools.filter(isIntent)) {
    const { type, items } = parameterOf(tool, 'domain') ?? {};
    const taken = isRecord(items) && Array.isArray(items.enum) ? items.enum : LIGHTS_AND_FANS;
    const allowed = LIGHTS_AND_FANS.filter((domain) => taken.includes(domain));
    if (type !== 'array' || allowed.length === 0) continue;
    selected.push(tool.name);
    rules = withBound(rules, tool.name, 'domain', { allowed, default: allowed });
  }
  return { tools: selected, rules };
}

/** The tools that read are left alone, so that the speaker can still be asked about the whole home. */
export const roomByDefault = (tools: CatalogTool[], before: Rules, room: string): Rules =>
  tools
    .filter((tool) => isIntent(tool) && parameterOf(tool, 'area'))
    .reduce((rules, { name }) => withBound(rules, name, 'area', { default: room }), before);
