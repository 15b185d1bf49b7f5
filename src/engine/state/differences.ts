// How a node's own binding combines with its profile's, and how an edit becomes the node's differences.
import { isDeepStrictEqual } from 'node:util';
import { difference, intersection, union, uniqWith } from 'es-toolkit/array';
import { nodePlaceholdersIn } from '../../contracts/placeholders.js';
import { ALL_TOOLS, hasRange } from '../../contracts/rules.js';
import {
  fromParts,
  isAsStrict,
  isFixed,
  isPreference,
  keyAt,
  parameterOf,
  type PartedChoices,
  type Parts,
  partsOf,
  pathOf,
  roleOf,
} from './choice-parts.js';
import { type BindingRecord, type Choices, hasRestrictions } from './records.js';

export type Own = Choices & Pick<BindingRecord, 'waivers'>;

/**
 * A waiver frees a node from one part of its profile's binding. This one frees it from the whole selection of tools,
 * and `keyAt('tools', name)` frees one tool.
 */
const ALL_TICKED = keyAt('tools');

const RANGE = ['allowed', 'min', 'max'];

const partsInForce = (shared: PartedChoices, waivers: string[]): Parts =>
  new Map([...partsOf(shared)].filter(([key]) => !waivers.includes(key)));

/** The tools that a node has been given although its profile has not ticked them, or holds them back. */
const waivedTools = (waivers: string[], field: 'tools' | 'reviews'): string[] =>
  waivers.map(pathOf).flatMap(([first, tool]) => (first === field && tool !== undefined ? tool : []));

/** The profile's choices without the parts that these waivers lift. */
export const inForce = (shared: PartedChoices, waivers: string[]): PartedChoices =>
  waivers.length ? fromParts(partsInForce(shared, waivers), [shared]) : shared;

/**
 * Applies both bindings at once: selections and bounds intersect, the strictest verdict wins, and so do the profile's
 * fixed values.
 */
export function combine(shared: Choices, own: Own): Choices {
  const extra = waivedTools(own.waivers, 'tools');
  const ticked = own.waivers.includes(ALL_TICKED) ? null : shared.tools && union(shared.tools, extra);
  const tools = ticked && own.tools ? intersection(ticked, own.tools) : (ticked ?? own.tools);
  const toolsOff = union(shared.toolsOff, own.toolsOff);
  const parted = fromParts(combineParts(partsInForce(shared, own.waivers), partsOf(own)), [shared, own]);
  return {
    ...parted,
    isActive: shared.isActive && own.isActive,
    tools: tools && difference(tools, toolsOff),
    toolsOff: tools ? [] : toolsOff,
    reviews: hasRestrictions(parted)
      ? combineReviews(shared.reviews, own.reviews, waivedTools(own.waivers, 'reviews'))
      : null,
    awaited: union(shared.awaited, own.awaited),
  };
}

const hasFixedValue = (key: string, parts: Parts): boolean =>
  ['value', 'default']
    .map((field) => keyAt(...pathOf(key).slice(0, -1), field))
    .some((sibling) => parts.has(sibling) && isFixed(sibling, parts));

function combineParts(shared: Parts, own: Parts): Parts {
  const parts = new Map(shared);
  const leftOver: Parts = new Map();
  for (const [key, value] of own) {
    const other = shared.get(key);
    const role = roleOf(key);
    // The node's range stays apart from the profile's fixed value. Together they would withhold the tool whenever the
    // value is out of range, and a member could guess the value by that.
    if (RANGE.includes(role) && hasFixedValue(key, shared)) leftOver.set(key, value);
    else if (isPreference(key, shared) || isAsStrict(key, value, other)) parts.set(key, value);
    else if (role === 'also') parts.set(key, [other, value].flat());
    else if (!isFixed(key, shared) && !isAsStrict(key, other, value)) {
      const common = role === 'allowed' ? commonValues(other as unknown[], value as unknown[]) : [];
      if (common.length) parts.set(key, common);
      else leftOver.set(key, value);
    }
  }
  for (const [tool, rule] of Object.entries(fromParts(leftOver, []).rules)) {
    const otherwise = hasRange(rule) && { otherwise: parts.get(keyAt('rules', tool, 'otherwise')) };
    const key = keyAt('rules', tool, 'also');
    parts.set(key, uniqWith([parts.get(key) ?? [], { ...rule, ...otherwise }].flat(), isDeepStrictEqual));
  }
  return parts;
}

