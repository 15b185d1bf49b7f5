// What the model is told of the tools that stand behind the search. A service is a line: "- name (description): a, b, …".
import { clip } from '../../platform/text.js';
import type { ServiceEntry, ServiceLabel } from './entries.js';
import { tokensIn } from './tokens.js';

export interface ServiceTools {
  service: ServiceLabel;
  entries: ServiceEntry[];
}

const DESCRIPTION_CHARACTERS = 120;
/** The services' descriptions get at most this share of the room before the tools' names are placed. */
const DESCRIPTIONS_SHARE = 1 / 3;

const costOf = (text: string): number => tokensIn(JSON.stringify(text).slice(1, -1));

function piecesOf({ service, entries }: ServiceTools): { head: string; about: string; names: string[] } {
  const about = clip(service.description.replace(/\s+/g, ' ').trim(), DESCRIPTION_CHARACTERS);
  return {
    head: `\n- ${service.name}`,
    about: about && ` (${about})`,
    names: entries.map(({ tool }) => tool.name),
  };
}

/** How many tokens a service's whole line takes. */
export function lineTokens(group: ServiceTools): number {
  const { head, about, names } = piecesOf(group);
  return costOf(`${head}${about}: ${[...names, '…'].join(', ')}`);
}

/**
 * Writes the directory within the budget. It names every service first, and then adds one tool of each in turn, so that
 * a large service crowds no other out.
 */
export function writeDirectory(groups: ServiceTools[], tokens: number): string {
  let left = tokens;
  function spend(text: string, keptBack = 0): boolean {
    const fits = left - costOf(text) >= keptBack;
    if (fits) left -= costOf(text);
    return fits;
  }

  const lines = groups
    .map(piecesOf)
    .filter(({ head }) => spend(`${head}: …`))
    .map((pieces) => ({ ...pieces, isDescribed: false, shown: [] as string[] }));
  const forNames = left * (1 - DESCRIPTIONS_SHARE);
  for (const line of lines) line.isDescribed = spend(line.about, forNames);
  const interleaved = lines
    .flatMap(({ names, shown }) => names.map((name, turn) => ({ name, turn, shown })))
    .toSorted((a, b) => a.turn - b.turn);
  for (const { name, shown } of interleaved) if (spend(`${name}, `)) shown.push(name);
  for (const line of lines) line.isDescribed ||= spend(line.about);

  return lines
    .map(({ head, about, isDescribed, names, shown }) => {
      const list = shown.length < names.length ? [...shown, '…'] : shown;
      return `${head}${isDescribed ? about : ''}: ${list.join(', ')}`;
    })
    .join('');
}
