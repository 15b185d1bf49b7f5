// Which tool gets a name that several want: the one that had it first on the node, also after that one has gone.
import { groupBy, sortBy } from 'es-toolkit/array';
import { cached } from '../../platform/cached.js';
import type { Catalog, Choices, NodeRecord, ServiceRecord } from '../state/records.js';
import type { ServedBinding } from '../state/registry.js';
import type { Namer } from './names.js';

/** It holds indexes of a node's bindings and not their positions, so that nodes which are alike share a toolset. */
export interface NameHistory {
  /** The tools that their service got after a later binding was made, each with the index of the last such binding. */
  late: [serviceId: string, tool: string, after: number][];
  kept: NodeRecord['keptNames'];
}

export const NO_HISTORY: NameHistory = { late: [], kept: [] };

export const toolNamesOf = cached(
  ({ tools }: Catalog): Set<string> => new Set(tools.map(({ name }) => name)),
);

export function nameHistoryOf({ keptNames }: NodeRecord, served: ServedBinding[]): NameHistory {
  const history: NameHistory = { late: [], kept: [...keptNames] };
  for (const { service, place } of served.slice(0, -1)) {
    const { id, catalog } = service;
    for (const [name, position] of catalog.lateTools ?? [])
      if (position >= place)
        history.late.push([id, name, served.findLastIndex((each) => each.place <= position)]);
    for (const [name, position] of catalog.goneTools ?? []) {
      const rival = served.find(
        (each) => each.service !== service && toolNamesOf(each.service.catalog).has(name),
      );
      if (rival && rival.place > place && rival.place <= position) history.kept.push([name, id]);
    }
  }
  return history;
}

/** For each binding, the names of its tools. They are handed out in the order in which the node got the tools. */
export function namesOf(
  bound: (Pick<Choices, 'overrides'> & { service: ServiceRecord })[],
  { late, kept }: NameHistory,
  namer: Namer,
): string[][] {
  const keepers = new Map(kept);
  const lateTurns = new Map(late.map(([serviceId, tool, after]) => [serviceId + tool, after + 0.5]));
  const requests = bound.flatMap(({ service, overrides }, binding) =>
    service.catalog.tools.map(({ name: own }, index) => {
      const chosen = Object.hasOwn(overrides, own) ? overrides[own]?.name : undefined;
      const name = chosen ?? own;
      // The owner can give a kept name to another tool, by choosing it.
      const isFirst = keepers.has(name) && (keepers.get(name) === service.id || chosen !== undefined);
      const turn = isFirst ? -1 : (lateTurns.get(service.id + own) ?? binding);
      return { service, binding, index, name, isChosen: chosen !== undefined, turn };
    }),
  );
  const claimed = new Set(requests.flatMap(({ name, turn }) => (turn < 0 ? name : [])));
  for (const name of keepers.keys()) if (!claimed.has(name)) namer.claim(name);

  const names = bound.map((): string[] => []);
  const batches = groupBy(sortBy(requests, ['turn']), ({ turn, binding }) => `${turn} ${binding}`);
  for (const batch of Object.values(batches)) {
    const given = namer.nameAll(batch[0]?.service.name ?? '', batch);
    batch.forEach(({ binding, index }, at) => ((names[binding] as string[])[index] = given[at] ?? ''));
  }
  return names;
}