/** What two lists with a placeholder have in common is known only at the call. */
const commonValues = (a: unknown[], b: unknown[]): unknown[] =>
  nodePlaceholdersIn([a, b]).length ? [] : intersection(a, b);

function combineReviews(
  shared: Choices['reviews'],
  own: Choices['reviews'],
  freed: string[],
): Choices['reviews'] {
  if (!shared || !own) return shared ?? own;
  const inProfile = new Map(shared.map(({ tool, bounded }) => [tool, bounded]));
  return own.flatMap(({ tool, bounded }) => {
    const others = freed.includes(tool) ? [] : inProfile.get(tool);
    return others ? { tool, bounded: union(bounded, others) } : [];
  });
}

/**
 * Gives the differences that a node must store so that, combined with its profile, it has the wanted choices. A part
 * that the edit has not changed is not stored, so the node goes on following its profile there.
 */
export function withDifferences(shared: Choices, own: Own, seen: Choices, wanted: Choices): Own {
  const [inProfile, after, parts] = [partsOf(shared), partsOf(wanted), partsOf(own)];
  const waivers = new Set(own.waivers);
  const store = (key: string, value: unknown): unknown =>
    value === undefined ? parts.delete(key) : parts.set(key, value);

  for (const key of editedParts(partsOf(seen), after, parts)) {
    const [value, other] = [after.get(key), inProfile.get(key)];
    const holds = isPreference(key, inProfile)
      ? value !== undefined || other === undefined
      : isAsStrict(key, value, other);
    store(key, isDeepStrictEqual(value, other) ? undefined : value);
    if (holds) waivers.delete(key);
    else waivers.add(key);

    // The profile's bounds or fixed value would override the node's new value, so the node waives them.
    for (const obstacle of parts.has(key) ? obstaclesTo(key, inProfile) : []) {
      waivers.add(key).add(obstacle);
      store(obstacle, after.get(obstacle));
    }
  }
  for (const key of verdictsNeededBy([...parts.keys()])) if (!parts.has(key)) store(key, after.get(key));

  const revised = { ...own, ...fromParts(parts, [wanted]), waivers: [...waivers] };
  return isDeepStrictEqual(seen.tools, wanted.tools) ? revised : withSelection(shared, revised, wanted.tools);
}

/** The parts of a profile that would replace or drop the value that a node's part gives. */
function obstaclesTo(key: string, inProfile: Parts): string[] {
  const role = roleOf(key);
  const fixedArgument = keyAt('fixedArguments', parameterOf(key) ?? '');
  const toolOf = (part: string): string | undefined => (part === fixedArgument ? ALL_TOOLS : pathOf(part)[1]);
  const hides = (other: string): boolean =>
    roleOf(other) === 'isHidden' &&
    parameterOf(other) === parameterOf(key) &&
    (toolOf(other) === toolOf(key) || [toolOf(other), toolOf(key)].includes(ALL_TOOLS));
  return [...inProfile.keys()].filter((other) =>
    role === 'fixed' ? hides(other) || other === fixedArgument : role === 'default' && hides(other),
  );
}

/**
 * The parts that an edit has changed. A rule with `also` is shown merged from several stored parts, so an edit of it
 * rewrites all of them.
 */
function editedParts(before: Parts, after: Parts, own: Parts): string[] {
  const keys = union([...before.keys()], [...after.keys()]);
  const edited = keys.filter((key) => !isDeepStrictEqual(before.get(key), after.get(key)));
  const alsoOf = (key: string): string => keyAt(...pathOf(key).slice(0, 2), 'also');
  const rewritten = edited.map(alsoOf).filter((key) => before.has(key));
  return union(edited, [...rewritten, ...[...own.keys()].filter((key) => rewritten.includes(alsoOf(key)))]);
}

