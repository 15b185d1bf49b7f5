// Parses JSON without rounding. `JSON.parse` does the work, and a scan of the text gives long numbers their digits back.
// lossless-json and a reviver each take many times its time and memory, which a large input could use up.
import { isLong, isNumber, LongNumber, MAYBE_LONG } from './long-number.js';

/** `JSON.parse`, but a number that would lose digits becomes a `LongNumber`. @throws SyntaxError */
export function parseExactly(json: string): unknown {
  const root = [JSON.parse(json)];
  if (MAYBE_LONG.test(json) && !longNumbersIn(json).next().done) restoreDigits(root, json);
  return root[0];
}

/** Replaces the long numbers of a JSON text, but nothing inside its strings. */
export function replaceLongNumbers(json: string, replace: (digits: string) => string): string {
  let [result, copied] = ['', 0];
  for (const { start, digits } of longNumbersIn(json)) {
    result += json.slice(copied, start) + replace(digits);
    copied = start + digits.length;
  }
  return result + json.slice(copied);
}

function* longNumbersIn(json: string): Generator<{ start: number; digits: string }> {
  for (let start = 0, end; start < json.length; start = end) {
    end = endOfToken(json, start);
    const digits = end - start > 4 && startsNumber(json[start]) && json.slice(start, end);
    if (digits && isLong(digits)) yield { start, digits };
  }
}

/** Where the scan is in the parsed value. An object's key is undefined until it has been read. */
interface Place {
  parent?: Record<string | number, unknown>;
  key?: string | number;
  outer?: Place;
}

/** Walks the text and its value side by side. Every number is written, so that of repeated keys the last still counts. */
function restoreDigits(root: object, json: string): void {
  let place = { parent: root, key: 0 } as Place;
  for (let start = 0, end; start < json.length; start = end) {
    end = endOfToken(json, start);
    const { parent, key = '', outer } = place;
    const first = json[start];
    if (first === '"') place.key ??= JSON.parse(json.slice(start, end)) as string;
    else if (first === ',') place.key = typeof key === 'number' ? key + 1 : undefined;
    else if (first === ']' || first === '}') place = outer ?? place;
    else if (first === '[' || first === '{') {
      const child = parent && Object.hasOwn(parent, key) ? parent[key] : undefined;
      // A repeated key may have replaced this list or object with something else.
      const isKept = child && Object.getPrototypeOf(child) === (first === '[' ? Array : Object).prototype;
      place = {
        parent: isKept ? child : undefined,
        key: first === '[' ? 0 : undefined,
        outer: place,
      } as Place;
    } else if (startsNumber(first) && parent && isNumber(parent[key]))
      parent[key] = numberOf(json.slice(start, end));
  }
}

/** The digits are copied, since a slice would keep the whole text in memory. */
const numberOf = (digits: string): unknown =>
  isLong(digits) ? new LongNumber(JSON.parse(`"${digits}"`) as string) : Number(digits);

const startsNumber = (character = ''): boolean => character === '-' || (character >= '0' && character <= '9');

const NUMBER = /[\d.e+-]+/iy;

/** A token is a string, a number or any other single character. */
function endOfToken(json: string, start: number): number {
  if (json[start] === '"') return endOfString(json, start);
  if (!startsNumber(json[start])) return start + 1;
  NUMBER.lastIndex = start;
  NUMBER.test(json);
  return NUMBER.lastIndex;
}

function endOfString(json: string, start: number): number {
  for (let quote = start; (quote = json.indexOf('"', quote + 1)) >= 0;) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}
