// A tool's `select`: a JMESPath expression that picks what matters from its JSON result.
import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { sumBy } from 'es-toolkit/math';
import { attempt } from 'es-toolkit/util';
import { isRecord, parseJson } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { isTooDeep, limits } from '../../../platform/settings/limits.js';
import { clip } from '../../../platform/text.js';
import { isTimeUp, withTimeLimit } from '../../../platform/time-limit.js';
import { pick } from '../../json/jmespath.js';
import { jsonIn, parseExactly } from '../../json/json-text.js';

type Content = CallToolResult['content'];

/**
 * The JSON that a result holds, each with the items that stand beside it: its structured content, and then its text.
 * Several texts of JSON are one list, as Python's servers send one.
 */
export function sourcesIn({
  content,
  structuredContent,
}: CallToolResult): { value: unknown; others: Content }[] {
  const texts = content.map((item: unknown) => {
    const { text } = isRecord(item) ? (isRecord(item.resource) ? item.resource : item) : { text: '' };
    return typeof text === 'string' ? text : '';
  });
  if (sumBy(texts, ({ length }) => length) > limits.shrunkCharacters) return [];
  const split = (text: string): string[] => [...jsonIn(text)].map(({ start, end }) => text.slice(start, end));
  const jsons = attempt(() => withTimeLimit(limits.shrinkMs, () => texts.map(split)))[1] ?? [];
  const values = jsons.flat().map(parseExactly);
  const fromText = {
    value: values.length > 1 ? values : values[0],
    others: content.filter((_, index) => !jsons[index]?.length),
  };
  // The structured content has been parsed already, so only the text has every digit.
  const isSame =
    values.length === 1 && isDeepStrictEqual(structuredContent, parseJson(jsons.flat().join('')));
  const isWrappedText = isDeepStrictEqual(structuredContent, { result: texts.join('') });
  return [{ value: isSame || isWrappedText ? undefined : structuredContent, others: [] }, fromText].filter(
    ({ value }) => value && !isTooDeep(value),
  );
}

/** @returns the smaller result, or why there is none */
export function applySelect(
  result: CallToolResult,
  expression: string,
  t: Translate,
): CallToolResult | string {
  const sources = sourcesIn(result);
  if (sources.length === 0) return t('The result is not JSON, or is too large.');

  let reason = t('It matches nothing.');
  for (const { value, others } of sources) {
    const [error, text] = attempt<string | undefined, Error>(() => pick(value, expression));
    if (text) return { content: [...others, { type: 'text', text }] };
    if (isTimeUp(error ?? {})) return t('It ran for more than {selectMs} ms.', { selectMs: limits.selectMs });
    if (error) reason = t('It fails: {reason}', { reason: clip(error.message, 200) });
  }
  return reason;
}
