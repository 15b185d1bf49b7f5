import { STATUS_CODES } from 'node:http';
import { attempt } from 'es-toolkit/util';
import { parseJson } from '../../../../contracts/json.js';
import type { WebRequest } from '../../../../contracts/web-request.js';
import { Problem } from '../../../../platform/errors/problem.js';
import type { Redact } from '../../../../platform/secrets/redaction.js';
import { limits } from '../../../../platform/settings/limits.js';
import { clip } from '../../../../platform/text.js';
import { holds, pick } from '../../../json/jmespath.js';
import { parseExactly } from '../../../json/json-text.js';
import { ServiceFailure } from '../../failure.js';
import { bodyOf, failureOf, usefulPart } from '../../http/answers.js';
import type { HttpReply } from '../../http/http-sender.js';

const statusLine = ({ status }: HttpReply): string => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();

/** The text of the tool's result. A `select` that finds nothing leaves it whole. @throws ServiceFailure */
export async function resultOf(
  reply: HttpReply,
  method: string,
  { select, failsWhen }: Pick<WebRequest, 'select' | 'failsWhen'>,
  redact: Redact,
): Promise<string> {
  // A 303 says that the request was carried out.
  if (reply.status >= 300 && reply.status !== 303) throw await failureOf(reply, method, redact);
  const text = redact(await bodyOf(reply));
  if (!text || (!select && !failsWhen)) return text || statusLine(reply);

  const value =
    text.length <= limits.shrunkCharacters && parseJson(text) !== undefined ? parseExactly(text) : null;
  const [error, hasFailed] = attempt<boolean, Error>(() => Boolean(failsWhen && holds(value, failsWhen)));
  if (error)
    throw new ServiceFailure(
      new Problem('failure_test_broken', { reason: clip(error.message, 200) }),
      'abandoned',
    );
  if (hasFailed)
    throw new ServiceFailure(new Problem('service_error', { reason: usefulPart(text) }), 'refused');
  const picked =
    select &&
    attempt(() => pick(value, select) ?? (holds(value, `(${select}) == \`[]\``) ? '[]' : undefined))[1];
  // Picking undoes JSON's escapes, behind which a secret may have stood.
  return picked ? redact(picked) : text;
}
