import { STATUS_CODES } from 'node:http';
import { ReadableStream } from 'node:stream/web';
import { limits } from '../../../platform/settings/limits.js';
import { readStart, readWhole, streamOf } from './http-body.js';
import { type HttpOptions, httpSender } from './http-sender.js';

/**
 * Our HTTP as a `fetch`, for all that is not a call to a service.
 * @param isLong for a reader of a model's answer, which may be large and may be an event stream
 * @throws ServiceFailure, or the signal's own error
 */
export async function httpFetch(
  url: string | URL,
  { method = 'GET', headers: given, body, signal }: RequestInit,
  options: Pick<HttpOptions, 'reach' | 'trustedCertificate'>,
  { isLong = false } = {},
): Promise<Response> {
  const send = httpSender({ ...options, url: String(url), headers: {} });
  const reply = await send(new URL(url), {
    method,
    headers: Object.fromEntries(new Headers(given)),
    body: body instanceof URLSearchParams ? body.toString() : (body as string | undefined),
    signal,
  });
  const { status, headers } = reply;
  const maxBytes = isLong ? limits.replyBytes : limits.shortReplyBytes;
  const init = { status, statusText: STATUS_CODES[status], headers: headers as Record<string, string> };
  // Given the iterator itself, Node 20's Response crashes the process when a reader cancels just before the end.
  if (isLong && status === 200 && String(headers['content-type']).startsWith('text/event-stream'))
    return new Response(ReadableStream.from(streamOf(reply, maxBytes)), init);
  const whole = await (status >= 300 ? readStart(reply) : readWhole(reply, maxBytes));
  return new Response(whole.length ? whole : null, init);
}
