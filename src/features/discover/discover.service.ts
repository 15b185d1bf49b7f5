import { Injectable } from '@nestjs/common';
import { maxBy, uniqBy } from 'es-toolkit/array';
import { isRecord, parseJson } from '../../contracts/json.js';
import { LANGUAGES, translator } from '../../contracts/language.js';
import { withoutMarks } from '../../contracts/marks.js';
import { rank } from '../../engine/search/rank.js';
import { englishFor, termsOf, weighQuery } from '../../engine/search/terms.js';
import { isSyllable } from '../../engine/search/vietnamese.js';
import { ServiceFailure } from '../../engine/upstream/failure.js';
import { httpFetch } from '../../engine/upstream/http/http-fetch.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { Settings } from '../../platform/settings/settings.js';
import type { DiscoverQuery, TemplateDto, TemplateListDto } from './discover.dto.js';
import { templatesOf } from './registry-entry.js';
import { shippedTemplates } from './templates.js';

const REGISTRY_TIMEOUT_MS = 4000;
const REGISTRY_ENTRIES = 20;
/** Of the best template's score, below which one matches only by a common word. */
const LEAST_SHARE = 0.4;

type Found = Pick<TemplateListDto, 'items' | 'notes'>;

@Injectable()
export class DiscoverService {
  constructor(private readonly settings: Settings) {}

  async search({ role }: Principal, { q, language, registry }: DiscoverQuery): Promise<TemplateListDto> {
    const { registryUrl } = this.settings;
    const found = q && registry && registryUrl ? await askRegistry(registryUrl, q) : { items: [], notes: [] };
    const items = [...this.templatesFor(q, language), ...found.items].filter(
      ({ runsProgram }) => role === 'admin' || !runsProgram,
    );
    return { items, total: items.length, notes: found.notes, hasRegistry: Boolean(registryUrl) };
  }

  /** Words of any language find a template. */
  private templatesFor(query: string, language: DiscoverQuery['language']): TemplateDto[] {
    const templates = shippedTemplates(translator(language), this.settings.home);
    if (!query) return templates;
    const translations = LANGUAGES.map((each) => shippedTemplates(translator(each), ''));
    const documents = templates.map(({ id }, index) => {
      const inAll = (field: 'name' | 'description'): string =>
        translations.map((all) => all[index]?.[field]).join(' ');
      const name = inAll('name');
      return {
        index,
        start: `${id} ${name}`.toLowerCase(),
        terms: termsOf(`${id} ${name} ${name} ${inAll('description')}`),
      };
    });
    const ranked = rank(
      documents,
      weighQuery(query),
      ({ terms }, term) => terms.filter((each) => each === term).length,
    );
    const best = ranked
      .filter(({ score }) => score >= (ranked[0]?.score ?? 0) * LEAST_SHARE)
      .map(({ document }) => document);
    const byPartOfName = documents.filter(({ start }) => start.includes(query.toLowerCase()));
    return [...new Set([...best, ...byPartOfName])].flatMap(({ index }) => templates[index] ?? []);
  }
}

async function askRegistry(base: string, query: string): Promise<Found> {
  // It matches one piece of a name, and names are in English.
  const bare = withoutMarks(query);
  const words = bare.match(/[\w./-]+/g)?.filter((word) => bare === query || !isSyllable(word.toLowerCase()));
  const search = maxBy(words ?? [], ({ length }) => length) ?? englishFor(query) ?? bare;
  const url = `${base}/v0.1/servers?${new URLSearchParams({ search, version: 'latest', limit: `${REGISTRY_ENTRIES}` }).toString()}`;
  const signal = AbortSignal.timeout(REGISTRY_TIMEOUT_MS);
  const unavailable = (reason: string): Found => ({
    items: [],
    notes: [new Problem('registry_unavailable', { reason }).toFault()],
  });
  try {
    const response = await httpFetch(url, { signal }, { reach: undefined });
    const body = parseJson(await response.text());
    if (!response.ok || !isRecord(body) || !Array.isArray(body.servers))
      return unavailable(`HTTP ${response.status}`);
    const entries = body.servers.slice(0, REGISTRY_ENTRIES).map(templatesOf);
    const count = entries.filter(({ length }) => length === 0).length;
    return {
      items: uniqBy(entries.flat(), ({ id }) => id),
      notes: count ? [new Problem('registry_entries_left_out', { count }).toFault()] : [],
    };
  } catch (error) {
    if (signal.aborted) return unavailable(`> ${REGISTRY_TIMEOUT_MS / 1000} s`);
    if (error instanceof ServiceFailure) return unavailable(error.problem.code);
    throw error;
  }
}
