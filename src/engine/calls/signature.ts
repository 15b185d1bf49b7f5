// A tool as a reply describes it to the model, in as little room as it must.
import type { Tool } from '@modelcontextprotocol/client';
import { mapValues } from 'es-toolkit/object';
import type { Schema } from '../../contracts/schema.js';
import { clip } from '../../platform/text.js';
import { jsonBytes } from './text-size.js';

/** How much is kept of each description, and how many levels of the schema. */
interface Detail {
  characters: number;
  depth: number;
}

/** These levels of detail are enough to call a tool well. */
export const GOOD_DETAILS: Detail[] = [Infinity, 400].map((characters) => ({ characters, depth: Infinity }));
const SCANT_DETAILS: Detail[] = [
  { characters: 100, depth: Infinity },
  { characters: 30, depth: Infinity },
  { characters: 0, depth: Infinity },
  { characters: 0, depth: 3 },
];
const LEAST: Detail = { characters: 0, depth: 1 };

export function signatureOf({ name, description, inputSchema }: Tool, detail: Detail): string {
  return JSON.stringify({
    name,
    description: clip(description ?? '', Math.max(detail.characters, 30)),
    parameters: shorten(inputSchema as Schema, detail),
  });
}

/** The fullest signature that fits, or else the shortest. */
export const fittingSignature = (tool: Tool, maxBytes: number): string =>
  signatureOf(
    tool,
    [...GOOD_DETAILS, ...SCANT_DETAILS].find((detail) => jsonBytes(signatureOf(tool, detail)) <= maxBytes) ??
      LEAST,
  );

function shorten(schema: Schema, { characters, depth }: Detail): Schema {
  const { type, description, title, properties, items, anyOf, ...rest } = schema;
  if (depth === 0) return { type };
  const inner = (each: Schema): Schema => shorten(each, { characters, depth: depth - 1 });
  return {
    type,
    description: description && characters ? clip(description, characters) : undefined,
    properties: properties && mapValues(properties, inner),
    items: items && inner(items),
    anyOf: anyOf?.map(inner),
    ...rest,
  };
}
