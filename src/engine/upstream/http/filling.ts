// Puts a node's values into an HTTP service's settings, each encoded for its place.
import { mapValues } from 'es-toolkit/object';
import { textOf } from '../../../contracts/json.js';
import { fillText, type Lookup, placeholdersIn } from '../../../contracts/placeholders.js';
import { Problem } from '../../../platform/errors/problem.js';
import type { HttpAuth, HttpTarget } from './http-target.js';

export const encode = (value: unknown): string => encodeURIComponent(textOf(value).toWellFormed());

/** Some servers decode `%2F` or drop `;…` before they resolve dots, so dots count wherever they could then climb. */
export const leavesPath = (encodedSegment: string): boolean =>
  /^$|(^|%2f|%5c)(\.|%2e){1,2}($|;|%(2f|5c|3b))/i.test(encodedSegment);

/** @throws Problem */
export function fillUrl(url: string, lookup: Lookup): string {
  const [, path = '', query = ''] = /^([^?]*)(.*)$/s.exec(url) ?? [];
  const segments = path.split('/').map((segment) => {
    const [name] = placeholdersIn(segment);
    const filled = fillText(segment, lookup, encode);
    if (name && leavesPath(filled)) throw new Problem('value_unfit', { name });
    return filled;
  });
  return segments.join('/') + fillText(query, lookup, encode);
}

/** What a header cannot hold is percent-encoded. */
const forHeader = (text: string): string => text.replace(/[^\x20-\x7e]+/g, encode);

/** @throws Problem */
export function fillHttpTarget({ url, headers, auth }: HttpTarget, lookup: Lookup): HttpTarget {
  const fillAuth = (value: unknown, field: string): unknown =>
    typeof value === 'string' ? fillText(value, lookup, field === 'token' ? forHeader : undefined) : value;
  return {
    url: fillUrl(url, lookup),
    headers: mapValues(headers, (text, name) =>
      fillText(text, lookup, /^cookie$/i.test(name) ? encode : forHeader),
    ),
    auth: auth && (mapValues(auth, fillAuth) as HttpAuth),
  };
}
