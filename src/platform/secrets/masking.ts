import { mapValues } from 'es-toolkit/object';
import { words } from 'es-toolkit/string';
import { escapeRegExp } from 'es-toolkit/string';
import { isNumber } from '../../contracts/long-number.js';
import { wholePlaceholder } from '../../contracts/placeholders.js';
import { Problem } from '../errors/problem.js';

/** Stands for a secret in everything that we show. An edit that sends it back keeps the secret. */
export const MASK = '***';

const SECRET_NAME =
  /(key|token|secret|passw(or)?d|pass|pwd|auth(orization)?|credentials?|cookie|sig(nature)?|^[as]k)$/i;

/** Last words that end like a secret's name and are mostly none. Any other with such an ending is one, as `AMAPKEY` is. */
const HARMLESS_WORD =
  /(^| )((by|com|over|under|sur|tres|high|low|band)pass|(mon|don|tur|hoc|joc|whis)key|(sort|primary|foreign|partition|cache|public|shortcut|hot) ?key)$/i;

/** Settings that a name such as `AUTH` or `USE_TOKEN` takes. */
const SWITCH = /^(true|false|null|none|enabled?|disabled?|default|required|optional|bearer|oauth2?)$/i;

/** Whether a value has a long run in which letters change often with digits, or with capitals. */
const hasRandomRun = (value: string): boolean =>
  (value.match(/[a-z\d+/]{12,}/gi) ?? []).some(
    (run) => (run.match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]/g) ?? []).length >= 4,
  );

/** Under a harmless name the value decides, since some services do call their secret a primary key or a bypass. */
const hasSecretName = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) &&
  !SWITCH.test(value) &&
  (!HARMLESS_WORD.test(words(name).join(' ')) || hasRandomRun(value));

const PATH = /^(\.{0,2}\/|~|[a-z]:\\)[^+=!@#$]*$/i;

/** Whether a value is a long run of letters and digits, as keys are and words, versions and paths are not. */
function looksLikeKey(value: string): boolean {
  // A Telegram bot's, which stands in the path.
  if (/^bot\d+:[\w-]{20,}$/.test(value)) return true;
  if (!/^[\w+=.%~-]{12,}$/.test(value)) return false;
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value) || /^(sk|pk|ms)[-_]/.test(value)) return true;
  return value
    .split(/[-_.]/)
    .some((run) => run.length >= 12 && (run.match(/\d[a-z]|[a-z]\d/gi) ?? []).length >= 2);
}

const isNamedSecret = (name: string, value: string): boolean =>
  hasSecretName(name, value) && !PATH.test(value);

/** Whether a named value is a credential, by its name or by its look. */
export const isCredential = (name: string, value: string): boolean =>
  isNamedSecret(name, value) || looksLikeKey(value);

/** Rewrites the parts of a URL that can hold a secret. Each part comes with a name for its place. */
function replaceUrlParts(url: string, replace: (value: string, place: string) => string): string {
  const [, scheme = '', user, host = '', path = '', query = ''] =
    /^([^:/?]+:\/\/)?(?:([^/?]*)@)?([^/?]*)([^?]*)(.*)$/s.exec(url) ?? [];
  const segments = path.split('/').map((segment, index) => replace(segment, `/${index}`));
  const parameters = query.replace(
    /(?<=[?&])([^=&]*=)?([^&]+)/g,
    (_, name = '', value: string) => `${name}${replace(value, `?${name}`)}`,
  );
  return `${scheme}${user ? `${replace(user, '@')}@` : ''}${host}${segments.join('/')}${parameters}`;
}

/** Whether it only says where a node's own value goes, as `Bearer {{credential.key}}` does. */
export const isOnlyPlaceholder = (value: string): boolean =>
  wholePlaceholder(value.replace(/^(bearer|basic|token) /i, '')) !== undefined;

/** Hides the user and password, every query value, and path segments that look like keys. */
export const maskUrl = (url: string): string => maskMarkedUrl(url, []);

/** @param marked further segments to hide */
export const maskMarkedUrl = (url: string, marked: string[]): string =>
  replaceUrlParts(url, (value, place) =>
    (place.startsWith('/') && !looksLikeKey(value) && !marked.includes(value)) || isOnlyPlaceholder(value)
      ? value
      : MASK,
  );

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const OBJECT_ID = /^[\da-f]{24}$/i;

/** An id that follows the name of a collection, as in `/items/ID`, is not a key. A webhook's id is one. */
export const isKeyInPath = (segment: string, before = ''): boolean =>
  !segment.includes('?') &&
  maskUrl(`/${segment}`) !== `/${segment}` &&
  !(
    (UUID.test(segment) || OBJECT_ID.test(segment)) &&
    before.endsWith('s') &&
    !/hook|key|token/i.test(before)
  );

