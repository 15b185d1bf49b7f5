// What both HTTP transports make of a reply.
import { STATUS_CODES } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { createParser, type ParserCallbacks } from 'eventsource-parser';
import { looksLikeOpenApi } from '../../../../contracts/pasted.js';
import { phrase } from '../../../../contracts/language.js';
import { Problem } from '../../../../platform/errors/problem.js';
import { maskUrl } from '../../../../platform/secrets/masking.js';
import { ServiceFailure } from '../../failure.js';
import { readBody, readStart } from '../../http/http-body.js';
import { type HttpReply, redirectOf } from '../../http/http-sender.js';

const utf8 = new TextDecoder();

const BOM = /^\ufeff/;
const EVENT_STREAM = /^\s*(event|data|id|retry)?:/;
const NOT_A_DOCUMENT = /^[^{[<]/;
const ID_LINE = /^id:.{0,999}\r?\n/gm;
/** This many characters show whether a body is an event stream. */
const START_LENGTH = 6;

/**
 * Reads a reply as an event stream if it starts like one, since its content type is often missing or wrong.
 * @returns its text, if it is anything else
 * @throws ServiceFailure
 */
export async function readEvents(
  reply: HttpReply,
  { onEvent, onRetry }: Pick<ParserCallbacks, 'onEvent' | 'onRetry'>,
): Promise<string | undefined> {
  const decoder = new StringDecoder();
  let hasEnded = false;
  let isFlushing = false;
  const parser = createParser({
    onRetry,
    onEvent(event) {
      hasEnded = true;
      // An event that the stream ended in may be cut short, so it must not be resumed from.
      onEvent?.(isFlushing ? { ...event, id: undefined } : event);
    },
  });
  const pattern = String(reply.headers['content-type']).startsWith('text/event-stream')
    ? NOT_A_DOCUMENT
    : EVENT_STREAM;
  let text = '';
  let start = '';
  await readBody(reply, (chunk) => {
    const piece = start ? decoder.write(chunk) : decoder.write(chunk).replace(BOM, '');
    text += piece;
    if (start.length < START_LENGTH) start = (start + piece).trimStart().slice(0, START_LENGTH);
    if (!pattern.test(start)) return false;
    // Comments that keep a stream alive must not add up to a reply that is too large.
    hasEnded = /\n\r?\n$/.test(text.slice(-3));
    // The parser passes over an event that has only an id.
    parser.feed(text.replace(ID_LINE, '$&data:\n'));
    text = '';
    return hasEnded;
  });
  if (!pattern.test(start)) return text;
  // Some services leave out the blank line after their last event.
  isFlushing = true;
  parser.feed('\n\n');
  return undefined;
}

/** The error for a status other than 2xx. The SDK decides from its own class which protocol a service speaks. */
export async function refusalOf(reply: HttpReply): Promise<Error> {
  const { status, url } = reply;
  const text = utf8.decode(await readStart(reply));
  const next = redirectOf(reply);
  if (next) {
    // A service behind a proxy that ends TLS often believes that it is on plain HTTP.
    if (url.protocol === 'https:' && next.hostname === url.hostname) next.protocol = 'https:';
    return new ServiceFailure(
      new Problem('service_redirects', { status, url: maskUrl(next.href) }),
      'refused',
    );
  }
  const statusText = STATUS_CODES[status];
  return new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, {
    status,
    statusText,
    text,
  });
}

const FEED =
  /<(rss|rdf:RDF)[\s>]|<(\w+:)?feed\s[^<>]*Atom|jsonfeed\.org\\?\/version|<link\s[^<>]*((rss|atom)\+xml|feed\+json)/i;

function offerFor(text: string): string | undefined {
  if (looksLikeOpenApi(text)) return 'openapi';
  if (FEED.test(text)) return 'feed';
  return /^\s*[[{]/.test(text) && !text.includes('"jsonrpc"') ? 'json' : undefined;
}

/** Gives the problem for a body that holds no message. Its `offer` says what other kind of service it could be. */
export function notMcp({ headers }: HttpReply, text: string): ServiceFailure {
  const type = String(headers['content-type'] ?? 'no content type').split(';')[0];
  const offer = offerFor(text);
  const reason = !text.trim()
    ? 'an empty reply'
    : offer === 'feed'
      ? phrase('a news feed, or a page that links to one')
      : /^\s*</.test(text)
        ? 'a web page'
        : offer === 'openapi'
          ? 'an OpenAPI document'
          : `${type}, not JSON-RPC`;
  return new ServiceFailure(new Problem('service_not_mcp', { reason, ...(offer && { offer }) }), 'broken');
}
