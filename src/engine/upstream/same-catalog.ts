import { isRecord } from '../../contracts/json.js';
import type { Catalog } from '../state/records.js';

/** The lists whose order means nothing. Some services give them in another order each time. */
const UNORDERED = new Set([
  'tools',
  'defaultTools',
  'prompts',
  'resources',
  'resourceTemplates',
  'problems',
  'required',
  'enum',
]);

/** Whether two catalogs offer the same, whatever the order of their entries and keys. */
export const isSameCatalog = (a: Catalog, b: Catalog): boolean => normalFormOf(a) === normalFormOf(b);

const normalFormOf = ({ isUnstable, otherTools, lateTools, goneTools, ...catalog }: Catalog): string =>
  normalForm(catalog);

function normalForm(value: unknown, key = ''): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => normalForm(item));
    return `[${(UNORDERED.has(key) ? items.toSorted() : items).join()}]`;
  }
  if (!isRecord(value)) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${fields
    .map(([name, item]) => `${JSON.stringify(name)}:${normalForm(item, name)}`)
    .toSorted()
    .join()}}`;
}
