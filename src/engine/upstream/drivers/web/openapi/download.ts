import { Problem } from '../../../../../platform/errors/problem.js';
import type { Redact } from '../../../../../platform/secrets/redaction.js';
import { decodeText } from '../../../../../platform/text.js';
import type { ClientContext } from '../../../driver.js';
import { ServiceFailure } from '../../../failure.js';
import { readWhole } from '../../../http/http-body.js';
import { discard, httpSender, isAbort } from '../../../http/http-sender.js';
import { headersOf } from '../../../http/http-target.js';
import { failureOf } from '../answers.js';
import type { WebConfig } from '../web-config.js';

const DOWNLOAD_MS = 30_000;

/** The document's text. It is asked for with the service's credentials only at the origin of a base that the person gave. @throws Problem */
export async function documentText(
  config: WebConfig,
  redact: Redact,
  { tokens, connectTimeoutMs }: Partial<ClientContext> = {},
): Promise<string> {
  const { url, text = '' } = config.openapi ?? {};
  if (!url) return text;
  const target = new URL(url);
  const isAtBase = URL.parse(config.url)?.origin === target.origin;
  const headers = { ...(isAtBase && headersOf(config)), ...headersOf({ url, headers: {} }) };
  const send = httpSender({ ...config, url, headers, connectTimeoutMs, reach: config.reach });
  const request = {
    method: 'GET',
    headers: { accept: 'application/json, */*' },
    signal: AbortSignal.timeout(DOWNLOAD_MS),
  };
  try {
    let reply = await send(target, request);
    if (reply.status === 401 && isAtBase && tokens) {
      discard(reply);
      reply = await tokens.authorize(send)(target, request);
    }
    if (reply.status >= 300) throw await failureOf(reply, 'GET', redact);
    return decodeText(await readWhole(reply));
  } catch (error) {
    if (isAbort(error)) throw new Problem('document_unavailable', { reason: `> ${DOWNLOAD_MS / 1000} s` });
    if (!(error instanceof ServiceFailure)) throw error;
    const { code, params } = error.problem;
    const isAnswer = code === 'service_http_error' || code === 'service_rejected';
    throw isAnswer ? new Problem('document_unavailable', { reason: `HTTP ${params.status}` }) : error.problem;
  }
}
