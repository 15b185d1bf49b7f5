// Turns the reply of a plain HTTP server into a text or a failure.
import { STATUS_CODES } from 'node:http';
import { attempt } from 'es-toolkit/util';
import { isRecord, parseJson } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import { maskUrl } from '../../../platform/secrets/masking.js';
import type { Redact } from '../../../platform/secrets/redaction.js';
import { isTooDeep, limits } from '../../../platform/settings/limits.js';
import { clip, decodeText } from '../../../platform/text.js';
import { ServiceFailure } from '../failure.js';
import { readStart, readWhole } from './http-body.js';
import { discard, type HttpReply, redirectOf } from './http-sender.js';

const TEXT = /^$|^text\/|[/+](json|xml|yaml)\b|ndjson|javascript|x-www-form|x-yaml/i;
const REASON_CHARACTERS = 400;
/** The keys under which APIs say what went wrong. */
const ERROR_KEY =
  /^(err(or)?s?(_?(code|msg|message|description))?|code|msg|messages?|details?|title|reason|info)$/i;

/** Gives the body's text. Any other kind of body is only described, and not downloaded. */
export async function bodyOf(reply: HttpReply, read = readWhole): Promise<string> {
  const type = String(reply.headers['content-type'] ?? '');
  if (TEXT.test(type)) {
    const bytes = await read(reply);
    const charset = /charset="?([\w-]+)/i.exec(type)?.[1] ?? 'utf-8';
    return attempt(() => decodeText(bytes, charset))[1] ?? bytes.toString();
  }
  discard(reply);
  const name = /filename="?([^";]+)/i.exec(String(reply.headers['content-disposition']))?.[1];
  const size = reply.headers['content-length'];
  const facts = [name, type.split(';')[0], size && `${String(size)} bytes`].filter(Boolean).join(', ');
  return size === '0' || reply.status === 204
    ? ''
    : `[${type.startsWith('image/') ? 'An image' : 'A file'}, which cannot be shown here: ${facts}]`;
}

function complaintsIn(value: unknown, levels = 3): string[] {
  return Object.entries(isRecord(value) && levels ? value : {}).flatMap(([key, item]) =>
    ERROR_KEY.test(key) && (item ?? '') !== ''
      ? `${key}: ${typeof item === 'string' ? item : JSON.stringify(item)}`
      : complaintsIn(item, levels - 1),
  );
}

/** Gives the messages of an error's body if it is JSON, or its words if it is a page. */
export function usefulPart(text: string): string {
  const value = text.length > limits.errorBytes ? undefined : parseJson(text);
  const said =
    value && !isTooDeep(value)
      ? complaintsIn(value).join('; ') || JSON.stringify(value)
      : text.slice(0, 50_000);
  const words = /^\s*</.test(said) ? said.replace(/<(script|style)\b.*?(<\/\1>|$)|<[^<>]*>/gis, ' ') : said;
  return clip(words.replace(/\s+/g, ' ').trim(), REASON_CHARACTERS);
}

/** @throws ServiceFailure */
export async function failureOf(reply: HttpReply, method: string, redact: Redact): Promise<ServiceFailure> {
  const { status } = reply;
  const reason = usefulPart(redact(await bodyOf(reply, readStart))) || (STATUS_CODES[status] ?? '-');
  const next = redirectOf(reply);
  const problem = next
    ? new Problem('service_redirects', { status, url: redact(maskUrl(next.href)) })
    : new Problem(status === 401 ? 'service_rejected' : 'service_http_error', { status, reason });
  return new ServiceFailure(
    problem,
    method !== 'GET' && (status >= 500 || status === 302) ? 'broken' : 'refused',
  );
}
