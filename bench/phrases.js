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
  const toolsets = [
    toolsetOf(services),
    toolsetOf(services.map((service) => ({ ...service, phrases: written }))),
  ];

  console.log(`Phrases, ${tools.length} tools: the right one in the first five`);
  for (const language of new Set(requests.map((each) => each.language))) {
    const own = requests.filter((each) => each.language === language);
    const [without, withThem] = toolsets.map(
      (toolset) =>
        own.filter(({ request, tool }) =>
          searchTools(toolset, request)
            .slice(0, 5)
            .some(({ original }) => original.name === tool),
        ).length,
    );
    show(language, `${without} of ${own.length} without phrases, and ${withThem} with them`);
  }
}
