// The fields of a JSON result, and the JMESPath expression that keeps the ticked ones in their places.
import { isRecord } from './json.js';

export interface Field {
  key: string;
  /** Its keys from the top, as JSON. */
  id: string;
  /** How many lists, one within the other, stand between it and its values. */
  listDepth: number;
  /** Its first value that is not null. */
  sample: unknown;
  /** Those of its objects, taken together. */
  children: Field[];
}

/** The whole value, as a field with no key. */
export const fieldOf = (value: unknown): Field => describe([], [value]);

function describe(path: string[], given: unknown[]): Field {
  let values = given;
  let listDepth = 0;
  for (; values.some(Array.isArray); listDepth++) values = values.filter(Array.isArray).flat();
  const byKey = new Map<string, unknown[]>();
  for (const [key, value] of values.filter(isRecord).flatMap(Object.entries)) {
    if (!byKey.has(key)) byKey.set(key, []);
    byKey.get(key)?.push(value);
  }
  return {
    key: path.at(-1) ?? '',
    id: JSON.stringify(path),
    listDepth,
    sample: given.find((value) => value !== null) ?? null,
    children: [...byKey].map(([key, own]) => describe([...path, key], own)),
  };
}

/** The ids of the fields at the ends of its branches. Those are what is ticked. */
export const leavesOf = ({ id, children }: Field): string[] =>
  children.length ? children.flatMap(leavesOf) : [id];

/** Empty if nothing is ticked. */
export function writeSelect(root: Field, ticked: Set<string>): string {
  const isTicked = (id: string): boolean => ticked.has(id);
  function pickFrom({ children, listDepth }: Field): string {
    const members = children
      .filter((child) => leavesOf(child).some(isTicked))
      .map((child) => {
        const key = /^[a-z_]\w*$/i.test(child.key) ? child.key : JSON.stringify(child.key);
        return `${key}: ${key}${leavesOf(child).every(isTicked) ? '' : pickFrom(child)}`;
      });
    return members.length ? `${'[*]'.repeat(listDepth)}.{${members.join(', ')}}` : '';
  }
  return pickFrom(root).replace(/^\./, '');
}

const MEMBER_OR_END = /(?<key>\w+|"(?:[^"\\]|\\.)*"): \1(?<opens>(?:\[\*\])*\.\{)?|\}/g;

/** The ticks that write this expression, if there are any. */
export function readSelect(root: Field, select: string): Set<string> | undefined {
  const parents: (Field | undefined)[] = [root];
  const leaves: string[][] = [];
  for (const { groups: { key, opens } = {} } of select.matchAll(MEMBER_OR_END)) {
    const field = parents
      .at(-1)
      ?.children.find((child) => [child.key, JSON.stringify(child.key)].includes(key ?? ''));
    if (!key) parents.pop();
    else if (opens) parents.push(field);
    else if (field) leaves.push(leavesOf(field));
  }
  const ticked = new Set(leaves.flat());
  return writeSelect(root, ticked) === select ? ticked : undefined;
}
