// A curl command, as a browser or an API's documentation gives it, as the entry of a web service.
import { parseArgs } from 'node:util';
import { partition } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import { parse as parseLoosely, type ParseError } from 'jsonc-parser';
import { split } from 'shlex';
import { isRecord, type JsonObject, parseJson } from '../../contracts/json.js';
import { placeholderFor } from '../../contracts/placeholders.js';
import {
  parseBody,
  parseQuery,
  PLAIN_HEADERS,
  toolNameFor,
  type WebRequest,
} from '../../contracts/web-request.js';
import { OWN_HEADERS } from '../../engine/upstream/http/http-target.js';
import { Problem } from '../../platform/errors/problem.js';
import { credentialsInValues, isCredential, isKeyInPath } from '../../platform/secrets/masking.js';

export const CURL = /^[ \t]*(?:[$%>❯] +)?curl(?:\.exe)?[ \t]/m;

const valued = (short?: string) => ({ type: 'string', multiple: true, ...(short && { short }) }) as const;
const flag = (short?: string) => ({ type: 'boolean', ...(short && { short }) }) as const;

const USED = {
  request: valued('X'),
  url: valued(),
  header: valued('H'),
  user: valued('u'),
  cookie: valued('b'),
  referer: valued('e'),
  'user-agent': valued('A'),
  'oauth2-bearer': valued(),
  data: valued('d'),
  'data-raw': valued(),
  'data-binary': valued(),
  'data-ascii': valued(),
  'data-urlencode': valued(),
  json: valued(),
  form: valued('F'),
  'form-string': valued(),
  'upload-file': valued('T'),
  get: flag('G'),
  head: flag('I'),
};
/** They change only how curl reports, or ask for what is done anyway. */
const HARMLESS = {
  silent: flag('s'),
  'show-error': flag('S'),
  include: flag('i'),
  verbose: flag('v'),
  location: flag('L'),
  fail: flag('f'),
  globoff: flag('g'),
  compressed: flag(),
  'no-buffer': flag('N'),
  output: valued('o'),
  'write-out': valued('w'),
};
/** Named in a warning, as any unknown option is. They are listed so that their values are not taken for the URL. */
const IGNORED = {
  insecure: flag('k'),
  proxy: valued('x'),
  'max-time': valued('m'),
  'connect-timeout': valued(),
  retry: valued(),
  cacert: valued(),
  cert: valued('E'),
  key: valued(),
  resolve: valued(),
  'cookie-jar': valued('c'),
};

/** What a browser says of itself, of its cache, and of compression. */
const BROWSER_HEADERS =
  /^(sec-.*|accept-encoding|priority|pragma|cache-control|if-none-match|if-modified-since|dnt|upgrade-insecure-requests|authority)$/i;
/** As documentation marks what varies: `{city}`, `{{city}}` or `<city>`. */
const MARK = /^(?:\{\{?|<)([\p{L}\d_-]{1,40})(?:\}\}?|>)$/u;

const unreadable = (reason: string): Problem => new Problem('curl_unreadable', { reason }, 'text');

/** One for each command of the text. @throws Problem */
export const entriesInCurl = (text: string): { name: string; entry: JsonObject }[] =>
  text
    .split(new RegExp(`(?=${CURL.source})`, 'm'))
    .filter((part) => CURL.test(part))
    .map(entryOf);

