// Finds the blanks in a service's config.
import { existsSync } from 'node:fs';
import { escapeRegExp } from 'es-toolkit/string';
import { recordIn } from '../../../contracts/json.js';
import { isCredential } from '../../../platform/secrets/masking.js';
import type { ConnectionConfig } from '../../state/records.js';
import type { Blank } from '../blank.js';
import { driverOf } from '../driver.js';
import { VIETNAMESE_HINT, VIETNAMESE_NAME, VIETNAMESE_PATH } from './vietnamese-blanks.js';

const WORD_START = String.raw`(?<![\w\p{sc=Han}-])`;
/** The example or the explanation that follows a hint in words is a part of it. A URL's next parameter is not. */
const EXPLANATION = String.raw`(?:(?:[，（：；。]|[,:] | ?\(|,(?=\p{sc=Han}(?<![你您])))[^\n]{0,300}?(?=&\w{1,40}=|$))?`;
const KEY_WORDS = String.raw`(?:(?:api|access|app|secret|auth|bot)[-_ ]?)?(?:key|token|secret|password)`;
const BLANKS = [
  // <your key>, but neither a shell's redirection, nor a mail address, nor the middle of a password.
  /(?<![a-z\d])<(?![\s/!])(?:[^<>@"\n]{1,80}|your[\w.@-]{1,60})(?<!\s)>/u,
  /\$\{[\w.:-]{1,80}\}|^\$[a-z_]{1,60}(?:key|token|secret)$/u,
  /(?:\{\{?|\[)(?:your[\w -]{1,60}|[\w-]{0,40}(?:key|token|secret))(?:\}\}?|\])/u,
  // A path is filled in whole.
  new RegExp(
    String.raw`(?<![^\s=:,])(?:[a-z]:)?(?:[\\/]?[\w-]{1,20}[\\/]){0,2}[\\/]?(?:path[\\/]to|${VIETNAMESE_PATH}|(?:users|home)[\\/](?:username|your\w{0,20}))(?![\w-])[^:,]*?(?= -|[:,]|$)`,
    'u',
  ),
  new RegExp(
    `(?<=^|Bearer |Basic |=)(?!Bearer |Basic )(?:(?:(?:enter|insert|paste|put|add) )?your [\\w ]{1,60}|(?:[\\w ]{1,30} )?(?:key|token|secret|password|id|url) (?:goes )?here|(?:enter|insert|paste|put) (?:the )?${KEY_WORDS}|${VIETNAMESE_HINT})${EXPLANATION}(?=&\\w{1,40}=|$)`,
    'u',
  ),
  /(?<=^|Bearer )(?:api[-_ ]key|change[-_]?me)$/u,
  new RegExp(
    `${WORD_START}(?:paste|insert|put|fill(?:[-_]in)?|enter(?=[-_]api))[-_]${KEY_WORDS}(?:[-_]here)?(?![\\w.-])`,
    'u',
  ),
  new RegExp(VIETNAMESE_NAME, 'u'),
  /your[\w.-]{0,30}@[\w.-]{1,60}/u,
  // With any prefix, as in sk-YOUR_KEY, since a real key comes with its own.
  new RegExp(
    `${WORD_START}(?:(?:\\w{1,6}|replace)[-_]){0,3}your(?:[-_]|api|key|token|secret|access)[\\w-]{0,60}`,
    'u',
  ),
  new RegExp(
    `${WORD_START}(?:[\\w-]{0,60}(?:key|token|secret)[-_](?:goes[-_])?here|replace[-_](?:me|with[\\w-]{1,60}))(?![\\w-])`,
    'u',
  ),
  new RegExp(
    `${WORD_START}(?:[a-z]{1,8}[-_]){0,3}(?:x{3,64}(?:[-_]x{1,64}){0,8}|\\*{3,64}|(?<![a-z] )\\.{3}|(?<=Bearer )\\.{3})(?![\\w./*-])`,
    'u',
  ),
  new RegExp(
    `${WORD_START}(?:(?:[\\w-]{0,20}|[在将从把][\\w\\p{sc=Han}]{0,20})[你您][\\w\\p{sc=Han} ]{0,20}的|[\\w\\p{sc=Han}-]{0,20}(?:填(?:[写入上你您]|(?= ?[a-z]))|[请处里此]输入|(?:输入|粘贴|[改换][为成])[你您]|替换[为成]))[\\w\\p{sc=Han} -]{0,40}${EXPLANATION}`,
    'u',
  ),
];
const BLANK = BLANKS.map(({ source }) => source).join('|');

/** These fields hold no value that a person gives. */
const FIXED_FIELDS = new Set(['transport', 'unsetVariables', 'trustedCertificate']);

/** Each blank costs a look at the text before it. Any further ones are found once these have been filled. */
const MAX_BLANKS = 500;

/** @param config how to reach a service, whether or not it is valid */
export function blanksIn(config: ConnectionConfig, unsetVariables: string[] = []): Blank[] {
  const references = unsetVariables.map((name) => `\${${name}}`);
  const pattern = new RegExp([...references.map(escapeRegExp), BLANK].join('|'), 'giu');
  const { blanks } = driverOf(config);
  let count = 0;

  return stringsIn(config, []).flatMap(({ path, value, before }): Blank[] => {
    if (count >= MAX_BLANKS || FIXED_FIELDS.has(path[0] ?? '')) return [];
    if (blanks?.prose?.test(path.join('.')) && !references.some((each) => value.includes(each))) return [];
    if (!value)
      return path.length === 2 && isCredential(before.startsWith('-') ? before.trim() : (path[1] ?? ''), '')
        ? [{ path, start: 0, text: '', lead: before }]
        : [];
    // `matchAll` copies its pattern, which takes longer than a search.
    if (value.search(pattern) < 0) return [];
    const matches = [...value.matchAll(pattern)].slice(0, MAX_BLANKS - count);
    count += matches.length;
    return matches.flatMap(({ 0: text, index: start }) => {
      const variable = unsetVariables[references.indexOf(text)];
      const isReal =
        blanks?.isKept?.(config, { path, text, variable }) ||
        (!variable && /[\\/]/.test(value) && existsSync(value));
      return isReal ? [] : { path, start, text, lead: value.slice(0, start) || before, variable };
    });
  });
}

function stringsIn(
  value: unknown,
  path: string[],
  before = '',
): { path: string[]; value: string; before: string }[] {
  if (typeof value === 'string') return [{ path, value, before }];
  if (Array.isArray(value))
    return value.flatMap((item, index) =>
      stringsIn(item, [...path, `${index}`], index ? `${value[index - 1]} ` : ''),
    );
  return Object.entries(recordIn(value)).flatMap(([key, item]) => stringsIn(item, [...path, key]));
}
