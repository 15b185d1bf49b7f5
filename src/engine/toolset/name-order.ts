// When several tools want one name, it belongs to the tool that had it first on this node, even after that tool is
// gone.
import { groupBy, uniqBy } from 'es-toolkit/array';
import { cached } from '../../platform/cached.js';
import type { Catalog, Choices, Moment, NodeRecord, ServiceRecord } from '../state/records.js';
import type { Namer } from './names.js';

/**
 * When a node got or lost a tool: the index of its newest binding at that moment, and the time. Time 0 is when that
 * binding was made.
 */
type Turn = [binding: number, time: number];

const compare = (a: Turn, b: Turn): number => a[0] - b[0] || a[1] - b[1];

/** The history refers to bindings by index and not by position, so that nodes which are alike share a toolset. */
export interface NameHistory {
  /** The tools that their service got after it was bound. */
  late: [serviceId: string, tool: string, turn: Turn][];
  kept: NodeRecord['keptNames'];
  spellings?: NodeRecord['keptSpellings'];
}

export const NO_HISTORY: NameHistory = { late: [], kept: [] };

export const toolNamesOf = cached(
  ({ tools }: Catalog): Set<string> => new Set(tools.map(({ name }) => name)),
);

type NamedService = Pick<ServiceRecord, 'id' | 'name' | 'catalog'>;

type Overrides = Pick<Choices, 'overrides'>;

const chosenName = ({ overrides }: Overrides, tool: string): string | undefined =>
  Object.hasOwn(overrides, tool) ? overrides[tool]?.name : undefined;

export function nameHistoryOf(
  { keptNames, keptSpellings }: Pick<NodeRecord, 'keptNames' | 'keptSpellings'>,
  served: { service: NamedService; binding: Overrides; place: number }[],
): NameHistory {
  const turnOf = (index: number, [position, time]: Moment = [0, 0]): Turn => {
    const newest = served.findLastIndex(({ place }) => place <= position);
    return newest < index ? [index, 0] : [newest, time];
  };
  const turnsOf = (name: string): Turn[] =>
    served.flatMap(({ service: { catalog } }, index) =>
      toolNamesOf(catalog).has(name)
        ? [turnOf(index, catalog.lateTools?.find(([each]) => each === name)?.[1])]
        : [],
    );

  const history: NameHistory = { late: [], kept: [...keptNames], spellings: keptSpellings };
  served.forEach(({ service: { id, catalog }, binding }, index) => {
    for (const [name, since] of catalog.lateTools ?? []) {
      const turn = turnOf(index, since);
      if (turn[1] > 0) history.late.push([id, name, turn]);
    }
    for (const [name, since, until] of catalog.goneTools ?? []) {
      const [first] = turnsOf(name).toSorted(compare);
      const hasWaited =
        first && compare(turnOf(index, since), first) < 0 && compare(first, turnOf(index, until)) < 0;
      if (hasWaited && chosenName(binding, name) === undefined) history.kept.push([name, id]);
    }
  });
  return { ...history, kept: uniqBy(history.kept, ([name]) => name) };
}

/** For each binding, the names of its tools. They are handed out in the order in which the node got the tools. */
export function namesOf(
  bound: (Overrides & { service: NamedService })[],
  { late, kept }: NameHistory,
  namer: Namer,
): string[][] {
  const keepers = new Map(kept);
  const lateTurns = new Map(late.map(([serviceId, tool, turn]) => [serviceId + tool, turn]));
  const requests = bound.flatMap(({ service, overrides }, binding) =>
    service.catalog.tools.map(({ name: own }, index) => {
      const chosen = chosenName({ overrides }, own);
      const name = chosen ?? own;
      // A reserved name passes to another tool only if the owner chooses it for that tool.
      const isFirst = keepers.has(name) && (keepers.get(name) === service.id || chosen !== undefined);
      const lateTurn = chosen === undefined ? lateTurns.get(service.id + own) : undefined;
      const turn: Turn = isFirst ? [-1, 0] : (lateTurn ?? [binding, 0]);
      return { service, binding, index, name, isChosen: chosen !== undefined, turn };
    }),
  );
  const claimed = new Set(requests.flatMap(({ name, turn }) => (turn[0] < 0 ? name : [])));
  for (const name of keepers.keys()) if (!claimed.has(name)) namer.claim(name);

  const names = bound.map((): string[] => []);
  const batches = groupBy(
    requests.toSorted((a, b) => compare(a.turn, b.turn)),
    ({ turn, binding }) => `${turn.join()} ${binding}`,
  );
  for (const batch of Object.values(batches)) {
    const given = namer.nameAll(batch[0]?.service.name ?? '', batch);
    batch.forEach(({ binding, index }, at) => ((names[binding] as string[])[index] = given[at] ?? ''));
  }
  return names;
}
