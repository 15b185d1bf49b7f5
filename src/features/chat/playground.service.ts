import { Injectable } from '@nestjs/common';
import { mergeDelta, type Message } from '../../contracts/chat-messages.js';
import { type ChatRequest, ToolLoop } from '../../fronts/openai/tool-loop.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import type { Conversation } from '../../platform/database/generated/client.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { inMib, limits } from '../../platform/settings/limits.js';
import { ConversationsRepository } from './conversations.repository.js';

const LONGEST_TURN_MS = 10 * 60_000;

export interface Turn {
  /** Left out, the last answer is dropped and asked for again. */
  text?: string;
  /** What an App last wanted the model to know. */
  appContext?: string;
}

/** What the page receives: the messages so far, and then each piece and each finished message. */
export type TurnEvent = { messages: Message[] } | { delta: object } | { message: Message };

/** Runs the turns of stored conversations. A message's `shown` field is for the page, and never reaches the provider. */
@Injectable()
export class PlaygroundService {
  constructor(
    private readonly repository: ConversationsRepository,
    private readonly loop: ToolLoop,
    private readonly lock: DistributedLock,
  ) {}

  /** Whatever was said before a failure or a stop is kept. A conversation runs one turn at a time. */
  take(
    principal: Principal,
    id: string,
    turn: Turn,
    signal: AbortSignal,
    emit: (event: TurnEvent) => void,
  ): Promise<void> {
    return this.lock.run(
      `conversation ${id}`,
      () => this.run(principal, id, turn, signal, emit),
      LONGEST_TURN_MS,
    );
  }

  private async run(
    principal: Principal,
    id: string,
    { text, appContext }: Turn,
    signal: AbortSignal,
    emit: (event: TurnEvent) => void,
  ): Promise<void> {
    const conversation = await this.repository.find(principal, id);
    const { nodeId, asSpeaker, offServiceIds } = conversation;
    if (!nodeId) throw new Problem('node_not_found');
    const messages = JSON.parse(conversation.messages) as Message[];
    if (text !== undefined && Buffer.byteLength(conversation.messages) > limits.inputBytes)
      throw new Problem('conversation_too_long', { limit: inMib(limits.inputBytes) });
    if (text === undefined) messages.length = messages.findLastIndex(({ role }) => role === 'user') + 1;
    else
      messages.push(
        ...(appContext ? [{ role: 'user', content: appContext, shown: { isFromApp: true } }] : []),
        { role: 'user', content: text },
      );
    if (messages.length === 0)
      throw new Problem('invalid_input', { reason: 'There is nothing to retry. Send a text.' }, 'text');
    const request = this.requestOf(conversation, messages);
    const save = (): Promise<void> =>
      this.repository.update(principal, id, { messages: JSON.stringify(messages) });
    await this.repository.update(principal, id, {
      title:
        conversation.title ||
        text
          ?.slice(0, 60)
          .replace(/\p{Cc}/gu, ' ')
          .toWellFormed(),
      messages: JSON.stringify(messages),
    });
    emit({ messages });

    let draft: Partial<Message> = {};
    try {
      for await (const event of this.loop.run(principal, request, {
        nodeId,
        signal,
        asSpeaker,
        offServiceIds,
      })) {
        if (event.type === 'delta') {
          draft = mergeDelta(draft, event.delta);
          emit({ delta: event.delta });
          continue;
        }
        const message =
          event.type === 'result'
            ? { ...event.message, shown: { result: event.result, ms: event.ms } }
            : event.message;
        draft = {};
        messages.push(message);
        // Calls are saved only together with their results, since a provider refuses a history in which one is missing.
        if (event.type === 'answer') await save();
        emit({ message });
      }
    } catch (error) {
      if (draft.content) messages.push({ role: 'assistant', content: draft.content });
      await save();
      throw error;
    }
  }

  private requestOf(
    { model, systemPrompt, temperature, maxTokens }: Conversation,
    messages: Message[],
  ): ChatRequest {
    return {
      model,
      stream: true,
      temperature: temperature ?? undefined,
      max_tokens: maxTokens ?? undefined,
      messages: [
        ...(systemPrompt ? [{ role: 'system', content: systemPrompt }] : []),
        ...messages.map(({ shown, ...message }) => message),
      ],
    };
  }
}
