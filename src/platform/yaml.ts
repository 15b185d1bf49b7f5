import { sumBy } from 'es-toolkit/math';
import { constructFromEvents, parseEvents, type Schema } from 'js-yaml';
import { MAX_JSON_VALUES } from '../contracts/json.js';

/** YAML forbids these characters, but documents hold them where a text was once decoded wrongly. */
const UNPRINTABLE = /(?![\t\n\r\u0085])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

/**
 * Reads a text's first document. Of repeated keys the last counts, and tags other than `!!str` are passed over. Call it
 * only in the sandbox.
 * @throws YAMLException, or RangeError if its aliases make it larger than any JSON may be
 */
export function parseYaml(text: string, schema: Schema): unknown {
  const source = text.replace(UNPRINTABLE, '\ufffd');
  const events = parseEvents(source, {});
  for (const event of events)
    if ('tagStart' in event && source.slice(event.tagStart, event.tagEnd) !== '!!str') event.tagStart = -1;
  const [value] = constructFromEvents(events, { source, schema, json: true, maxTotalMergeKeys: -1 });
  if (countValues(value, new Map()) > MAX_JSON_VALUES) throw new RangeError('too many values');
  return value;
}

/** Counts a part once for each alias of it, and visits it only once. A part that holds itself counts there as one value. */
function countValues(value: unknown, counts: Map<object, number>): number {
  if (!value || typeof value !== 'object') return 1;
  if (!counts.has(value)) {
    counts.set(value, 1);
    counts.set(value, 1 + sumBy(Object.values(value), (item) => countValues(item, counts)));
  }
  return counts.get(value) ?? 1;
}
