import { isRecord, type JsonObject, parseJson } from './json.js';

/** The call that the arguments of `use_tool` ask for. Models also put the tool's arguments beside its name. */
export function callIn({
  name,
  arguments: given,
  ...beside
}: JsonObject): { name: string; arguments: JsonObject } | undefined {
  const args = typeof given === 'string' ? parseJson(given.trim() || '{}') : (given ?? {});
  return typeof name === 'string' && name.trim() && isRecord(args)
    ? { name: name.trim(), arguments: { ...beside, ...args } }
    : undefined;
}
