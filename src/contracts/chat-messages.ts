// OpenAI's message format, as far as we read it. The dashboard uses it too.
import { isRecord, type JsonObject, listIn, parseJson, recordIn } from './json.js';

export interface ToolCall {
  id: string;
  type?: string;
  function?: { name: string; arguments: string };
}

export interface Message {
  role: string;
  content?: unknown;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
  shown?: Shown;
  /** Such as `reasoning_content`, which a provider may need back. */
  [field: string]: unknown;
}

/** What the playground keeps in a message's `shown` field. It is for the page, and never reaches the provider. */
export interface Shown {
  isFromApp?: boolean;
  result?: JsonObject;
  ms?: number;
  /** Set for a call that gave no result: it was `stopped`, `lost` with the gateway, is `held` by a rule, or goes on under a `ticket`. */
  callState?: 'stopped' | 'lost' | 'held' | 'ticket';
  /** Set for an answer that is not whole. */
  cutBy?: 'length' | 'content_filter' | 'stop' | 'failure';
  /** On the last message of a turn that failed. */
  error?: { code: string; message: string; params: Record<string, string | number> };
}

/** These arrive whole, and some providers repeat them in every chunk. */
const WHOLE = new Set(['role', 'id', 'type', 'name', 'format']);

/** Adds a streamed delta to what came before it: texts are joined, and list items are matched by their `index`. */
export function mergeDelta<T extends object>(before: T, delta: object): T {
  const merged: JsonObject = { ...(before as JsonObject) };
  for (const [key, value] of Object.entries(delta) as [string, unknown][]) {
    const old = merged[key];
    if (value === null || key === '__proto__') continue;
    if (typeof value === 'string' && typeof old === 'string')
      merged[key] = WHOLE.has(key)
        ? old || value
        : key === 'arguments'
          ? joinArguments(old, value)
          : old + value;
    else if (Array.isArray(value)) merged[key] = value.reduce(mergeItem, listIn(old));
    else merged[key] = isRecord(value) && isRecord(old) ? mergeDelta(old, value) : value;
  }
  return merged as T;
}

/** Whether a piece starts new arguments, after those that were already whole. */
const startsAnew = (old: string, piece: string): boolean => /^\s*{/.test(piece) && isRecord(parseJson(old));

/** Gemini sends `{}` before the real arguments, and others after them. */
const joinArguments = (old: string, piece: string): string =>
  !startsAnew(old, piece) ? old + piece : piece === '{}' ? old : piece;

function mergeItem(items: unknown[], item: unknown): unknown[] {
  if (!isRecord(item)) return [...items, item];
  // Some providers give every call the index 0, or none, and tell them apart only by id or by name.
  const agree = (a: unknown, b: unknown): boolean => !a || !b || a === b;
  const place = items.findLastIndex(
    (old) =>
      isRecord(old) &&
      old.index === item.index &&
      agree(old.id, item.id) &&
      agree(old.type, item.type) &&
      agree(functionOf(old).name, functionOf(item).name),
  );
  const old = items[place] as JsonObject | undefined;
  if (!old) return [...items, item];
  if (!isNextCall(old, item)) return items.with(place, mergeDelta(old, item));
  return [...items, { ...item, function: { ...functionOf(item), name: functionOf(old).name } }];
}

/** Others tell two calls of one tool apart by nothing, so a call without an id ends where its arguments are whole. */
function isNextCall(old: JsonObject, item: JsonObject): boolean {
  const { name, arguments: piece } = functionOf(item);
  const before = functionOf(old).arguments;
  if (old.id || typeof piece !== 'string' || typeof before !== 'string' || !startsAnew(before, piece))
    return false;
  return piece === '{}' ? Boolean(name) && before === '{}' : before !== '{}';
}

const functionOf = (call: JsonObject): JsonObject => recordIn(call.function);

/** Sums two reports of usage, at every depth. */
export function addUsage(total: unknown, more: unknown): unknown {
  if (typeof total === 'number' && typeof more === 'number') return total + more;
  if (!isRecord(total) || !isRecord(more)) return more ?? total;
  return Object.fromEntries(
    Object.keys({ ...total, ...more }).map((key) => [key, addUsage(total[key], more[key])]),
  );
}