function wordsOf(command: string): string[] {
  // Windows' cmd escapes with a caret.
  const plain = /^[^'"]*\^["\n]/.test(command)
    ? command.replace(/\^\n\n/g, '\n').replace(/\^(.)/gs, (_, next: string) => (next === '\n' ? ' ' : next))
    : command;
  const joined = plain
    .replace(CURL, '')
    .replace(/[ \t][\\`](?:[ \t]*\n|[ \t]+(?=-))/g, ' ')
    .replace(/ #[^"\n]*$/, (end) => (end.endsWith("'") ? end : ''));
  const words = attempt(() =>
    split(/["']/.test(joined) ? joined : joined.replace(/[“”]/g, '"').replace(/[‘’]/g, "'")),
  )[1];
  if (!words) throw unreadable('a quotation mark is not closed');
  const end = words.findIndex((word) => /^(\|\|?|&&?|;|[12]?>>?)$/.test(word));
  return end < 0 ? words : words.slice(0, end);
}

/** A shell's `$NAME` becomes our reference, where it is a value or ends one. */
const withReferences = (text: string): string =>
  text
    .replace(/^((?:Bearer )?)\$([a-z_]+)$/, '$1${$2}')
    .replace(/(?<=^|[ =/:]|\/bot)\$([A-Z_][A-Z\d_]+)(?=$|[&/:?])/g, '${$1}');

function entryOf(command: string): { name: string; entry: JsonObject } {
  const { values, positionals } = parseArgs({
    args: wordsOf(command),
    options: { ...USED, ...HARMLESS, ...IGNORED },
    strict: false,
  });
  const all = (...names: (keyof typeof USED)[]): string[] =>
    names.flatMap((name) => values[name] ?? []).filter((each) => typeof each === 'string');
  const address = [...all('url'), ...positionals].find((word) =>
    /^(https?:\/\/|\$|[\w-]+(\.[\w-]+)+([:/]|$)|localhost)/i.test(word),
  );
  if (!address) throw unreadable('it has no URL');
  const file =
    [...all('data', 'data-binary', 'json'), ...all('form').map((each) => each.replace(/^[^=]*=/, ''))].find(
      (each) => each.startsWith('@'),
    ) ?? all('upload-file')[0];
  if (file) throw new Problem('curl_reads_file', { name: file.replace(/^@/, '') }, 'text');

  const data = [
    ...all('data', 'data-raw', 'data-binary', 'data-ascii', 'json'),
    ...all('data-urlencode').map((each) => each.replace(/(?<==).*/s, encodeURIComponent)),
  ].join('&');
  const headers = headersIn(all);
  const sent = values.get ? {} : bodyOf(data, all('form', 'form-string'), headers['content-type']);
  const { host, base, path, query, subject } = partsOfUrl(withReferences(address), values.get ? data : '');
  const [plainHeaders, secretHeaders] = partition(
    Object.entries({ ...headers, ...(sent.type && { 'content-type': sent.type }) }),
    ([name, value]) =>
      PLAIN_HEADERS.test(name) ||
      (credentialsInValues({ [name]: value }).length === 0 &&
        !/auth|key|token|secret|session|sign|appcode/i.test(name)),
  );
  const method =
    all('request').at(-1)?.toUpperCase() ?? (values.head ? 'HEAD' : sent.body === undefined ? 'GET' : 'POST');
  const request = {
    name: toolNameFor(method, subject),
    description: '',
    method,
    path: path
      .split('/')
      .map((segment) =>
        segment
          .replace(/^:(\w+)$/, '{$1}')
          .replace(/\{\{?[^{}]+\}\}?|<[^<>]+>/g, (mark) => asArgument(mark) as string),
      )
      .join('/'),
    query: asArgument(parseQuery(query)),
    headers: asArgument(Object.fromEntries(plainHeaders)),
    body: asArgument(sent.body),
  } as WebRequest;

  const [, username, password] = /^([^:]*):?(.*)$/s.exec(withReferences(all('user').at(-1) ?? '')) ?? [];
  const unknown = Object.keys(values)
    .filter((name) => !(name in USED || name in HARMLESS))
    .map((name) => (name.length > 1 ? `--${name}` : `-${name}`));
  // It is not quoted, since it may be a key.
  if (positionals.some((word) => word !== address && word.trim())) unknown.push('text after the URL');
  return {
    name: host,
    entry: {
      type: 'web',
      url: base,
      headers: Object.fromEntries(secretHeaders),
      ...((username || password) && { auth: { type: 'basic', username, password } }),
      requests: [request],
      ...Object.fromEntries(unknown.map((name) => [name, true])),
    },
  };
}

/** Whatever is a key goes into the base, which is masked: in the query, or in the path with all that comes before it.
 * So does a parameter that is not UTF-8, since the base is sent as it is written. */
export function partsOfUrl(
  url: string,
  moreQuery = '',
): Record<'host' | 'base' | 'path' | 'query' | 'subject', string> {
  const [, scheme, authority = '', path = '', search = ''] =
    /^(\w+:\/\/)?([^/?#]*)([^?#]*)\??([^#]*)/.exec(url) ?? [];
  const [keys, query] = partition(`${search}&${moreQuery}`.split('&').filter(Boolean), (pair) =>
    [...new URLSearchParams(pair)].some(
      ([name, value]) => isCredential(name, '') || /^app_?(id|code)$/i.test(name) || value.includes('\ufffd'),
    ),
  );
  const segments = path.split('/');
  const inBase =
    segments.findLastIndex(
      (segment, index) => isKeyInPath(segment, segments[index - 1]) || segment.includes('${'),
    ) + 1;
  const rest = inBase ? ['', ...segments.slice(inBase)] : segments;
  const host = authority.replace(/.*@/, '');
  const start = scheme ?? (authority.startsWith('$') ? '' : 'http://');
  return {
    host,
    base: start + authority + segments.slice(0, inBase).join('/') + (keys.length ? `?${keys.join('&')}` : ''),
    path: rest.join('/'),
    query: query.join('&'),
    subject: (
      rest.findLast((segment) => /^[a-z][a-z_.-]{2,}$/i.test(segment))?.replace(/\.(json|php|do)$/, '') ??
      host.replace(/:.*/, '')
    ).slice(0, 40),
  };
}

function headersIn(all: (...names: (keyof typeof USED)[]) => string[]): Record<string, string> {
  const lines = [
    ...all('json').map(() => 'Content-Type: application/json'),
    ...all('cookie').flatMap((value) => (value.includes('=') ? `Cookie: ${value}` : [])),
    ...all('referer').map((value) => `Referer: ${value}`),
    ...all('user-agent').map((value) => `User-Agent: ${value}`),
    ...all('oauth2-bearer').map((value) => `Authorization: Bearer ${value}`),
    ...all('header'),
  ];
  return Object.fromEntries(
    lines.flatMap((line) => {
      const [, name, value = ''] = /^([^:\s]+)\s*:\s*(.+)$/s.exec(line) ?? [];
      return name && !OWN_HEADERS.test(name) && !BROWSER_HEADERS.test(name)
        ? [
            [
              name.toLowerCase(),
              withReferences(
                /^cookie$/i.test(name) ? value.trim().replace(/[^ -~]+/gu, encodeURIComponent) : value.trim(),
              ),
            ],
          ]
        : [];
    }),
  );
}

/** JSON with no content type is sent as JSON, although curl would call it a form. */
function bodyOf(data: string, fields: string[], type?: string): { body?: unknown; type?: string } {
  if (fields.length) {
    const pairs = fields.map(
      (field) => /^([^=]*)=?"?(.*?)"?(?:;type=.*)?$/s.exec(field)?.slice(1, 3) as [string, string],
    );
    return { body: parseQuery(new URLSearchParams(pairs).toString()), type: 'multipart/form-data' };
  }
  if (!data) return {};
  if (/^multipart/i.test(type ?? '')) throw unreadable('its body is a multipart form in raw text');
  const errors: ParseError[] = [];
  // Documentation has comments in its JSON, and many pages send JSON as a form.
  const json =
    /^\s*[[{]/.test(data) &&
    (parseJson(data) ? data : JSON.stringify(parseLoosely(data, errors, { allowTrailingComma: true })));
  if (json && errors.length === 0)
    return { body: parseBody(json), type: type && !/urlencoded/i.test(type) ? type : 'application/json' };
  if (type ? /urlencoded/i.test(type) : /^[^\s=&{["]+=/.test(data))
    return { body: parseQuery(withReferences(data)), type: 'application/x-www-form-urlencoded' };
  return { body: parseBody(data) };
}

/** What is marked as varying becomes an argument, unless it is a key: that is asked for. */
function asArgument(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => asArgument(item, key));
  if (isRecord(value)) return mapValues(value, asArgument);
  const name = typeof value === 'string' && MARK.exec(value)?.[1];
  if (!name) return value;
  return isCredential(key, '') || isCredential(name, '')
    ? `<${name}>`
    : placeholderFor(`arg.${name.replace(/^your[-_]/i, '')}`);
}
