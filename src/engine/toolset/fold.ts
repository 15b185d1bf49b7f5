import { groupBy } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { lineTokens, writeDirectory } from './directory.js';
import type { BuiltInEntry, ServiceEntry, ServiceLabel } from './entries.js';

type Entry = ServiceEntry | BuiltInEntry;

/** How much a list may hold. */
export interface Budget {
  tokens: number;
  tools: number;
}

const tokensOf = (entries: Entry[]): number => sumBy(entries, ({ tokens }) => tokens);

export const isWithinBudget = (entries: Entry[], budget: Budget): boolean =>
  entries.length <= budget.tools && tokensOf(entries) <= budget.tokens;

/**
 * Chooses what to list of more tools than the budget holds. The room goes to the built-ins, to pinned tools, to the
 * directory of the others, and then to whole services in the order of their bindings.
 */
export function fold(
  builtIns: BuiltInEntry[],
  offered: ServiceEntry[],
  services: ServiceLabel[],
  budget: Budget,
): { listed: Set<Entry>; directory: string } {
  const listed = new Set<Entry>();
  const left = { ...budget };
  function list(entries: Entry[], keptBack = 0): boolean {
    if (!isWithinBudget(entries, { ...left, tokens: left.tokens - keptBack })) return false;
    for (const entry of entries) listed.add(entry);
    left.tokens -= tokensOf(entries);
    left.tools -= entries.length;
    return true;
  }

  for (const entry of [...builtIns, ...offered.filter(({ isPinned }) => isPinned)]) list([entry]);

  const unlisted = groupBy(
    offered.filter((entry) => !listed.has(entry)),
    ({ serviceId }) => serviceId,
  );
  const groups = services
    .map((service) => ({ service, entries: unlisted[service.id] ?? [] }))
    .filter(({ entries }) => entries.length);
  let directoryTokens = sumBy(groups, lineTokens);
  const behind = [];
  for (const group of groups) {
    const withoutIt = directoryTokens - lineTokens(group);
    if (list(group.entries, withoutIt)) directoryTokens = withoutIt;
    else behind.push(group);
  }
  return { listed, directory: writeDirectory(behind, left.tokens) };
}
