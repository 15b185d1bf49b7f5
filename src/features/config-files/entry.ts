import { dirname, join, resolve } from 'node:path';
import { mapValues } from 'es-toolkit/object';
import { isRecord, type JsonObject, textOf } from '../../contracts/json.js';
import { descriptionSchema, nameSchema, type ServiceFields } from '../../engine/state/records.js';
import {
  type DefinitionInput,
  definitionSchema,
  driverFields,
  reviseDefinition,
} from '../../engine/upstream/definition.js';
import { DRIVERS } from '../../engine/upstream/drivers/index.js';
import { validate } from '../../platform/errors/problem.js';
import type { Environment } from '../../platform/settings/settings.js';
import { expand } from './variables.js';

/** The keys under which other programs keep each field. We write the first. */
export const SPELLINGS: Record<string, [string, ...string[]]> = {
  transport: ['type', 'transport', 'transportType'],
  url: ['url', 'baseUrl', 'serverUrl', 'httpUrl'],
  description: ['description', 'des'],
  env: ['env', 'environment'],
  timeoutMs: ['timeoutMs', 'timeout'],
  apiKey: ['api_key', 'apiKey'],
  toolsOff: ['toolsOff', 'disabledTools'],
};

const simplified = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** Our own names of the transports and those of other programs, by their simplified spelling. */
const TRANSPORTS: Record<string, string> = {
  ...Object.fromEntries(
    DRIVERS.flatMap(({ transports }) => transports).map((name) => [simplified(name), name]),
  ),
  streamablehttp: 'http',
  remote: 'auto',
  local: 'stdio',
};

const inputSchema = definitionSchema.partial();

const MODELSCOPE = /^https:\/\/([\w-]+\.)*modelscope\.(net|cn)\//;

export interface DeclaredService extends ServiceFields {
  isEnabled: boolean;
  /** The entry as it was written, with its ${VAR} references. */
  written?: JsonObject;
}

export interface ReadingContext {
  variables: Environment;
  /** The file, where there is one. Its folder is where its programs run. */
  path?: string;
}

export const keyOf = (entry: JsonObject, field: string): string | undefined =>
  (SPELLINGS[field] ?? [field]).find((key) => key in entry);

export const looksLikeEntry = (value: unknown): value is JsonObject =>
  isRecord(value) &&
  ['transport', ...DRIVERS.map(({ impliedBy }) => impliedBy)].some(
    (field) => keyOf(value, field) && !isRecord(value[keyOf(value, field) ?? '']),
  );

/** Reads one service, in any program's spelling. `defaults` is what the rest of the file says of it. @throws Problem */
export function readEntry(
  name: string,
  entry: unknown,
  defaults: JsonObject,
  { variables, path }: ReadingContext,
): DeclaredService {
  const raw = isRecord(entry) ? entry : { url: entry };
  const read = (field: string): unknown => expand(raw[keyOf(raw, field) ?? field], variables) ?? undefined;
  const asText = (value: unknown): unknown =>
    typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  const texts = (value: unknown): unknown =>
    isRecord(value) ? mapValues(value, (item) => asText(item ?? '')) : value;

  const [command, ...args] = [read('command'), read('args') ?? []].flat().map(asText);
  const kind = simplified(textOf(read('transport')));
  const timeout = Number(textOf(read('timeoutMs')));
  const apiKey =
    read('apiKey') || (MODELSCOPE.test(textOf(read('url'))) && expand(defaults.modelscopeKey, variables));
  const headers = texts(read('headers'));
  const hasOwnKey = Object.keys(headers ?? {}).some((header) => header.toLowerCase() === 'authorization');

  const input = validate<DefinitionInput>(inputSchema, {
    // A field needs a line of its own below only where other programs write it in another way.
    ...mapValues(driverFields, (_, field) => read(field)),
    transport: read('transport') ? (TRANSPORTS[kind] ?? kind) : undefined,
    headers,
    auth: read('auth') ?? (apiKey && !hasOwnKey ? { type: 'bearer', token: apiKey } : undefined),
    command,
    args,
    env: texts(read('env')),
    timeoutMs:
      timeout === 0
        ? undefined
        : Math.round(timeout < 1000 && !('timeoutMs' in raw) ? timeout * 1000 : timeout),
    toolsOff: read('toolsOff') ?? defaults.toolsOff,
    toolDescriptions: read('toolDescriptions') ?? defaults.toolDescriptions,
  });
  if (path)
    Object.assign(input, {
      cwd: resolve(dirname(path), textOf(input.cwd)),
      envFile: resolve(dirname(path), textOf(input.envFile ?? '.env')),
    });

  const says = (key: string, word: string): boolean => textOf(raw[key]).toLowerCase() === word;
  return {
    name: validate(nameSchema, name),
    description: validate(descriptionSchema, raw[keyOf(raw, 'description') ?? ''] ?? ''),
    definition: reviseDefinition(input),
    written: raw,
    isEnabled: !(says('disabled', 'true') || says('enabled', 'false') || says('isActive', 'false')),
  };
}

export const envFileBeside = (path: string): string => join(dirname(path), '.env');
