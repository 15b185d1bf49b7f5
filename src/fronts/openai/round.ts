// One request to the provider, streamed or not.
import { randomUUID } from 'node:crypto';
import { mergeDelta, type Message } from '../../contracts/chat-messages.js';
import { isRecord, type JsonObject, listIn, recordIn } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import { firstChoice, type Provider } from './provider.js';

export interface Delta {
  type: 'delta';
  chunk: JsonObject;
  delta: JsonObject;
}

interface Answer {
  completion: JsonObject;
  choice: JsonObject;
}

export interface Round extends Answer {
  message: Message;
}

export async function* askProvider(
  provider: Provider,
  body: JsonObject,
  signal: AbortSignal,
): AsyncGenerator<Delta, Round> {
  const answer = body.stream ? yield* streamed(provider, body, signal) : await whole(provider, body, signal);
  return { ...answer, message: tidy(answer.choice.message) };
}

async function whole(provider: Provider, body: JsonObject, signal: AbortSignal): Promise<Answer> {
  const completion = await provider.json('/chat/completions', body, signal);
  const choice = firstChoice(completion);
  if (!choice) throw new Problem('provider_broke_off');
  return { completion, choice };
}

async function* streamed(
  provider: Provider,
  body: JsonObject,
  signal: AbortSignal,
): AsyncGenerator<Delta, Answer> {
  let completion: JsonObject = {};
  let message = {};
  let finishReason: unknown;
  for await (const chunk of provider.stream(body, signal)) {
    const { delta, finish_reason } = firstChoice(chunk) ?? {};
    completion = { ...completion, ...chunk, usage: chunk.usage ?? completion.usage };
    finishReason ||= finish_reason;
    if (!isRecord(delta)) continue;
    message = mergeDelta(message, delta);
    yield { type: 'delta', chunk, delta };
  }
  finishReason ||= 'tool_calls' in message ? 'tool_calls' : 'stop';
  return { completion, choice: { index: 0, message, finish_reason: finishReason } };
}

/** The message as a provider takes it back: its calls with ids, and without their place in a stream. */
function tidy(given: unknown): Message {
  const { tool_calls: calls, ...rest } = recordIn(given);
  const toolCalls = listIn(calls)
    .filter(isRecord)
    .map(({ index, ...call }) => ({
      type: 'function',
      ...call,
      id: typeof call.id === 'string' && call.id ? call.id : `call_${randomUUID()}`,
    }));
  return {
    role: 'assistant',
    ...rest,
    content: rest.content ?? (toolCalls.length ? null : ''),
    ...(toolCalls.length > 0 && { tool_calls: toolCalls }),
  };
}
