import { type JsonObject, textOf } from '../../contracts/json.js';

/** The keys under which other programs keep each field. We write the first. */
export const SPELLINGS: Record<string, [string, ...string[]]> = {
  transport: ['type', 'transport', 'transportType'],
  url: ['url', 'baseUrl', 'serverUrl', 'httpUrl'],
  headers: ['headers', 'http_headers'],
  description: ['description', 'des'],
  env: ['env', 'environment'],
  timeoutMs: ['timeoutMs', 'timeout'],
  apiKey: ['api_key', 'apiKey'],
  toolsOnly: ['toolsOnly', 'enabled_tools', 'includeTools', 'allowedTools', 'allowed_tools'],
};

/** All of these lists count, unless the entry has our own `toolsOff`. */
export const OFF_LISTS = ['disabledTools', 'disabled_tools', 'excludeTools'];

/** The value by which each key switches an entry off. */
export const SWITCHES = { disabled: 'true', enabled: 'false', isActive: 'false' };

export const isSwitchedOff = (thing: JsonObject): boolean =>
  Object.entries(SWITCHES).some(([key, off]) => textOf(thing[key]).toLowerCase() === off);

/** Gives the key under which this entry has a field, if it has the field. */
export const spellingIn = (entry: JsonObject, field: string): string | undefined =>
  (SPELLINGS[field] ?? [field]).find((key) => key in entry);
