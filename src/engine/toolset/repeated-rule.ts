// The rule for all tools is repeated for each tool, so a small rule can come to a great deal.
import { textOf } from '../../contracts/json.js';
import { ALL_TOOLS, type Rules, rulesFor } from '../../contracts/rules.js';
import type { Schema } from '../../contracts/schema.js';
import { hasParameter } from './values.js';

/**
 * The parameters whose allowed values and defaults under `*` do not fit into this many bytes, counted over all tools that
 * have them. The earlier parameters get the room first.
 */
export function parametersPast(bytes: number, rules: Rules, schemas: Schema[]): string[] {
  const past = new Set<string>();
  let left = bytes;
  for (const [name, bound] of rulesFor(rules, ALL_TOOLS).flatMap((rule) =>
    Object.entries(rule.arguments ?? {}),
  )) {
    const size = textOf(bound).length * schemas.filter((schema) => hasParameter(schema, name)).length;
    if (size > left) past.add(name);
    else left -= size;
  }
  return [...past];
}
