// A node's tools keep their names when it gains or loses bindings.
import { uniqBy } from 'es-toolkit/array';
import type { SourcedBinding } from '../state/effective-bindings.js';
import type { NodeRecord } from '../state/records.js';
import { toolNamesOf } from '../toolset/name-order.js';
import type { BoundService, Standing } from './standings.js';

/** It is small enough that all of a profile's bindings fit between two positions. */
const STEP = 1e-4;

/** The profile's services that the node had keep their places, and those that are new to it come after all others. */
export function placesOf(before: Standing, after: Standing): NodeRecord['places'] {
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

/** A service that the node has lost keeps each name for which one of the services that stay has been waiting. */
export function keptNamesOf(
  before: Standing,
  after: Standing,
  services: Map<string, BoundService>,
): NodeRecord['keptNames'] {
  const serviceOf = ({ binding }: SourcedBinding): BoundService | undefined =>
    services.get(binding.serviceId);
  const remaining = new Set(after.bindings.map(serviceOf));
  const staying = before.bindings.filter((each) => remaining.has(serviceOf(each)));
  const rivalFor = (name: string): SourcedBinding | undefined =>
    staying.find((each) =>
      [serviceOf(each)].some((service) => service && toolNamesOf(service.catalog).has(name)),
    );
  const lost = before.bindings.flatMap((had) => {
    const service = serviceOf(had);
    if (!service || remaining.has(service) || staying.length === 0) return [];
    const { overrides } = had.binding;
    return service.catalog.tools
      .map(({ name }) => (Object.hasOwn(overrides, name) && overrides[name]?.name) || name)
      .filter((name) => (rivalFor(name)?.place ?? 0) > had.place)
      .map((name): [string, string] => [name, service.id]);
  });
  return uniqBy([...before.keptNames.filter(([name]) => rivalFor(name)), ...lost], ([name]) => name);
}
