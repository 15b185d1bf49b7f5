// A node's tools keep their names when it gains or loses bindings.
import { uniqBy } from 'es-toolkit/array';
import type { NodeRecord } from '../state/records.js';
import { nameHistoryOf, namesOf } from '../toolset/name-order.js';
import { Namer } from '../toolset/names.js';
import type { BoundService, BoundNode } from './bound-nodes.js';

/** The step is so small that all of a profile's bindings fit between two whole positions. */
const STEP = 1e-4;

/** After a change of profile, the services that the node already had keep their order, and new ones come last. */
export function placesOf(before: BoundNode, after: BoundNode): NodeRecord['places'] {
  const had = new Map(before.bindings.map(({ binding, place }) => [binding.serviceId, place]));
  const last = Math.max(0, ...had.values());
  const places = after.bindings.flatMap(({ shared, binding }, index) => {
    if (!shared) return [];
    const { serviceId, position } = shared;
    const place = had.get(binding.serviceId) ?? (position > last ? position : last + (index + 1) * STEP);
    return place === binding.position ? [] : [[serviceId, place]];
  });
  return Object.fromEntries(places) as NodeRecord['places'];
}

/** Reserves those tool names of a removed service that a remaining service's tool would otherwise take. */
export function keptNamesOf(
  before: BoundNode,
  after: BoundNode,
  services: Map<string, BoundService>,
): NodeRecord['keptNames'] {
  const remaining = new Set(after.bindings.map(({ binding }) => services.get(binding.serviceId)?.id));
  const served = before.bindings.flatMap((each) => {
    const service = services.get(each.binding.serviceId);
    return service ? { ...each, service, overrides: each.binding.overrides } : [];
  });
  if (served.every(({ service }) => remaining.has(service.id))) return before.keptNames;

  const history = nameHistoryOf(before, served);
  const names = namesOf(served, history, new Namer('any'));
  const [held, awaited] = [[...history.kept], new Set<string>()];
  served.forEach(({ service: { id, catalog } }, index) => {
    const given = names[index] ?? [];
    if (!remaining.has(id)) held.push(...given.map((name): [string, string] => [name, id]));
    else for (const [at, { name }] of catalog.tools.entries()) if (given[at] !== name) awaited.add(name);
  });
  return uniqBy(
    held.filter(([name]) => awaited.has(name)),
    ([name]) => name,
  );
}