/** A value that is marked as plain is shown, unless it holds a credential. */
export const maskValues = (
  record: Record<string, string>,
  plainNames: string[] = [],
): Record<string, string> =>
  mapValues(record, (value, name) =>
    isOnlyPlaceholder(value) ||
    (plainNames.includes(name) && credentialsInValues({ [name]: value }).length === 0)
      ? value
      : MASK,
  );

export const originOf = (url?: string | null): string | undefined => URL.parse(url ?? '')?.origin;

/** Puts the stored secrets back where an edited URL still has masks. @throws Problem if it leads to another host */
export function unmaskUrl(edited: string, stored: string | null | undefined, field: string): string {
  const url = unmaskUrlForAnyHost(edited, stored, field);
  if (url !== edited && originOf(url) !== originOf(stored)) throw new Problem('secret_moved', {}, field);
  return url;
}

/** For secrets that the same request has brought along, and that are therefore the person's to send anywhere. */
export function unmaskUrlForAnyHost(
  edited: string,
  stored: string | null | undefined,
  field: string,
): string {
  if (stored && edited === maskUrl(stored)) return stored;
  const parts = new Map<string, string>();
  replaceUrlParts(stored ?? '', (value, place) => (parts.set(place, value), value));
  return replaceUrlParts(edited, (value, place) => unmask(value, parts.get(place), field));
}

export const unmaskValues = (
  edited: Record<string, string>,
  stored: Record<string, string> | undefined,
  field: string,
): Record<string, string> => mapValues(edited, (value, name) => unmask(value, stored?.[name], field));

/** A key that is left out or left masked is the stored one, for as long as its URL stays on its host. @throws Problem */
export function unmaskKey(
  edited: { key?: string; url: string },
  stored: { key?: string; url?: string },
  field: string,
): string {
  const isKept = (edited.key ?? MASK) === MASK;
  if (isKept && stored.key && originOf(edited.url) !== originOf(stored.url))
    throw new Problem('secret_moved', {}, field);
  return unmask(edited.key ?? stored.key ?? '', stored.key, field);
}

export function unmask(edited: string, stored: string | undefined, field: string): string {
  if (edited !== MASK) return edited;
  if (stored === undefined) throw new Problem('mask_without_secret', {}, field);
  return stored;
}

export function credentialsInUrl(url: string): string[] {
  const found: string[] = [];
  replaceUrlParts(url, (value, place) => {
    if (place === '@') found.push(value, value.slice(value.indexOf(':') + 1));
    else if (isCredential(place.replace(/^\?|=$/g, ''), value)) found.push(value);
    return value;
  });
  return found;
}

