// A service may ask its user to open a URL, as to sign in. Whoever is in the room must not hear it.
import { type JsonObject, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';

export const isLink = ({ mode }: JsonObject): boolean => mode === 'url';

/** The URL of such a request, if a browser can open it. */
export function urlOf({ url }: JsonObject): string | undefined {
  const parsed = URL.parse(textOf(url));
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed.href : undefined;
}

export const withoutLinks = (text: string, t: Translate): string =>
  text.replace(/https?:\/\/[!-~]+/gi, () => t('[a link]'));
