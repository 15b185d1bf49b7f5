// Which bindings serve a node: its profile's, and its own.
import { areTrusted } from '../../contracts/sharing.js';
import { cached } from '../../platform/cached.js';
import type { PartedChoices } from './choice-parts.js';
import { combine, inForce } from './differences.js';
import { asVariable, maskChoices } from './fixed-secrets.js';
import type { BindingRecord, NodeRecord, Owner, ProfileRecord } from './records.js';

/** The choices of one author: the profile's owner or the node's. */
export interface Layer extends PartedChoices {
  author: Owner;
}

export interface SourcedBinding {
  /** The choices that apply. */
  binding: BindingRecord;
  source: 'own' | 'profile' | 'customised';
  /** The stored bindings that it comes from: the profile's, the node's, or both. */
  shared?: BindingRecord;
  own?: BindingRecord;
  /** Bindings name their tools in the order of this number. */
  place: number;
  /** The profile's layer comes first. */
  layers: [Layer, ...Layer[]];
}

type Unplaced = Omit<SourcedBinding, 'place'>;

export type Follower = Pick<NodeRecord, 'owner' | 'bindings' | 'offServiceIds' | 'places'>;

/** Combining the same two bindings gives the same object each time, since caches are keyed by a binding's identity. */
export const combined = cached((own: BindingRecord) =>
  cached((shared: BindingRecord) => ({
    binding: {
      ...own,
      ...combine(shared, own),
      position: own.isCustomised ? shared.position : own.position,
      waivers: [],
    } as BindingRecord,
    inherited: inForce(shared, own.waivers),
  })),
);

const switchedOff = cached((binding: BindingRecord): BindingRecord => ({ ...binding, isActive: false }));

/**
 * All bindings of a node, in the order in which they were made, which is the order in which their tools are named.
 * @param servingId the service that serves a binding, by which two bindings count as being of one service
 */
export function sourcedBindings(
  { owner, bindings, offServiceIds, places }: Follower,
  profile: ProfileRecord | undefined,
  servingId: (serviceId: string) => string,
): SourcedBinding[] {
  const unpaired = new Set(bindings);
  const follow = (shared: BindingRecord, author: Owner): Unplaced => {
    const own = [...unpaired].find(({ serviceId }) => servingId(serviceId) === servingId(shared.serviceId));
    if (!own) return { binding: shared, source: 'profile', shared, layers: [{ author, ...shared }] };
    unpaired.delete(own);
    const { binding, inherited } = combined(own)(shared);
    const layers: SourcedBinding['layers'] = [
      { author, ...inherited },
      { author: owner, ...own },
    ];
    return { binding, source: 'customised', shared, own, layers };
  };
  const followed = (profile?.bindings ?? []).map((shared) => {
    const sourced = follow(shared, (profile as ProfileRecord).owner);
    return offServiceIds.includes(shared.serviceId)
      ? { ...sourced, binding: switchedOff(sourced.binding) }
      : sourced;
  });
  const others = [...unpaired].map((own): Unplaced => ({
    binding: own,
    source: 'own',
    own,
    layers: [{ author: owner, ...own }],
  }));
  return [...followed, ...others]
    .map((each) => ({
      place: (each.shared && places[each.shared.serviceId]) ?? each.binding.position,
      ...each,
    }))
    .toSorted((a, b) => a.place - b.place);
}

type User = Pick<Owner, 'id' | 'role'>;

/** The choices that apply, with the secrets of someone else's profile masked. */
export function shownTo(user: User, sourced: SourcedBinding, mask?: typeof asVariable): BindingRecord {
  const { binding, shared, own, layers } = sourced;
  if (!shared || areTrusted(user, layers[0].author)) return binding;
  const masked = maskChoices(shared, mask);
  const { fixedArguments, rules } = own ? combine(masked, own) : masked;
  return { ...binding, fixedArguments, rules };
}

/**
 * The choices that apply, for the user to store as their own. A variable replaces each secret of someone else's
 * profile.
 */
export const keptBy = (user: User, sourced: SourcedBinding): BindingRecord =>
  shownTo(user, sourced, asVariable);
