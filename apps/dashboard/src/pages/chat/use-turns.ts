import { EventSourceParserStream } from 'eventsource-parser/stream';
import { useEffect, useRef, useState } from 'react';
import { type Message, mergeDelta } from '../../../../../src/contracts/chat-messages';
import { api, byId, type Schemas } from '../../api/client';
import { explainError, explainFault } from '../../api/explain';

interface TurnEvent {
  messages?: Message[];
  delta?: object;
  message?: Message;
  error?: Schemas['Fault'];
}

interface Turns {
  messages: Message[];
  /** The message that the model is writing. */
  draft?: Message;
  error?: string;
  isRunning: boolean;
  /** With no text, it retries. `onAccepted` is called once the text is stored. */
  take: (turn: { text?: string; appContext?: string }, onAccepted?: () => void) => void;
  stop: () => void;
}

export function useTurns(conversation: Schemas['Conversation']): Turns {
  const [state, setState] = useState<Omit<Turns, 'take' | 'stop'>>({
    messages: conversation.messages,
    isRunning: false,
  });
  const running = useRef<AbortController>(undefined);
  const stop = (): void => running.current?.abort();
  useEffect(() => stop, []);

  const apply = ({ messages, delta, message, error }: TurnEvent): void =>
    setState((old) => ({
      ...old,
      messages: messages ?? (message ? [...old.messages, message] : old.messages),
      draft: delta ? mergeDelta(old.draft ?? { role: 'assistant' }, delta) : error && old.draft,
      error: error && explainFault(error),
    }));

  async function run(
    body: Parameters<Turns['take']>[0],
    signal: AbortSignal,
    onAccepted?: () => void,
  ): Promise<void> {
    const { response } = await api.POST('/api/conversations/{id}/turns', {
      ...byId(conversation.id),
      body,
      parseAs: 'stream',
      signal,
    });
    onAccepted?.();
    const reader = response.body
      ?.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .getReader();
    for (let next = await reader?.read(); next?.value; next = await reader?.read())
      apply(JSON.parse(next.value.data) as TurnEvent);
  }

  const take: Turns['take'] = (turn, onAccepted) => {
    const { signal } = (running.current = new AbortController());
    setState((old) => ({ messages: old.messages, isRunning: true }));
    void run(turn, signal, onAccepted)
      .catch((error) =>
        setState((old) => ({ ...old, error: signal.aborted ? undefined : explainError(error) })),
      )
      // As the gateway does, keep the words of an answer that was cut short.
      .finally(() =>
        setState(({ messages, draft, error }) => ({
          messages: draft?.content ? [...messages, { role: 'assistant', content: draft.content }] : messages,
          error,
          isRunning: false,
        })),
      );
  };

  return { ...state, take, stop };
}
