import type { Tool } from '@modelcontextprotocol/client';
import { type Phrase, phrase } from '../../contracts/language.js';
import { nearestNames } from '../../contracts/nearest.js';
import { nodePlaceholdersIn } from '../../contracts/placeholders.js';
import { flatSchemaOf } from './make-entry.js';
import { kindsOf } from './tool-rules.js';
import { convert, fits, hasParameter, propertyOf } from './values.js';

/**
 * Says what is wrong with a fixed argument. That matters since the model cannot correct a wrong value, and a misspelt
 * name leaves the parameter to the model.
 * @param isSelected whether the binding offers a tool, so that the value must fit it
 */
export function explainFixedArgument(
  [name, value]: [string, unknown],
  tools: Tool[],
  isSelected: (tool: Tool) => boolean,
): Phrase | undefined {
  const takers = tools.filter((tool) => hasParameter(flatSchemaOf(tool), name));
  if (tools.length > 0 && takers.length === 0) {
    const names = new Set(tools.flatMap((tool) => Object.keys(flatSchemaOf(tool).properties ?? {})));
    const [nearest] = nearestNames(name, [...names]);
    return nearest
      ? phrase('No tool has a parameter {name}. The nearest is {nearest}.', { name, nearest })
      : phrase('No tool has a parameter {name}.', { name });
  }
  for (const tool of nodePlaceholdersIn(value).length ? [] : takers.filter(isSelected)) {
    const property = propertyOf(flatSchemaOf(tool), name);
    if (!fits(convert(value, property), property))
      return phrase('The value does not fit {name} in {tool}, which takes: {kinds}.', {
        name,
        tool: tool.name,
        kinds: kindsOf(property),
      });
  }
  return undefined;
}
