// Why an input was refused, in both languages and without the validator's jargon.
import type { z } from 'zod';
import type { Translate } from '../../contracts/language.js';

const chinese = new Map<string, string>();

/**
 * A schema's own message. A schema can carry only the English sentence, by which the Chinese one is found again. Each
 * is kept for good, so call this only where a schema is declared, and never with a request's values.
 */
export function reason(english: string, inChinese: string): string {
  chinese.set(english, inChinese);
  return english;
}

export function describeIssue(issue: z.core.$ZodIssue, t: Translate): string {
  const inChinese = chinese.get(issue.message);
  if (inChinese) return t(issue.message, inChinese);
  switch (issue.code) {
    case 'invalid_type':
      return issue.message.endsWith('undefined')
        ? t('This is required.', '此项必填。')
        : wrongType(issue.expected, t);
    case 'too_small':
      return tooSmall(issue.origin, issue.minimum.toLocaleString('en'), t);
    case 'too_big':
      return tooBig(issue.origin, issue.maximum.toLocaleString('en'), t);
    case 'invalid_value':
      return oneOf(issue.values, t);
    case 'invalid_format':
      if (issue.format === 'url')
        return t(
          'This must be a URL that starts with https:// or http://.',
          '这里必须是以 https:// 或 http:// 开头的网址。',
        );
      if (issue.format === 'datetime')
        return t(
          'This must be a time such as 2026-01-31T08:00:00Z.',
          '这里必须是时间，例如 2026-01-31T08:00:00Z。',
        );
      break;
    case 'invalid_union':
      if ('options' in issue && Array.isArray(issue.options)) return oneOf(issue.options, t);
      break;
    case 'unrecognized_keys':
      return t(`There is no field ${issue.keys.join(', ')}.`, `没有 ${issue.keys.join('、')} 这个字段。`);
    default:
  }
  return t('This value is not accepted here.', '这里不接受这个值。');
}

function wrongType(expected: string, t: Translate): string {
  const kinds: Record<string, string> = {
    number: t('a number', '数字'),
    int: t('a whole number', '整数'),
    string: t('a text', '文本'),
    boolean: t('true or false', ' true 或 false'),
    array: t('a list', '列表'),
  };
  const kind = kinds[expected] ?? t('an object', '对象');
  return t(`This must be ${kind}.`, `这里必须是${kind}。`);
}

function tooSmall(origin: string, least: string, t: Translate): string {
  if (origin !== 'string' && origin !== 'array')
    return t(`This must be at least ${least}.`, `不能小于 ${least}。`);
  return least === '1'
    ? t('This is required.', '此项必填。')
    : t(`This needs a length of at least ${least}.`, `长度至少为 ${least}。`);
}

function tooBig(origin: string, most: string, t: Translate): string {
  if (origin === 'string') return t(`This has at most ${most} characters.`, `最多 ${most} 个字符。`);
  if (origin === 'array') return t(`This has at most ${most} items.`, `最多 ${most} 项。`);
  return t(`This must be at most ${most}.`, `不能大于 ${most}。`);
}

function oneOf(values: unknown[], t: Translate): string {
  const all = values.map(String).join(', ');
  return t(`This must be one of: ${all}.`, `只能是以下之一：${all}。`);
}
