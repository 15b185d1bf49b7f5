import type { Tool } from '@modelcontextprotocol/client';
import type { Translate } from '../../contracts/language.js';
import { nearestNames } from '../../contracts/nearest.js';
import { nodePlaceholdersIn } from '../../contracts/placeholders.js';
import { flatSchemaOf } from './make-entry.js';
import { kindsOf } from './tool-rules.js';
import { convert, fits, hasParameter, propertyOf } from './values.js';

/**
 * What is wrong with a fixed argument. The model cannot correct its value, and gets to choose a parameter whose
 * fixed name is misspelt.
 * @param isSelected whether the value must fit that tool
 */
export function explainFixedArgument(
  [name, value]: [string, unknown],
  tools: Tool[],
  isSelected: (tool: Tool) => boolean,
  t: Translate,
): string | undefined {
  const takers = tools.filter((tool) => hasParameter(flatSchemaOf(tool), name));
  if (tools.length > 0 && takers.length === 0) {
    const names = new Set(tools.flatMap((tool) => Object.keys(flatSchemaOf(tool).properties ?? {})));
    const [nearest] = nearestNames(name, [...names]);
    return (
      t(`No tool has a parameter ${name}.`, `没有工具含有参数 ${name}。`) +
      (nearest ? t(` The nearest is ${nearest}.`, `最接近的是 ${nearest}。`) : '')
    );
  }
  for (const tool of nodePlaceholdersIn(value).length ? [] : takers.filter(isSelected)) {
    const property = propertyOf(flatSchemaOf(tool), name);
    if (!fits(convert(value, property), property))
      return t(
        `The value does not fit ${name} in ${tool.name}, which takes: ${kindsOf(property)}.`,
        `这个值不适用于 ${tool.name} 的 ${name}，它接受：${kindsOf(property)}。`,
      );
  }
  return undefined;
}
