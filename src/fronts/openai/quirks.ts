// What some providers refuse in an ordinary request. Each is known by the refusal, since any host may serve any model.
import { isDeepStrictEqual } from 'node:util';
import type { Message } from '../../contracts/chat-messages.js';
import type { JsonObject } from '../../contracts/json.js';

export interface Quirk {
  complaint: RegExp;
  repair: (body: JsonObject) => JsonObject;
}

const QUIRKS: Quirk[] = [
  // OpenAI's reasoning models know only the newer name, and most other providers only the older.
  {
    complaint: /max_completion_tokens/,
    repair: ({ max_tokens, ...body }) => (max_tokens ? { max_completion_tokens: max_tokens, ...body } : body),
  },
  // With tools, DeepSeek wants the reasoning of every earlier turn, which most chat apps do not keep.
  {
    complaint: /reasoning_content/,
    repair: (body) => ({
      ...body,
      messages: (body.messages as Message[]).map((message) =>
        message.role === 'assistant'
          ? { ...message, reasoning_content: message.reasoning_content ?? '' }
          : message,
      ),
    }),
  },
  // OpenAI's newest models take tools on this API only with their reasoning off.
  { complaint: /reasoning_effort/, repair: (body) => ({ reasoning_effort: 'none', ...body }) },
  // The tool loop also expresses a choice by the tools that it offers.
  { complaint: /tool_choice/, repair: ({ tool_choice, ...body }) => body },
];

/** The quirk that a refusal names, if repairing it changes the request. */
export const quirkBehind = (refusal: string, body: JsonObject): Quirk | undefined =>
  QUIRKS.find(({ complaint, repair }) => complaint.test(refusal) && !isDeepStrictEqual(repair(body), body));
