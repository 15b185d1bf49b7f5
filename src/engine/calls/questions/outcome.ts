// What a service's questions change in the outcome of its call.
import { ProtocolErrorCode } from '@modelcontextprotocol/client';
import { type JsonObject, listIn, recordIn, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { redactDeep } from '../../../platform/secrets/redaction.js';
import { clip } from '../../../platform/text.js';
import type { Answer } from '../../upstream/client.js';
import { type CallOutcome, failure, type ServiceCall } from '../call.js';
import { isLink, withoutLinks } from './links.js';

const MAX_LINKS = 3;

export interface Asked {
  request: JsonObject;
  answer?: Answer;
}

/** Says that a question got no answer, which the result may not. A link that the result repeats is taken out. */
export function afterQuestions(outcome: CallOutcome, asked: Asked[], t: Translate): CallOutcome {
  const urls = asked.flatMap(({ request }) => (isLink(request) && textOf(request.url ?? '')) || []);
  const hide = (text: string): string =>
    urls.reduce((rest, url) => rest.replaceAll(url, () => t('[a link]')), text);
  const result = redactDeep(outcome.result, hide);
  const unanswered = asked.find(({ answer }) => answer?.action !== 'accept');
  const question = clip(withoutLinks(textOf(unanswered?.request.message ?? ''), t), 200);
  // Its caller has heard a question that was cancelled, and this text may become a line for any speaker of the node.
  const text =
    unanswered?.answer?.action === 'decline'
      ? t("The service's question got no answer: {question}", { question })
      : t("The service's question was cancelled before it got an answer.");
  return {
    ...outcome,
    result: unanswered ? { ...result, content: [...result.content, { type: 'text', text }] } : result,
    isOurText: false,
    isUnanswered: Boolean(unanswered),
    adaptations: ['asked'],
  };
}

/** A service of a 2025 version may refuse a call until its user has opened a link. An MCP host shows that link itself. */
export async function withLinksSent(
  outcome: CallOutcome,
  prepared: ServiceCall,
  t: Translate,
): Promise<CallOutcome> {
  const { call, tool } = prepared;
  const { code, data } = outcome.rpcError ?? {};
  if (
    code !== Number(ProtocolErrorCode.UrlElicitationRequired) ||
    (call.caller.front === 'mcp' && !call.step)
  )
    return outcome;
  let isSent = false;
  for (const request of listIn(recordIn(data).elicitations).slice(0, MAX_LINKS))
    isSent = (await call.questioner?.sendLink(prepared, recordIn(request))) || isSent;
  const text = t.sentences(
    t('The call to {name} failed.', { name: tool.service.name }),
    isSent
      ? t('Its user must first open a link, which has been sent to the owner. Call again when that is done.')
      : t('Its user must first open a link, which could not be sent to the owner.'),
  );
  return { ...failure('failed', text), adaptations: ['asked'] };
}
