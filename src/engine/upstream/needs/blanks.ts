// The places in a service's definition where a README has left something for the reader to fill in.
import { existsSync } from 'node:fs';
import { escapeRegExp } from 'es-toolkit/string';
import { type JsonObject, recordIn } from '../../../contracts/json.js';
import { isCredential } from '../../../platform/secrets/masking.js';
import { DRIVERS } from '../drivers/index.js';
import { inheritedBy } from '../drivers/program/inherited.js';

export interface Blank {
  /** Of the string that it is in, as `['env', 'API_KEY']`. */
  path: string[];
  start: number;
  /** Empty for a key that has no value at all. */
  text: string;
  /** What stands before it in its string, or else the argument before. */
  lead: string;
  /** Set for a reference to a variable that is not set. */
  variable?: string;
}

const WORD_START = String.raw`(?<![\w\p{sc=Han}-])`;
const PLACEHOLDERS = [
  // <your key>, but neither a shell's redirection, nor a mail address, nor the middle of a password.
  /(?<![a-z\d])<(?![\s/!])(?:[^<>@"\n]{1,80}|your[\w.@-]{1,60})(?<!\s)>/u,
  /\$\{[\w.:-]{1,80}\}|^\$[a-z_]{1,60}(?:key|token|secret)$/u,
  /(?:\{\{?|\[)(?:your[\w -]{1,60}|[\w-]{0,40}(?:key|token|secret))(?:\}\}?|\])/u,
  // A path is filled in whole.
  /(?<![^\s=:,])(?:[a-z]:)?(?:[\\/]?[\w-]{1,20}[\\/]){0,2}[\\/]?(?:path[\\/]to|(?:users|home)[\\/](?:username|your\w{0,20}))(?![\w-])[^:,]*?(?= -|[:,]|$)/u,
  /(?<=^|Bearer )(?:(?:(?:enter|insert|paste) )?your [\w ]{1,60}|(?:insert[-_])?api[-_]key|change[-_]?me)$/u,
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
    `${WORD_START}(?:(?:[\\w-]{0,20}|[在将从把][\\w\\p{sc=Han}]{0,20})[你您][\\w\\p{sc=Han} ]{0,20}的|[\\w\\p{sc=Han}-]{0,20}(?:请?填[写入]|请输入|替换[为成]))[\\w\\p{sc=Han} -]{0,40}`,
    'u',
  ),
];
const PLACEHOLDER = PLACEHOLDERS.map(({ source }) => source).join('|');

/** They hold no value that a person gives. */
const FIXED_FIELDS = new Set(['transport', 'unsetVariables', 'envFile', 'trustedCertificate']);

/** @param config how to reach a service, whether or not it is valid */
export function blanksIn(config: JsonObject, unsetVariables: string[] = []): Blank[] {
  const references = unsetVariables.map((name) => `\${${name}}`);
  const pattern = new RegExp([...references.map(escapeRegExp), PLACEHOLDER].join('|'), 'giu');
  // A program's own variables, and a shell's, are filled into its arguments when it starts.
  const isFilledLater = (text: string, [field]: string[]): boolean =>
    field === 'args' &&
    text.startsWith('${') &&
    text.slice(2, -1) in
      {
        ...inheritedBy({ inheritsEnv: config.inheritsEnv === true || undefined }),
        ...(config.env as object),
      };

  return stringsIn(config, []).flatMap(({ path, value, before }): Blank[] => {
    if (FIXED_FIELDS.has(path[0] ?? '')) return [];
    if (
      DRIVERS.some(({ prose }) => prose?.test(path.join('.'))) &&
      !references.some((each) => value.includes(each))
    )
      return [];
    if (!value)
      return path.length === 2 && isCredential(before.startsWith('-') ? before.trim() : (path[1] ?? ''), '')
        ? [{ path, start: 0, text: '', lead: before }]
        : [];
    return [...value.matchAll(pattern)].flatMap(({ 0: text, index: start }) => {
      const variable = unsetVariables[references.indexOf(text)];
      const isReal = !variable && (isFilledLater(text, path) || (/[\\/]/.test(value) && existsSync(value)));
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

/** A copy in which each blank has its replacement, and the rest of its string stays. */
export function replaceBlanks<Config extends object>(
  config: Config,
  replacements: [Blank, string][],
): Config {
  const copy = structuredClone(config);
  for (const [{ path, start, text }, value] of replacements.toSorted(([a], [b]) => b.start - a.start)) {
    const holder = path.slice(0, -1).reduce((parent, key) => parent[key] as JsonObject, copy as JsonObject);
    const key = path.at(-1) ?? '';
    const old = holder[key] as string;
    holder[key] = old.slice(0, start) + value + old.slice(start + text.length);
  }
  return copy;
}
