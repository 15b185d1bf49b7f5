import { STATUS_CODES } from 'node:http';
import type { WebRequest } from '../../../../contracts/web-request.js';
import { messageOf, Problem } from '../../../../platform/errors/problem.js';
import { sandboxed } from '../../../../platform/sandbox/sandbox.js';
import type { Redact } from '../../../../platform/secrets/redaction.js';
import { limits } from '../../../../platform/settings/limits.js';
import { clip } from '../../../../platform/text.js';
import type { holdsFor, pickFrom } from '../../../json/jmespath.js';
import { ServiceFailure } from '../../failure.js';
import { bodyOf, failureOf, usefulPart } from '../../http/answers.js';
import type { HttpReply } from '../../http/http-sender.js';

const holds = sandboxed<typeof holdsFor>('holdsFor', 'answer');
const pick = sandboxed<typeof pickFrom>('pickFrom', 'answer');

const statusLine = ({ status }: HttpReply): string => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();

/** The text of the tool's result. A `select` that finds nothing leaves it whole. @throws ServiceFailure */
export async function resultOf(
  reply: HttpReply,
  method: string,
  { select, failsWhen }: Pick<WebRequest, 'select' | 'failsWhen'>,
  redact: Redact,
  ownerId: string,
): Promise<string> {
  // A 303 says that the request was carried out.
  if (reply.status >= 300 && reply.status !== 303) throw await failureOf(reply, method, redact);
  const text = redact(await bodyOf(reply));
  if (!text || (!select && !failsWhen)) return text || statusLine(reply);

  const json = text.length <= limits.shrunkCharacters ? text : '';
  const hasFailed =
    failsWhen &&
    (await holds(ownerId, json, failsWhen).catch((error: unknown) => {
      const reason = clip(messageOf(error), 200);
      throw new ServiceFailure(new Problem('failure_test_broken', { reason }), 'abandoned');
    }));
  if (hasFailed)
    throw new ServiceFailure(new Problem('service_error', { reason: usefulPart(text) }), 'refused');
  const picked = select && (await pick(ownerId, json, select).catch(withhold));
  // Picking undoes JSON's escapes, behind which a secret may have stood.
  return picked ? redact(picked) : text;
}

/** A `select` may hide fields from those who share the service, and they can keep the sandbox busy. @throws ServiceFailure */
function withhold(error: unknown): undefined {
  if (error instanceof Problem)
    throw new ServiceFailure(new Problem('answer_withheld', { reason: error.toPhrase() }), 'refused');
}
