import { useEffect, useRef, useState } from 'react';
import { mergeDelta, type Message } from '../../../../../src/contracts/chat-messages';
import { api, byId, refresh, type Schemas } from '../../api/client';
import { eventsOf } from '../../api/events';
import { explainError, explainFault } from '../../api/explain';

interface TurnEvent {
  messages?: Message[];
  delta?: object;
  message?: Message;
  error?: Schemas['Fault'];
}

interface Turn {
  text?: string;
  appContext?: string;
  /** How many messages were on screen. */
  after: number;
}

/** The turn that this page is following. */
interface Stream {
  /** Absent until the gateway has stored the text. */
  messages?: Message[];
  /** The message that the model is writing. */
  draft?: Message;
}

interface Turns extends Stream {
  messages: Message[];
  error?: string;
  isSending: boolean;
  /** Also true for a turn that another page began. */
  isRunning: boolean;
  /** Without a text, it asks for the last answer again. */
  send: (turn: Omit<Turn, 'after'>) => void;
  /** Whether the last text failed to arrive. */
  isUnsent: boolean;
}

/** The gateway runs a turn to its end whether or not this page stays. `onAccepted` is called once a text is stored. */
export function useTurns(conversation: Schemas['Conversation'], onAccepted: (text: string) => void): Turns {
  const [stream, setStream] = useState<Stream>();
  const [failure, setFailure] = useState<{ text: string; unsent?: Turn }>();
  const following = useRef<AbortController>(undefined);
  useEffect(() => () => following.current?.abort(), []);
  const messages = stream?.messages ?? (conversation.messages as Message[]);
  const storedError = messages.at(-1)?.shown?.error as Schemas['Fault'] | undefined;
  const { unsent } = failure ?? {};
  if (!stream && failure && !unsent && (conversation.isRunning || storedError)) setFailure(undefined);
  // Only the reply was lost. A text left in the box would be sent twice.
  if (
    unsent?.text &&
    messages.slice(unsent.after).some((each) => each.role === 'user' && each.content === unsent.text)
  ) {
    setFailure(undefined);
    onAccepted(unsent.text);
  }

  function apply({ messages, delta, message, error }: TurnEvent): void {
    if (error) return setFailure({ text: explainFault(error) });
    setStream((old) => ({
      messages: messages ?? (message ? [...(old?.messages ?? []), message] : old?.messages),
      draft: delta && mergeDelta(old?.draft ?? { role: 'assistant' }, delta),
    }));
  }

  async function run(turn: Turn, signal: AbortSignal): Promise<void> {
    const { nodeId, asSpeaker, offServiceIds } = conversation;
    const { response } = await api.POST('/api/conversations/{id}/turns', {
      ...byId(conversation.id),
      body: { ...turn, isDetached: true, expected: { nodeId, asSpeaker, offServiceIds } },
      parseAs: 'stream',
      signal,
    });
    if (turn.text) onAccepted(turn.text);
    // If the connection breaks, the turn goes on, and the live feed brings the rest.
    for await (const event of eventsOf<TurnEvent>(response)) apply(event);
  }

  function take(turn: Turn): void {
    following.current = new AbortController();
    setStream({});
    setFailure(undefined);
    void run(turn, following.current.signal)
      .catch((error) => setFailure({ text: explainError(error), unsent: turn }))
      .then(() => refresh(['/api/conversations', '/api/conversations/{id}']))
      .finally(() => setStream(undefined));
  }

  return {
    messages,
    draft: stream?.draft,
    error: failure?.text ?? (storedError && !stream ? explainFault(storedError) : undefined),
    isSending: Boolean(stream && !stream.messages),
    isRunning: stream ? Boolean(stream.messages) : conversation.isRunning,
    isUnsent: Boolean(unsent?.text),
    send: (turn) => take({ ...turn, after: messages.length }),
  };
}
