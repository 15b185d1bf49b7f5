import { isRecord } from '../../../contracts/json.js';

/** On the 2026-07-28 wire, an argument whose schema has `x-mcp-header` travels in a header too. */
export function paramHeaders(schema: unknown, value: unknown): Record<string, string> {
  if (!isRecord(schema)) return {};
  const name = schema['x-mcp-header'];
  if (
    typeof name === 'string' &&
    /^[\w!#$%&'*+.^`|~-]+$/.test(name) &&
    ['string', 'number', 'boolean'].includes(typeof value)
  ) {
    const text = String(value);
    const isPlain = /^[\x21-\x7e]([\t\x20-\x7e]*[\x21-\x7e])?$/.test(text) && !text.startsWith('=?base64?');
    return { [`Mcp-Param-${name}`]: isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=` };
  }
  if (!isRecord(schema.properties) || !isRecord(value)) return {};
  return Object.assign(
    {},
    ...Object.entries(schema.properties).map(([key, property]) => paramHeaders(property, value[key])),
  ) as Record<string, string>;
}
