// Terms are kept with each tool of a catalog, not with a toolset, so nodes share them whatever they select.
import type { Tool } from '@modelcontextprotocol/client';
import { uniq } from 'es-toolkit/array';
import { cached } from '../../platform/cached.js';
import { limits } from '../../platform/settings/limits.js';
import { rank } from '../search/rank.js';
import { termsOf, weighQuery } from '../search/terms.js';
import type { ServiceEntry, Toolset } from './entries.js';
import { flatSchemaOf } from './make-entry.js';

/** How much a term counts in each field, and how many terms the field usually has. In a longer one, each counts less. */
const FIELDS = {
  name: { weight: 4, usualLength: 3 },
  description: { weight: 1, usualLength: 20 },
  parameters: { weight: 0.2, usualLength: 30 },
  service: { weight: 0.5, usualLength: 20 },
  phrase: { weight: 1, usualLength: 10 },
};
const INDEXED_CHARACTERS = 2000;

type Frequencies = Map<string, number>;

/** The offered tools that match, best first: those that the query names, then those that have its words. */
export function searchTools({ offered, services }: Toolset, given: string): ServiceEntry[] {
  const query = given.slice(0, limits.queryCharacters).trim();
  const ofServices = new Map(
    services.map(({ id, name, description }) => [id, frequenciesOf({ service: `${name} ${description}` })]),
  );
  const phrasesByService = new Map(services.map(({ id, phrases }) => [id, phrases]));
  const documents = offered.map((entry) => {
    const { original, serviceId } = entry;
    const phrases = phrasesByService.get(serviceId)?.get(original.name);
    return {
      entry,
      parts: [
        ofTool(original),
        ofOwnersWords(entry),
        ofServices.get(serviceId),
        phrases && ofPhrases(phrases),
      ],
    };
  });
  const ranked = rank(documents, weighQuery(query), ({ parts }, term) =>
    parts.reduce((sum, part) => sum + (part?.get(term) ?? 0), 0),
  );
  const byPartOfName = offered.filter(
    ({ tool }) => query && tool.name.toLowerCase().includes(query.toLowerCase()),
  );
  return uniq([...namedIn(query, offered), ...ranked.map(({ document }) => document.entry), ...byPartOfName]);
}

/** Within a sentence, a plain word such as "search" is not taken for a name. */
function namedIn(query: string, offered: ServiceEntry[]): ServiceEntry[] {
  const words = query.match(/[\w-]+/g) ?? [];
  const named = words.map((word) => offered.filter(({ tool }) => tool.name === word));
  const isOnlyNames = named.every((entries) => entries.length) && !/\p{Script=Han}/u.test(query);
  return named.flat().filter(({ tool }) => isOnlyNames || /[_-]|.[A-Z]/.test(tool.name));
}

const ofTool = cached((tool: Tool): Frequencies => {
  const parameters = Object.entries(flatSchemaOf(tool).properties ?? {}).flatMap(([name, schema]) => [
    name,
    schema.description,
    ...(schema.enum ?? []).filter((choice) => typeof choice === 'string'),
  ]);
  return frequenciesOf({
    name: tool.name,
    description: [tool.title, tool.description].join(' '),
    parameters: parameters.join(' '),
  });
});

/** The terms of a name or a description that the owner has given. They count in addition to the service's own. */
const ofOwnersWords = cached(({ tool, original }: ServiceEntry): Frequencies | undefined => {
  const name = tool.name.endsWith(original.name) ? '' : tool.name;
  const description = tool.description === original.description ? '' : tool.description;
  return name || description ? frequenciesOf({ name, description }) : undefined;
});

/** Each phrase is a field of its own, so that those of a further language do not weaken the others. */
const ofPhrases = cached((phrases: string[]): Frequencies => {
  const frequencies: Frequencies = new Map();
  for (const phrase of phrases) frequenciesOf({ phrase }, frequencies);
  return frequencies;
});

function frequenciesOf(
  fields: Partial<Record<keyof typeof FIELDS, string>>,
  frequencies: Frequencies = new Map(),
): Frequencies {
  for (const [field, text = ''] of Object.entries(fields)) {
    const { weight, usualLength } = FIELDS[field as keyof typeof FIELDS];
    const terms = termsOf(text.slice(0, INDEXED_CHARACTERS));
    const each = (2 * weight) / (1 + terms.length / usualLength);
    for (const term of terms) frequencies.set(term, (frequencies.get(term) ?? 0) + each);
  }
  return frequencies;
}
