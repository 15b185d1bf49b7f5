// What other programs write in a shape of their own. A key that only has another name is in `SPELLINGS`.
import { mapKeys, mapValues, omitBy } from 'es-toolkit/object';
import { isRecord, type JsonObject, listIn, recordIn, textOf } from '../../contracts/json.js';
import type { Input } from '../../engine/state/records.js';
import { hubOpenApi, isHubOpenApi } from './other-clients-web.js';
import { isSwitchedOff, SWITCHES } from './spellings.js';

const referenceTo = (variable: unknown): string => `\${${textOf(variable)}}`;
const isAbsent = (value: unknown): boolean => value === undefined;

/** The keys of a nested object, as dotted keys of its parent. */
const dotted = (parent: string, nested: JsonObject): JsonObject =>
  mapKeys(nested, (_, key) => `${parent}.${key}`);

/**
 * An entry in our shape. What is not understood stays in it, to be named.
 * @returns also the fields that apply only where the entry has no key for them
 */
export function translateEntry(name: string, given: JsonObject): { entry: JsonObject; defaults: JsonObject } {
  const {
    tools,
    options,
    tool_timeout_sec: seconds,
    bearer_token_env_var: keyVariable,
    env_http_headers,
    ...entry
  } = given;
  const { timeout, ...otherOptions } = recordIn(options);
  const isList = Array.isArray(tools) && tools.every((tool) => typeof tool === 'string');
  const defaults = {
    // xiaozhi-mcphub puts the service's name before each tool's.
    ...(isRecord(tools) &&
      toolChoices(
        mapKeys(tools, (_, key) => (key.startsWith(`${name}-`) ? key.slice(name.length + 1) : key)),
      )),
    // Copilot lists the tools that are allowed.
    toolsOnly: isList ? tools : undefined,
    timeoutMs: seconds === undefined ? timeout : Number(seconds) * 1000,
    apiKey: keyVariable === undefined ? undefined : referenceTo(keyVariable),
    headers: isRecord(env_http_headers) ? mapValues(env_http_headers, referenceTo) : undefined,
  };
  const rest = {
    ...(isRecord(options) ? dotted('options', otherOptions) : { options }),
    ...(isRecord(tools) ? dotted('tools', omitBy(tools, isChoice)) : { tools: isList ? undefined : tools }),
  };
  return {
    entry: {
      ...entry,
      ...omitBy(rest, isAbsent),
      ...zedCommand(entry.command),
      ...(isHubOpenApi(entry) && hubOpenApi(entry)),
    },
    defaults: omitBy(defaults, isAbsent),
  };
}

const isChoice = (choice: unknown): boolean =>
  typeof choice === 'boolean' ||
  (isRecord(choice) &&
    Object.keys(choice).every((key) => key in SWITCHES || key === 'enable' || key === 'description'));

function zedCommand(command: unknown): JsonObject | undefined {
  if (!isRecord(command)) return undefined;
  const { path, ...rest } = command;
  return { ...rest, command: path };
}

/** From a map of tools to their switch and description, as both Xiaozhi bridges keep it. */
export function toolChoices(tools: unknown): JsonObject {
  const choices = Object.entries(recordIn(tools)).map(([tool, choice]) => ({
    tool,
    ...(isRecord(choice)
      ? { isOff: isSwitchedOff({ enabled: choice.enable, ...choice }), description: choice.description }
      : { isOff: choice === false, description: undefined }),
  }));
  const off = choices.filter(({ isOff }) => isOff).map(({ tool }) => tool);
  const descriptions = choices.flatMap(({ tool, description }) => (description ? [[tool, description]] : []));
  return {
    ...(off.length > 0 && { toolsOff: off }),
    ...(descriptions.length > 0 && { toolDescriptions: Object.fromEntries(descriptions) as unknown }),
  };
}

/** xiaozhi-mcphub's addresses. One that is off, or limited to a group, must not become a node with every service. */
export function hubAddresses(xiaozhi: unknown): {
  addresses: unknown[];
  leftOut: string[];
  ignored: string[];
} {
  const { enabled, webSocketUrl, endpoints, ...rest } =
    isRecord(xiaozhi) && !('command' in xiaozhi || 'url' in xiaozhi) ? xiaozhi : ({} as JsonObject);
  const all = [{ webSocketUrl }, ...listIn(endpoints).filter(isRecord)].filter(
    (each) => each.webSocketUrl,
  ) as JsonObject[];
  const isUsed = (endpoint: JsonObject): boolean =>
    !isSwitchedOff({ enabled }) && !isSwitchedOff(endpoint) && !endpoint.groupId;
  return {
    addresses: all.filter(isUsed).map((each) => each.webSocketUrl),
    leftOut: all.filter((each) => !isUsed(each)).map(({ name = 'xiaozhi' }) => textOf(name)),
    ignored: Object.keys(dotted('xiaozhi', rest)),
  };
}

/** VS Code's `inputs`, by the name of the variable that each stands for. `label` is our own addition. */
export function inputsOf(inputs: unknown): Record<string, Input> {
  const text = (value: unknown): string | undefined =>
    typeof value === 'string' ? value.slice(0, 2000) : undefined;
  return Object.fromEntries(
    listIn(inputs)
      .filter(isRecord)
      .map(({ id, label, description, password, options, ...rest }) => [
        `input:${textOf(id)}`,
        {
          label: text(label),
          description: text(description),
          isSecret: typeof password === 'boolean' ? password : undefined,
          default: password ? undefined : text(rest.default),
          choices: Array.isArray(options)
            ? options.flatMap((option: unknown) => text(isRecord(option) ? option.value : option) ?? [])
            : undefined,
        },
      ]),
  );
}
