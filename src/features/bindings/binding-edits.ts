// What an edit makes of a stored binding, and of the differences that nodes have from it.
import type { Tool } from '@modelcontextprotocol/client';
import { difference, intersection, union } from 'es-toolkit/array';
import {
  newNameOf,
  type RenamedTools,
  withNewNames,
  withRenamedTools,
} from '../../contracts/renamed-tools.js';
import { ALL_TOOLS } from '../../contracts/rules.js';
import type { GivenChoices } from '../../engine/bindings/defaults.js';
import { keyAt, pathOf } from '../../engine/state/choice-parts.js';
import { afterProfileEdit, withDifferences } from '../../engine/state/differences.js';
import { type BindingRecord, hasRestrictions } from '../../engine/state/records.js';
import { commonParameters, reviewedToolsOf, reviewOf, reviewsAfter } from '../../engine/toolset/review.js';

export type Edit = GivenChoices & { renamedTools?: RenamedTools };

/** With what a node has unticked taken out of its selection, as a person sees it. */
export function withSelection(binding: BindingRecord, catalog: Tool[]): BindingRecord {
  const { tools, toolsOff } = binding;
  if (toolsOff.length === 0) return binding;
  return { ...binding, tools: difference(tools ?? catalog.map(({ name }) => name), toolsOff) };
}

function renamedIn(binding: BindingRecord, renamed: RenamedTools): BindingRecord {
  const renameWaiver = (key: string): string => {
    const [field = '', tool, ...rest] = pathOf(key);
    const isOfTool = tool !== undefined && ['tools', 'reviews', 'rules', 'overrides'].includes(field);
    return isOfTool ? keyAt(field, newNameOf(tool, renamed), ...rest) : key;
  };
  return {
    ...withRenamedTools(binding, renamed),
    toolsOff: withNewNames(binding.toolsOff, renamed),
    waivers: binding.waivers.map(renameWaiver),
    reviews: binding.reviews?.map((review) => ({ ...review, tool: newNameOf(review.tool, renamed) })) ?? null,
  };
}

export function edited(
  stored: BindingRecord,
  { reviewedTools, renamedTools = {}, ...edit }: Edit,
  catalog: Tool[],
): BindingRecord {
  const before = renamedIn(stored, renamedTools);
  return {
    ...before,
    ...edit,
    toolsOff: 'tools' in edit ? [] : before.toolsOff,
    awaited: before.awaited.filter((field) => !(field in edit)),
    reviews: reviewsAfter(before, { ...edit, reviewedTools }, catalog),
  };
}

/** @param seen the profile's binding and the node's own together, as the person who edits sees them */
export function editedDifferences(
  { shared, own }: Record<'shared' | 'own', BindingRecord>,
  seen: BindingRecord,
  edit: Edit,
  catalog: Tool[],
): BindingRecord {
  const wanted = edited(seen, edit, catalog);
  const differences = withDifferences(shared, own, seen, wanted);
  // To tick a tool that the profile holds back is to waive that.
  const inProfile = reviewedToolsOf(shared, catalog);
  const looked = inProfile ? difference(reviewedToolsOf(wanted, catalog) ?? [], inProfile) : [];
  const freed = wanted.tools ? intersection(looked, wanted.tools) : looked;
  const known = intersection(
    freed,
    catalog.map(({ name }) => name),
  );
  const waivers = union(
    differences.waivers,
    known.map((tool) => keyAt('reviews', tool)),
  );
  return {
    ...own,
    ...differences,
    isActive: edit.isActive ?? own.isActive,
    awaited: own.awaited.filter((field) => !(field in edit)),
    waivers,
    reviews: own.reviews || hasRestrictions(differences) || known.length ? wanted.reviews : null,
  };
}

/** A node's differences after an edit of its profile's binding. They follow a renamed tool. */
export function followingEdit(
  stored: BindingRecord,
  { before, after }: Record<'before' | 'after', BindingRecord>,
  renamed: RenamedTools,
  catalog: Tool[],
): BindingRecord {
  const moved = renamedIn(stored, renamed);
  const own = { ...moved, ...afterProfileEdit(moved, renamedIn(before, renamed), after) };
  if (!own.reviews) return own;

  // A tool that was looked at in the profile counts as looked at, unless one of the node's restrictions has lost its tool.
  const [was = [], is = []] = [before, after].map(
    (each) => reviewedToolsOf(each, catalog) ?? each.tools ?? [],
  );
  const tools = new Map(catalog.map((tool) => [tool.name, tool]));
  const sound = new Set(reviewedToolsOf(own, catalog)?.filter((name) => tools.has(name)));
  const common = commonParameters(own);
  const restricted = [
    ...Object.keys(own.rules).filter((tool) => tool !== ALL_TOOLS),
    ...own.reviews.flatMap(({ tool, bounded }) => (intersection(bounded, common).length ? tool : [])),
  ];
  const looked = restricted.every((tool) => sound.has(tool)) ? difference(is, was) : [];

  // A tool that only the node has must also keep the parameters that the profile now fixes.
  const all = union(common, commonParameters(after));
  const reviews = new Map(own.reviews.map((review) => [review.tool, review]));
  for (const [name, tool] of tools)
    if (looked.includes(name) || (sound.has(name) && !is.includes(name)))
      reviews.set(name, reviewOf(tool, all));
  return { ...own, reviews: [...reviews.values()] };
}