/** `name=value` or `"name": "value"`, as in JSON, a connection string or a header. Quotes may be escaped. */
const NAME = /(?<![\w-])([\w-]{1,64})\\?["']? ?[:=] ?(?:\\?["'])?(?:(?:Bearer|Basic) )?/;
const VALUE = /(?<=")[^"\\]+|(?<=')[^'\\]+|[^\s"'\\;,&{}[\]]+/;
const NAMED_VALUE = new RegExp(`${NAME.source}(${VALUE.source})`, 'gi');

/** The values in a text whose names say that they are credentials. */
export const credentialsInText = (text: string): string[] =>
  [...text.matchAll(NAMED_VALUE)].flatMap(([, name = '', value = '']) =>
    isNamedSecret(name, value) ? value : [],
  );

/** In what a tool is sent or says, a bare `key` is mostly a button or an entry of a map, so its value decides. */
const isSecretInCall = (name: string, value: string): boolean =>
  name.toLowerCase() === 'key'
    ? !/^[\p{L}\s_+.:/-]*\d{0,4}$/u.test(value) || looksLikeKey(value) || hasRandomRun(value)
    : hasSecretName(name, value);

/** An everyday word and a colon before further words, as in `pass: me the salt`. A longer word may be a secret. */
const PROSE = /^(pass|token|cookie|secret|signature): [a-z]{1,5} \p{L}$/iu;

/** Masks those values where they stand, however short. One may stand inside another value, as in `url=…?token=abc`. */
export function maskNamedValues(text: string): string {
  if (!/[:=]/.test(text)) return text;
  const names = new RegExp(NAME.source, 'gi');
  const value = new RegExp(VALUE.source, 'y');
  let masked = '';
  let done = 0;
  for (let match; (match = names.exec(text));) {
    const [, name = ''] = match;
    if (!SECRET_NAME.test(name)) continue;
    value.lastIndex = names.lastIndex;
    const [found] = value.exec(text) ?? [];
    if (!found || !isSecretInCall(name, found) || PROSE.test(text.slice(match.index, value.lastIndex + 2)))
      continue;
    masked += text.slice(done, names.lastIndex) + MASK;
    done = names.lastIndex = value.lastIndex;
  }
  return masked + text.slice(done);
}

/** A replacer for `stringifyWith` that does the same. */
export function maskNamedValue(name: string, value: unknown): unknown {
  if (typeof value !== 'string' && !isNumber(value)) return value;
  if (isSecretInCall(name, String(value))) return MASK;
  return typeof value === 'string' ? maskNamedValues(value) : value;
}

/** These names mean nothing else, as `pass`, `token` and `key` may. */
const PASSWORD_NAME =
  /(passw(or)?d|passphrase|pwd|authorization|(api|access|auth|client|private|refresh|secret)[-_]?(key|token|secret))$/i;

/** A replacer for `JSON.stringify` that masks only a field which is called a password, and no part of any text. */
export const maskPassword = (name: string, value: unknown): unknown =>
  (typeof value === 'string' || isNumber(value)) && PASSWORD_NAME.test(name) ? MASK : value;

/** The credentials among headers or variables. Of `Bearer abc`, that is `abc`. */
export const credentialsInValues = (record: Record<string, string>): string[] =>
  Object.entries(record).flatMap(([name, whole]) => {
    if (/^[a-z][\w+.-]*:\/\//i.test(whole)) return credentialsInUrl(whole);
    const value = whole.replace(/^(bearer|basic|token)\s+/i, '');
    return [...(value !== whole || isCredential(name, value) ? [value] : []), ...credentialsInText(whole)];
  });

/** The credentials on a command line: `--key abc`, `--key=abc`, `KEY=abc`, `Authorization: Bearer abc`, or in a URL. */
export const credentialsInArgs = (args: string[]): string[] =>
  args.flatMap((arg, index) => credentialsInArg(arg, args[index - 1] ?? ''));

export function credentialsInArg(arg: string, before: string): string[] {
  // A shell's script is also a command line of its own.
  const isScript = /^-[a-z]*c$/.test(before) && /\s/.test(arg);
  return [...credentialsInWord(arg, before), ...(isScript ? credentialsInArgs(arg.split(/[\s'"]+/)) : [])];
}

function credentialsInWord(arg: string, before: string): string[] {
  const [, name, value] = /^([\w-]+)(?:=|:(?!\/\/|\\) *)(.+)$/s.exec(arg) ?? [];
  if (name && value) return [...credentialsInValues({ [name]: value }), ...credentialsInText(arg)];
  const flag = before.startsWith('-') ? before : '';
  return arg && !arg.startsWith('-') ? credentialsInValues({ [flag]: arg }) : [];
}

/** @param marked further arguments, or values of `--flag=`, to hide */
export function maskArgs(args: string[], marked: string[] = []): string[] {
  const secrets = credentialsInArgs(args).filter((secret) => secret && !isOnlyPlaceholder(secret));
  return args.map((arg) => {
    const [flag = ''] = /^--[\w-]+=/.exec(arg) ?? [];
    if (marked.includes(arg.slice(flag.length))) return flag + MASK;
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), arg);
  });
}

/**
 * A masked argument is known by its masked form and, where several share that, by the argument before it. One that was
 * edited around its masks gets the secrets of the one stored argument that has left the list.
 */
export function unmaskArgs(edited: string[], stored: string[], marked: string[] = []): string[] {
  const shown = maskArgs(stored, marked);
  const gone = shown.flatMap((arg, at) => (arg.includes(MASK) && !edited.includes(arg) ? at : []));
  return edited.map((arg, index) => {
    if (!arg.includes(MASK)) return arg;
    const place = shown.findIndex((each, at) => each === arg && shown[at - 1] === edited[index - 1]);
    const source = gone.length === 1 ? gone[0] : gone.find((at) => at === index);
    const kept =
      stored[place < 0 ? shown.indexOf(arg) : place] ??
      (source === undefined ? undefined : refill(arg, shown[source] ?? '', stored[source] ?? ''));
    return unmask(MASK, kept, 'args');
  });
}

/** Each mask must keep the characters on both sides of it, or it may be the start of a new secret. */
function refill(edited: string, shown: string, stored: string): string | undefined {
  const [before, after] = [shown.split(MASK), edited.split(MASK)];
  const edges = (parts: string[]): string =>
    parts
      .slice(1)
      .map((part, at) => `${parts[at]?.slice(-1)} ${part.charAt(0)}`)
      .join();
  if (edges(before) !== edges(after)) return undefined;
  const secrets = new RegExp(`^${before.map(escapeRegExp).join('(.+?)')}$`, 's').exec(stored)?.slice(1);
  return secrets && after.map((part, at) => part + (secrets[at] ?? '')).join('');
}
