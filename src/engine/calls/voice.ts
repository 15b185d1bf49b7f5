import type { CallToolResult } from '@modelcontextprotocol/client';
import { isRecord } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { dialectOf } from '../state/records.js';
import { cutHereText, stillRunningText } from './built-ins/continue-call.js';
import type { Call, CallOutcome, Continuation, Reply } from './call.js';
import { fittingStart, jsonBytes, looksLikeCommand, textOfResult } from './replies.js';
import { type Speech, Tickets } from './tickets.js';

/** A reply's frame, but for its id and its text. */
const FRAME_BYTES = '{"jsonrpc":"2.0","id":,"result":{"content":[{"type":"text","text":""}],"isError":true}}'
  .length;

const isSpoken = ({ view, frameId }: Call): boolean => view === 'voice' && frameId !== undefined;

/** Fits replies to a voice endpoint: one text, within its size and its deadline, with a ticket for whatever is left. */
export class Voice {
  /** The tickets of the calls that are past their deadline and still running, by node, tool and arguments. */
  private readonly overdue = new Map<string, string>();

  constructor(private readonly tickets: Tickets) {}

  /** The overdue call that this one repeats, if there is one. */
  earlierRun(call: Call): Continuation | undefined {
    const ticketId = this.overdue.size && isSpoken(call) ? this.overdue.get(keyOf(call)) : undefined;
    const speech = ticketId && this.tickets.get(call.node.id, ticketId);
    return speech ? { status: 'continued', speech, ticketId, isRepeat: true } : undefined;
  }

  /** A result that is not for voice passes as it is. What a ticket holds is always for voice. */
  async shapeReply(call: Call, running: Promise<CallOutcome | Continuation>, t: Translate): Promise<Reply> {
    const ran = await (isSpoken(call) ? within(call.node.deadlineMs, running) : running);
    if (!ran)
      return stillRunning(
        this.hold(
          call,
          running.then((late) => speechOf(late, t)),
        ),
        t,
      );
    if (ran.status === 'continued') return this.resume(call, ran, t);
    return isSpoken(call)
      ? this.fit(call, await speechOf(ran, t), t)
      : { result: ran.result, adaptations: [] };
  }

  private async resume(call: Call, continuation: Continuation, t: Translate): Promise<Reply> {
    const { ticketId = '', isRepeat } = continuation;
    const speech = await within(call.node.deadlineMs, Promise.resolve(continuation.speech));
    // Only the reader of a ticket moves it on. Two callers who share a running call each get their own.
    const reply = speech ? this.fit(call, speech, t, isRepeat ? '' : ticketId) : stillRunning(ticketId, t);
    return isRepeat ? { ...reply, adaptations: [...reply.adaptations, 'joined'] } : reply;
  }

  /** What does not fit stays under the given ticket, or under a new one. */
  private fit(call: Call, speech: Speech, t: Translate, ticketId?: string): Reply {
    const { node, frameId = 0 } = call;
    const { isError } = speech;
    const room = node.maxReplyBytes - FRAME_BYTES - Buffer.byteLength(JSON.stringify(frameId));
    const text = looksLikeCommand(speech.text) ? t('Result: ', '结果：') + speech.text : speech.text;
    if (text.length <= room && jsonBytes(text) <= room)
      return { result: resultOf(call, { text, isError }), adaptations: [], isError };

    const id = ticketId || this.tickets.newId(node.id);
    const footer = cutHereText(id, t);
    const part = fittingStart(text, room - jsonBytes(footer));
    this.tickets.put(node.id, id, { text: text.slice(part.length), isError: false });
    return { result: resultOf(call, { text: part + footer, isError }), adaptations: ['cut'], isError };
  }

  private hold(call: Call, running: Promise<Speech>): string {
    const id = this.tickets.newId(call.node.id);
    const key = keyOf(call);
    this.tickets.put(call.node.id, id, running);
    this.overdue.set(key, id);
    void running.then(() => this.overdue.get(key) === id && this.overdue.delete(key));
    return id;
  }
}

const stillRunning = (ticketId: string, t: Translate): Reply => ({
  result: { content: [{ type: 'text', text: stillRunningText(ticketId, t) }] },
  adaptations: ['ticket'],
});

/** Undefined when time runs out. p-timeout builds an error with its stack for every call, which showed in the profile. */
const within = <T>(ms: number, work: Promise<T>): Promise<T | undefined> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    work.finally(() => clearTimeout(timer)).then(resolve, reject);
  });

/** The same for the same arguments in any order. */
const keyOf = ({ node, name, arguments: args }: Call): string =>
  JSON.stringify([node.id, name, args], (_, value: unknown) =>
    isRecord(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

/** A failure must be plain from its text, since a relay drops the flag. The gateway's own sentences already are. */
function speechOf(ran: CallOutcome | Continuation, t: Translate): Speech | Promise<Speech> {
  if (ran.status === 'continued') return ran.speech;
  const prefix = ran.status === 'error' ? t('The tool failed: ', '工具执行失败：') : '';
  return { text: prefix + textOfResult(ran.result, t), isError: ran.status !== 'ok' };
}

/** With `isError`, a relay throws the text away and speaks a stock phrase. */
const resultOf = ({ node }: Call, { text, isError }: Speech): CallToolResult => ({
  content: [{ type: 'text', text }],
  ...(isError && dialectOf(node) !== 'relay' && { isError }),
});
