// What the model is told of the tools that stand behind the search. A service is a line: "- name (description): a, b, …".
import { clip } from '../../platform/text.js';
import type { ServiceEntry, ServiceLabel } from './entries.js';
import { tokensIn } from './tokens.js';

export interface ServiceTools {
  service: ServiceLabel;
  entries: ServiceEntry[];
}

const DESCRIPTION_CHARACTERS = 120;
/** The most that descriptions take of the room before the names of tools are placed. */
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

/** The room in which a service's line is whole. */
export function lineTokens(group: ServiceTools): number {
  const { head, about, names } = piecesOf(group);
  return costOf(`${head}${about}: ${[...names, '…'].join(', ')}`);
}

/** Where room is short, every service is named first, and then one tool of each at a time, so that a large one crowds none out. */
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
