// The tool loop's rounds, presented to the caller as one completion.
import type { JsonObject } from '../../contracts/json.js';
import type { ChatEvent } from './tool-loop.js';

export async function asCompletion(events: AsyncIterable<ChatEvent>): Promise<JsonObject | undefined> {
  for await (const event of events) {
    if (event.type === 'answer')
      return {
        ...event.completion,
        choices: [{ ...event.choice, message: event.message }],
        usage: event.usage,
      };
  }
  return undefined;
}

/** Text passes as it comes. Calls are held back until it is known whose they are. */
export async function* asChunks(
  events: AsyncIterable<ChatEvent>,
  hasUsageChunk: boolean,
): AsyncIterable<JsonObject> {
  let identity: JsonObject | undefined;
  let gap = '';
  let hasText = false;
  for await (const event of events) {
    if (event.type === 'calls' && hasText) gap = '\n\n';
    if (event.type === 'delta') {
      const { tool_calls, role, ...delta } = event.delta;
      const { usage, choices, ...chunk } = event.chunk;
      if (!identity) delta.role = 'assistant';
      identity ??= {
        id: chunk.id,
        object: 'chat.completion.chunk',
        created: chunk.created,
        model: chunk.model,
      };
      if (typeof delta.content === 'string' && delta.content)
        [delta.content, gap, hasText] = [gap + delta.content, '', true];
      if (Object.values(delta).some(Boolean))
        yield {
          ...chunk,
          ...identity,
          choices: [{ ...(choices as JsonObject[])[0], delta, finish_reason: null }],
        };
    }
    if (event.type === 'answer') {
      const { message, choice, usage } = event;
      const delta = { tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
      yield {
        ...identity,
        choices: [{ index: 0, delta, finish_reason: choice.finish_reason }],
        usage: hasUsageChunk ? undefined : usage,
      };
      if (hasUsageChunk && usage) yield { ...identity, choices: [], usage };
    }
  }
}
