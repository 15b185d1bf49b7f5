// A binding with rules or fixed arguments offers only the tools that someone has reviewed. Any other tool is held back.
import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/client';
import { difference, intersection } from 'es-toolkit/array';
import { ALL_TOOLS, ruleAt, rulesFor } from '../../contracts/rules.js';
import { type Choices, hasRestrictions } from '../state/records.js';
import { flatSchemaOf } from './make-entry.js';
import { hasParameter } from './values.js';

type Restrictions = Pick<Choices, 'rules' | 'fixedArguments'>;

/** The parameters that are fixed or bounded on every tool that has them. */
export const commonParameters = ({ rules, fixedArguments }: Restrictions): string[] => [
  ...new Set(
    [fixedArguments, ...rulesFor(rules, ALL_TOOLS).map((rule) => rule.arguments ?? {})].flatMap(Object.keys),
  ),
];

export const reviewOf = (tool: Tool, common: string[]): NonNullable<Choices['reviews']>[number] => ({
  tool: tool.name,
  bounded: common.filter((name) => hasParameter(flatSchemaOf(tool), name)),
});

/**
 * The tools whose review still holds. A tool that has lost a bounded or fixed parameter may have renamed it, and so
 * needs a new review.
 */
export function reviewedToolsOf({ reviews }: Pick<Choices, 'reviews'>, catalog: Tool[]): string[] | null {
  if (!reviews) return null;
  const schemas = new Map(catalog.map((tool) => [tool.name, flatSchemaOf(tool)]));
  return reviews.flatMap(({ tool, bounded }) => {
    const schema = schemas.get(tool);
    return !schema || bounded.every((name) => hasParameter(schema, name)) ? tool : [];
  });
}

/**
 * The reviews after an edit. If the edit names no reviewed tools, a tool counts as reviewed if it exists when the first
 * restriction is made, or if the edit selects it or changes its rule.
 */
export function reviewsAfter(
  before: Choices,
  edit: Partial<Choices> & { reviewedTools?: string[] | null },
  catalog: Tool[],
): Choices['reviews'] {
  const { rules = before.rules, fixedArguments = before.fixedArguments } = edit;
  if (!hasRestrictions({ rules, fixedArguments })) return null;
  const tools = new Map(catalog.map((tool) => [tool.name, tool]));
  const common = commonParameters({ rules, fixedArguments });
  // A review forgets each parameter that the edit no longer fixes or bounds.
  const reviews = before.reviews?.map(({ tool, bounded }) => ({
    tool,
    bounded: intersection(bounded, common),
  }));
  const reviewed = new Set(
    edit.reviewedTools ?? [
      ...(reviewedToolsOf({ reviews: reviews ?? null }, catalog) ?? tools.keys()),
      ...difference(edit.tools ?? [], before.tools ?? []),
      ...Object.keys(rules).filter((name) => !isDeepStrictEqual(rules[name], ruleAt(before.rules, name))),
    ],
  );
  const earlier = new Map(before.reviews?.map((review) => [review.tool, review]));
  return [...reviewed].flatMap((name) => {
    const tool = tools.get(name);
    if (tool) return reviewOf(tool, common);
    // A tool that is gone loses its review along with its rule. Otherwise it could come back unrestricted.
    const isKept = name !== ALL_TOOLS && (tools.size === 0 || ruleAt(rules, name) !== undefined);
    return isKept ? (earlier.get(name) ?? { tool: name, bounded: [] }) : [];
  });
}
