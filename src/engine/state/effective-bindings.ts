// Which bindings serve a node: its profile's, and its own.
import type { BindingRecord, NodeRecord } from './records.js';

export type BindingSource = 'own' | 'profile' | 'customised' | 'set-aside';

export interface SourcedBinding {
  binding: BindingRecord;
  source: BindingSource;
}

/**
 * All bindings of a node, in the order in which they were made, which is the order in which their tools are named.
 * A customised one stands in the place of the profile's.
 * @param servingId the service that serves a binding, by which two bindings count as being of one service
 */
export function sourcedBindings(
  { bindings: own, offServiceIds }: Pick<NodeRecord, 'bindings' | 'offServiceIds'>,
  ofProfile: BindingRecord[],
  servingId: (serviceId: string) => string,
): SourcedBinding[] {
  const inProfile = new Set(ofProfile.map(({ serviceId }) => servingId(serviceId)));
  const replacements = new Set<BindingRecord>();
  const followed = ofProfile.map((shared): SourcedBinding => {
    const custom = own.find(({ serviceId, isCustomised }) => isCustomised && serviceId === shared.serviceId);
    if (custom) replacements.add(custom);
    const binding = custom ? { ...custom, position: shared.position } : shared;
    return {
      binding: offServiceIds.includes(shared.serviceId) ? { ...binding, isActive: false } : binding,
      source: custom ? 'customised' : 'profile',
    };
  });
  const others = own
    .filter((binding) => !replacements.has(binding))
    .map((binding): SourcedBinding => ({
      binding,
      source: inProfile.has(servingId(binding.serviceId)) ? 'set-aside' : 'own',
    }));
  return [...followed, ...others].toSorted((a, b) => a.binding.position - b.binding.position);
}