/** A range, or a kind of device that is refused, means something only with its `otherwise`. */
const verdictsNeededBy = (keys: string[]): string[] =>
  keys.flatMap((key) => {
    const role = roleOf(key);
    if (role === 'refused') return keyAt('devices', 'otherwise');
    return RANGE.includes(role) ? keyAt(...pathOf(key).slice(0, 2), 'otherwise') : [];
  });

/**
 * Where the profile has a list of tools, the node stores only those that it unticks. So it gets a tool that the profile
 * ticks later.
 */
function withSelection({ tools: ticked }: Choices, own: Own, tools: string[] | null): Own {
  const waivers = own.waivers.filter((key) => pathOf(key)[0] !== 'tools');
  if (!ticked || !tools)
    return { ...own, tools, toolsOff: [], waivers: ticked ? [...waivers, ALL_TICKED] : waivers };
  return {
    ...own,
    // The node keeps a list that it made while its profile had all tools, so that the tools which it left out stay out.
    tools: own.tools && union(own.tools, tools),
    toolsOff: difference(union(ticked, own.toolsOff), tools),
    waivers: [...waivers, ...difference(tools, ticked).map((tool) => keyAt('tools', tool))],
  };
}

/** Whether an edit adds a waiver, or makes a waived part laxer. */
export function isLoosened(before: Own, after: Own): boolean {
  const [was, is] = [partsOf(before), partsOf(after)];
  return after.waivers.some(
    (key) =>
      !['override', 'room'].includes(roleOf(key)) &&
      !(before.waivers.includes(key) && isAsStrict(key, is.get(key), was.get(key))),
  );
}

/** A node's differences after an edit of its profile. A waiver ends where the profile tightens, or no longer differs. */
export function afterProfileEdit(own: Own, before: Choices, after: Choices): Own {
  const [was, is, parts] = [partsOf(before), partsOf(after), partsOf(own)];
  const isStillWaived = (key: string): boolean => {
    const [field, tool] = pathOf(key);
    const reviewIn = ({ reviews }: Choices): unknown => reviews?.find((review) => review.tool === tool);
    if (field === 'reviews') return !reviewIn(after) || isDeepStrictEqual(reviewIn(before), reviewIn(after));
    if (field === 'tools') return after.tools !== null && !(tool !== undefined && after.tools.includes(tool));
    if (isDeepStrictEqual(was.get(key), is.get(key))) return true;
    const isOwnValue = isFixed(key, was) || isPreference(key, was);
    return (
      !isAsStrict(key, parts.get(key), is.get(key)) &&
      (isOwnValue || isAsStrict(key, was.get(key), is.get(key)))
    );
  };
  const unticked =
    own.waivers.includes(ALL_TICKED) && after.tools ? difference(before.tools ?? [], after.tools) : [];
  return { ...own, waivers: own.waivers.filter(isStillWaived), toolsOff: union(own.toolsOff, unticked) };
}

/** The restrictions of `had` that `next` lacks. */
export function restrictionsLacking(next: Choices, had: Choices): PartedChoices | undefined {
  const [inNext, inHad] = [partsOf(next), partsOf(had)];
  const lacking = [...inHad].flatMap(([key, value]) =>
    isPreference(key, inHad) ||
    isAsStrict(key, inNext.get(key), value) ||
    (isFixed(key, inNext) && inNext.has(key))
      ? []
      : key,
  );
  if (lacking.length === 0) return undefined;
  // Groups the parts of one rule, since its bounds, their defaults and its verdict must be kept together.
  const subjectOf = (key: string): string =>
    roleOf(key) === 'refused' ? key : keyAt(...pathOf(key).slice(0, 2));
  const subjects = new Set([...lacking, ...verdictsNeededBy(lacking)].map(subjectOf));
  const kept = [...inHad].filter(
    ([key]) => subjects.has(subjectOf(key)) && !(isPreference(key, inHad) && inNext.has(key)),
  );
  return fromParts(new Map(kept), [had]);
}
