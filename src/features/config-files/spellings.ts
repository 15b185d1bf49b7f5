import type { JsonObject } from '../../contracts/json.js';

/** The keys under which other programs keep each field. We write the first. */
export const SPELLINGS: Record<string, [string, ...string[]]> = {
  transport: ['type', 'transport', 'transportType'],
  url: ['url', 'baseUrl', 'serverUrl', 'httpUrl'],
  headers: ['headers', 'http_headers'],
  description: ['description', 'des'],
  env: ['env', 'environment'],
  timeoutMs: ['timeoutMs', 'timeout'],
  apiKey: ['api_key', 'apiKey'],
  toolsOff: ['toolsOff', 'disabledTools', 'disabled_tools', 'excludeTools'],
  toolsOnly: ['toolsOnly', 'enabled_tools', 'includeTools'],
};

/** The value by which each key switches an entry off. */
export const SWITCHES = { disabled: 'true', enabled: 'false', isActive: 'false' };

export const keyOf = (entry: JsonObject, field: string): string | undefined =>
  (SPELLINGS[field] ?? [field]).find((key) => key in entry);
