// A tool's `select`: a JMESPath expression that picks what matters from its JSON result.
import type { CallToolResult } from '@modelcontextprotocol/client';
import { sumBy } from 'es-toolkit/math';
import { sayFault } from '../../../contracts/faults.js';
import { isRecord } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { messageOf, Problem } from '../../../platform/errors/problem.js';
import { sandboxed } from '../../../platform/sandbox/sandbox.js';
import { limits } from '../../../platform/settings/limits.js';
import { clip } from '../../../platform/text.js';
import type * as selection from './selection.js';

const select = sandboxed<typeof selection.select>('select', 'answer');
const firstSource = sandboxed<typeof selection.firstSource>('firstSource', 'answer');

/** Leaves out pictures and their like, and all of a result that is too long. */
function textsOf({ content, structuredContent }: CallToolResult): Parameters<typeof selection.select>[0] {
  const texts = content.map((item: unknown) => {
    const { text } = isRecord(item) ? (isRecord(item.resource) ? item.resource : item) : { text: '' };
    return typeof text === 'string' ? text : '';
  });
  return sumBy(texts, ({ length }) => length) > limits.shrunkCharacters
    ? { texts: [] }
    : { texts, structuredContent };
}

/** The JSON that an expression would see, if the result holds any. */
export const sourceOf = async (ownerId: string, result: CallToolResult): Promise<unknown> =>
  (await firstSource(ownerId, textsOf(result)).catch(() => null)) ?? undefined;

/**
 * @returns the smaller result, or why the expression gives none
 * @throws Problem if the expression could not be tried. The whole result must then be withheld, since it may hide fields
 */
export async function applySelect(
  ownerId: string,
  result: CallToolResult,
  expression: string,
  t: Translate,
): Promise<CallToolResult | string> {
  const found = await select(ownerId, textsOf(result), expression).catch((error: unknown) =>
    error instanceof Problem ? error : { error: messageOf(error) },
  );
  if (found instanceof Problem && ['too_busy', 'sandbox_failed'].includes(found.code)) throw found;
  if (found instanceof Problem) return sayFault(t, found);
  if (!found) return t('The result is not JSON, or is too large.');
  if (!('text' in found))
    return found.error
      ? t('It fails: {reason}', { reason: clip(found.error, 200) })
      : t('It matches nothing.');
  const others = found.others.flatMap((index) => result.content[index] ?? []);
  return { content: [...others, { type: 'text', text: found.text }] };
}
