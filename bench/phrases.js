// How often the search has the right tool among its first five, without and with the chat provider's phrases.
import { searchTools } from '../build/engine/toolset/search.js';
import { phrasesIn } from '../build/features/phrases/prompt.js';
import { show } from './report.js';
import { readJson, serviceOf, toolsetOf } from './search.js';

/**
 * @param folder holds `tools.json`, as `[{ service, name, description, inputSchema }]`; `phrases.json`, as a provider
 * answers for those tools; and `requests.json`, as `[{ language, request, tool }]`
 */
export function phrases(folder) {
  if (!folder) return console.log('Phrases: skipped. Name a folder with --phrases.');
  const [tools, answer, requests] = ['tools', 'phrases', 'requests'].map((name) =>
    readJson(folder, `${name}.json`),
  );
  const names = [...new Set(tools.map(({ service }) => service))];
  const services = names.map((name, id) =>
    serviceOf(
      { name },
      tools.flatMap(({ service, ...tool }) => (service === name ? tool : [])),
      id,
    ),
  );
  const written = phrasesIn(JSON.stringify(answer), tools, (text) => text);
  /** @param hasPhrases by a service's name, and that of the service whose tool is wanted */
  const countFound = (own, hasPhrases) =>
    own.filter(({ request, tool }) => {
      const wanted = tools.find(({ name }) => name === tool).service;
      const toolset = toolsetOf(
        services.map((each) => (hasPhrases(each.name, wanted) ? { ...each, phrases: written } : each)),
      );
      return searchTools(toolset, request)
        .slice(0, 5)
        .some(({ original }) => original.name === tool);
    }).length;

  for (const language of new Set(requests.map((each) => each.language))) {
    const own = requests.filter((each) => each.language === language);
    console.log(
      `Phrases, ${tools.length} tools and ${own.length} requests in ${language}: found in the first five`,
    );
    show(
      'without phrases',
      countFound(own, () => false),
    );
    show(
      'with phrases',
      countFound(own, () => true),
    );
    show(
      'with phrases only for the other services',
      countFound(own, (name, wanted) => name !== wanted),
    );
  }
}
