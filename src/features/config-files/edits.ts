// Changes to a config's text. Each touches only what it must, so comments, unknown keys and ${VAR} references stay.
import { isDeepStrictEqual } from 'node:util';
import { mapValues } from 'es-toolkit/object';
import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  parse,
  parseTree,
} from 'jsonc-parser';
import { isRecord, type JsonObject, textOf } from '../../contracts/json.js';
import type { ServiceFields } from '../../engine/state/records.js';
import { DEFAULT_TIMEOUT_MS } from '../../engine/upstream/definition.js';
import type { Environment } from '../../platform/settings/settings.js';
import { type RawEntry, valueAt } from './config.js';
import { type DeclaredService, expand, keyOf, SPELLINGS, VARIABLE } from './entry.js';

export function addEntry(
  text: string,
  section: JSONPath,
  service: DeclaredService,
  variables: Environment,
): string {
  const container = valueAt(parse(text), section);
  const at = [...section, Array.isArray(container) ? container.length : service.name];
  const value = {
    ...(Array.isArray(container) && { name: service.name }),
    ...(!service.isEnabled && { disabled: true }),
  };
  return changeEntry(
    set(text, at, value),
    { name: service.name, at, value },
    { timeoutMs: DEFAULT_TIMEOUT_MS },
    fieldsOf(service),
    variables,
    service.written,
  );
}

export const removeEntry = (text: string, { at }: RawEntry): string => set(text, at, undefined);

export function renameEntry(text: string, { name: oldName, at }: RawEntry, name: string): string {
  const renamed =
    typeof at.at(-1) === 'number' ? set(text, [...at, 'name'], name) : renameKey(text, at, name);
  return renameKey(renamed, ['mcpServerConfig', oldName], name);
}

export const fieldsOf = ({ description, definition }: ServiceFields): JsonObject => ({
  description,
  ...definition,
});

/** Writes the fields in which `after` differs from `before`, under the keys that the entry already uses. */
export function changeEntry(
  text: string,
  { at, value }: RawEntry,
  before: JsonObject,
  after: JsonObject,
  variables: Environment,
  imported: JsonObject = {},
): string {
  const raw = isRecord(value) ? value : { url: value };
  let result = isRecord(value) ? text : set(text, at, raw);
  // A command given as a list holds its arguments too, so the two are written together.
  const isSplit = Array.isArray(raw.command);

  for (const field of new Set([...Object.keys(after), ...Object.keys(before)])) {
    const [old, next] = [before[field], after[field]];
    if (isDeepStrictEqual(old, next) && !(isSplit && ['command', 'args'].includes(field))) continue;
    const key = field === 'timeoutMs' ? field : (keyOf(raw, field) ?? SPELLINGS[field]?.[0] ?? field);
    const spelt = [raw, imported].flatMap((entry) =>
      [field, ...(field === 'auth' ? ['apiKey'] : [])].map((each) => entry[keyOf(entry, each) ?? each]),
    );
    const write = (path: JSONPath, changed: unknown): void => {
      result = set(
        result,
        [...at, ...path],
        withReferences(changed, stringsIn(isSplit ? [spelt, raw.command] : spelt), variables),
      );
    };
    if (field === 'auth' && keyOf(raw, 'apiKey')) write([keyOf(raw, 'apiKey') ?? ''], undefined);
    if (isRecord(old) && isRecord(next) && isRecord(raw[key])) {
      for (const name of new Set([...Object.keys(next), ...Object.keys(old)]))
        if (old[name] !== next[name]) write([key, name], next[name]);
    } else
      write(
        [key],
        (isEmpty(next) && !field.startsWith('tool')) || (field === 'transport' && next === 'auto')
          ? undefined
          : next,
      );
  }
  return result;
}

const isEmpty = (value: unknown): boolean =>
  value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** Puts a field's ${VAR} references back in place of their values, so that an edit writes no secret into the file. */
function withReferences(value: unknown, written: string[], variables: Environment): unknown {
  if (Array.isArray(value)) return value.map((item) => withReferences(item, written, variables));
  if (isRecord(value)) return mapValues(value, (item) => withReferences(item, written, variables));
  if (typeof value !== 'string') return value;
  const untouched = written.find((text) => expand(text, variables) === value);
  if (untouched) return untouched;
  // A short value would be found by chance in text that has nothing to do with it.
  const references = written
    .flatMap((text) => text.match(VARIABLE) ?? [])
    .map((reference) => [textOf(expand(reference, variables)), reference] as const);
  return references.reduce(
    (text, [found, reference]) => (found.length >= 6 ? text.replaceAll(found, () => reference) : text),
    value,
  );
}

function set(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  const node = nodeAt(text, path);
  if (value === undefined)
    return node ? remove(text, node.parent?.type === 'property' ? node.parent : node) : text;
  // A new key goes first, since the library would put it between the last key and the comment that follows that.
  const hasTrailingComment = /\/[/*]/.test(tailOf(text, nodeAt(text, path.slice(0, -1))));
  return applyEdits(
    text,
    modify(text, path, value, {
      formattingOptions,
      getInsertionIndex: hasTrailingComment ? () => 0 : undefined,
    }),
  );
}

/** The library's own removal takes the neighbours' comments with it. */
function remove(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const end = endOf(node);
  const ownComma = commaAfter(text, end);
  const comma = ownComma ?? (previous && commaAfter(text, endOf(previous)));
  const start = text.slice(0, node.offset).replace(/\r?\n[ \t]*$/, '').length;
  const isAloneOnLine = /^,?[ \t]*\r?\n/.test(text.slice(end, end + 200));
  const cuts = [
    {
      offset: isAloneOnLine ? start : node.offset,
      length: end - (isAloneOnLine ? start : node.offset),
      content: '',
    },
  ];
  return applyEdits(text, comma === undefined ? cuts : [...cuts, { offset: comma, length: 1, content: '' }]);
}

function commaAfter(text: string, offset: number): number | undefined {
  const gap = /^(?:\s|\/\/.*\n|\/\*[^]*?\*\/)*/.exec(text.slice(offset).replaceAll('\r', ' '))?.[0] ?? '';
  return text[offset + gap.length] === ',' ? offset + gap.length : undefined;
}

function renameKey(text: string, path: JSONPath, name: string): string {
  const key = nodeAt(text, path)?.parent?.children?.[0];
  return key
    ? applyEdits(text, [{ offset: key.offset, length: key.length, content: JSON.stringify(name) }])
    : text;
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text);
  return tree && findNodeAtLocation(tree, path);
}

const endOf = (node: Node): number => node.offset + node.length;

/** What stands between a container's last child and its closing bracket. */
function tailOf(text: string, container: Node | undefined): string {
  const last = container?.children?.at(-1);
  return container && last ? text.slice(endOf(last), endOf(container)) : '';
}
