// Which tools of a binding with rules someone has looked at. Any other is held back.
import type { Tool } from '@modelcontextprotocol/client';
import { ALL_TOOLS, ruleAt, type Rules } from '../../contracts/rules.js';
import type { BindingRecord } from '../state/records.js';
import { flatSchemaOf } from './make-entry.js';
import { hasParameter } from './values.js';

/** The parameters of a tool that the rule for all tools bounds. */
export const boundedByAll = (tool: Tool, rules: Rules): string[] =>
  Object.keys(ruleAt(rules, ALL_TOOLS)?.arguments ?? {}).filter((name) =>
    hasParameter(flatSchemaOf(tool), name),
  );

/** A tool that has lost such a parameter may have renamed it, and so escaped the bound. It needs another look. */
export function reviewedToolsOf(
  { reviews }: Pick<BindingRecord, 'reviews'>,
  catalog: Tool[],
): string[] | null {
  if (!reviews) return null;
  const schemas = new Map(catalog.map((tool) => [tool.name, flatSchemaOf(tool)]));
  return reviews.flatMap(({ tool, bounded }) => {
    const schema = schemas.get(tool);
    return !schema || bounded.every((name) => hasParameter(schema, name)) ? tool : [];
  });
}
