import { type CallToolResult, INVALID_PARAMS } from '@modelcontextprotocol/client';
import { isRecord, type JsonObject, withoutNulls } from '../../contracts/json.js';
import { sayFault } from '../../contracts/faults.js';
import type { Translate } from '../../contracts/language.js';
import { Problem } from '../../platform/errors/problem.js';
import { redactDeep } from '../../platform/secrets/redaction.js';
import type { ServiceRecord } from '../state/records.js';
import { stepRedactor } from '../state/step-secrets.js';
import type { Answer, CallOptions } from '../upstream/client.js';
import { ServiceError, ServiceFailure } from '../upstream/failure.js';
import { applySelect } from './answers/select.js';
import {
  type Call,
  type CallOutcome,
  failure,
  mayBeGuessed,
  type ServiceCall,
  textLimitsOf,
} from './call.js';
import { isModel } from './caller.js';
import { afterQuestions, type Asked, withLinksSent } from './questions/outcome.js';
import { fittingSignature } from './signature.js';

/** Takes a call to the service that owns its tool, and brings back the result or the reason why there is none. */
export async function runAtService(
  prepared: ServiceCall,
  t: Translate,
  runLater?: CallOptions['runLater'],
): Promise<CallOutcome> {
  const outcome = await send(prepared, t, runLater);
  if (outcome.status === 'ok') return withSelection(outcome, prepared, t);
  const mayBeArguments = outcome.status === 'error' || outcome.rpcError?.code === INVALID_PARAMS;
  return mayBeGuessed(prepared.call) && mayBeArguments ? withSignature(outcome, prepared, t) : outcome;
}

/** Applies the tool's `select` for a model. Where the expression gives nothing, the model gets the whole result. */
async function withSelection(
  outcome: CallOutcome,
  { call, tool }: ServiceCall,
  t: Translate,
): Promise<CallOutcome> {
  const select = tool.binding.overrides[tool.original.name]?.select;
  // A step's result is always selected, so that a routine does the same whoever calls it.
  if (!select || !(call.step || isModel(call.caller)) || outcome.result.resultType === 'input_required')
    return outcome;
  const selected = await applySelect(call.node.owner.id, outcome.result, select, t).catch(
    (problem: Problem) => problem,
  );
  if (selected instanceof Problem)
    return failure('failed', sayFault(t, new Problem('answer_withheld', { reason: selected.toPhrase() })));
  return typeof selected === 'string'
    ? { ...outcome, adaptations: [...(outcome.adaptations ?? []), 'select_failed'], cause: selected }
    : { ...outcome, adaptations: [...(outcome.adaptations ?? []), 'selected'], selected };
}

/** Adds the tool's parameters to an error, for a model that may have guessed them. */
function withSignature(outcome: CallOutcome, { call, tool }: ServiceCall, t: Translate): CallOutcome {
  const signature = fittingSignature(tool.tool, textLimitsOf(call).textBytes / 2);
  const text = t('The tool is described as: {signature}', { signature });
  return {
    ...outcome,
    result: { ...outcome.result, content: [...outcome.result.content, { type: 'text', text }] },
  };
}

async function send(
  prepared: ServiceCall,
  t: Translate,
  runLater: CallOptions['runLater'],
): Promise<CallOutcome> {
  const { call, tool, args } = prepared;
  const { service, client, original, library } = tool;
  const { signal, onProgress, input } = call.caller;
  const asked: Asked[] = [];
  async function ask(request: JsonObject, withdrawn?: AbortSignal): Promise<Answer> {
    const question: Asked = { request };
    asked.push(question);
    return (question.answer = (await call.questioner?.ask(prepared, request, withdrawn)) ?? {
      action: 'decline',
    });
  }
  let outcome: CallOutcome;
  try {
    const options = {
      signal,
      onProgress,
      input,
      ask,
      runLater,
      builtIn: call.passOn?.builtIn,
      meta: call.meta,
      catalog: service.catalog,
      timeoutMs: service.definition.timeoutMs,
    };
    const result = await client.callTool(original, call.passOn?.args ?? args, options);
    outcome = {
      status: result.isError ? 'error' : 'ok',
      result: withPublicLinks(result, (uri) => library.publicUri(service.id, uri)),
    };
  } catch (error) {
    if (!(error instanceof ServiceFailure)) throw error;
    outcome = await withLinksSent(failed(error, service, t), prepared, t);
  }
  outcome = withoutEchoedSecrets(outcome, call);
  return asked.length ? afterQuestions(outcome, asked, t) : outcome;
}

/** A service may repeat what it was sent, and whoever hears a step's result must not learn its author's secrets. */
function withoutEchoedSecrets(outcome: CallOutcome, { step, arguments: args }: Call): CallOutcome {
  if (!step || Object.keys(step.masked).length === 0) return outcome;
  return { ...outcome, result: redactDeep(outcome.result, stepRedactor(args, step.masked)) };
}

function failed({ delivery, problem }: ServiceFailure, { name }: ServiceRecord, t: Translate): CallOutcome {
  const mayHaveRun = delivery === 'broken' || delivery === 'abandoned';
  const text = t.sentences(
    t('The call to {name} failed.', { name }),
    sayFault(t, problem),
    mayHaveRun && t('The tool may have run.'),
  );
  const rpcError = problem instanceof ServiceError && delivery !== 'unsent' ? problem.rpcError : undefined;
  return {
    ...failure('failed', text),
    isOurText: !('reason' in problem.params),
    rpcError,
    isUnsent: delivery === 'unsent',
  };
}

/** A link in a result must lead back to the service that gave it. Apart from nulls, nothing else is touched. */
function withPublicLinks(result: JsonObject, publicUri: (uri: string) => string): CallToolResult {
  if (result.resultType === 'input_required') return result as CallToolResult;
  const relink = (item: unknown): unknown =>
    isRecord(item) && item.type === 'resource_link' && typeof item.uri === 'string'
      ? { ...item, uri: publicUri(item.uri) }
      : item;
  return {
    ...withoutNulls(result),
    content: [result.content ?? []].flat().map((item) => relink(withoutNulls(item))),
  } as CallToolResult;
}
