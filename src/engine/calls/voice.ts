import type { CallToolResult } from '@modelcontextprotocol/client';
import { isRecord } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { dialectOf } from '../state/records.js';
import { CONTINUE_CALL } from '../toolset/names.js';
import type { Adaptation, Call, CallOutcome } from './call.js';
import { fittingStart, jsonBytes, looksLikeCommand, textOfResult } from './replies.js';
import { type Speech, TICKET_LENGTH, Tickets } from './tickets.js';

/** A reply's frame, but for its id and its text. */
const FRAME_BYTES = '{"jsonrpc":"2.0","id":,"result":{"content":[{"type":"text","text":""}],"isError":true}}'
  .length;

export interface VoiceCall extends Call {
  /** The request's id, which takes up room in the reply. */
  requestId: string | number;
}

export interface VoiceReply {
  result: CallToolResult;
  adaptations: Adaptation[];
  isError?: boolean;
}

/** Fits replies to a voice endpoint: one text, within its size and its patience, with a ticket for whatever is left. */
export class Voice {
  private readonly tickets = new Tickets();
  /** The tickets of the calls that are still running, by node, tool and arguments. */
  private readonly overdue = new Map<string, string>();

  /** Calls `run`, unless this asks after a call that has run or is running. */
  async reply(call: VoiceCall, run: () => Promise<CallOutcome>, t: Translate): Promise<VoiceReply> {
    const { node } = call;
    if (call.name === CONTINUE_CALL) {
      // Models pass the whole phrase too, and in any case.
      const id =
        /(\w+)\W*$/.exec((JSON.stringify(call.arguments.ticket) ?? '').slice(-40).toLowerCase())?.[1] ?? '';
      const unknown = t(
        'The call failed: this ticket is unknown or has expired.',
        '调用失败：这个 ticket 不存在或已过期。',
      );
      return this.deliver(call, this.tickets.get(node.id, id) ?? { text: unknown, isError: true }, t, id);
    }

    const twinId = this.overdue.size ? this.overdue.get(keyOf(call)) : undefined;
    const twin = twinId && this.tickets.get(node.id, twinId);
    if (!twin)
      return this.deliver(
        call,
        run().then((ending) => speechOf(ending, t)),
        t,
      );
    const reply = await this.deliver(call, twin, t, twinId);
    return { ...reply, adaptations: [...reply.adaptations, 'joined'] };
  }

  private async deliver(
    call: VoiceCall,
    coming: Speech | Promise<Speech>,
    t: Translate,
    knownId?: string,
  ): Promise<VoiceReply> {
    const { node } = call;
    const speech = await within(node.deadlineMs, Promise.resolve(coming));
    if (!speech) {
      const id = knownId ?? this.hold(call, Promise.resolve(coming));
      const text = t(
        `The call is still running. Do not repeat it. To get its result, call ${CONTINUE_CALL} with ticket ${id}`,
        `调用仍在运行，请不要重复调用。要获取结果，请调用 ${CONTINUE_CALL} 并传入 ticket ${id}`,
      );
      return { result: resultOf(call, { text, isError: false }), adaptations: ['ticket'] };
    }

    const room = node.maxReplyBytes - FRAME_BYTES - Buffer.byteLength(JSON.stringify(call.requestId));
    const text = looksLikeCommand(speech.text) ? t('Result: ', '结果：') + speech.text : speech.text;
    if (text.length <= room && jsonBytes(text) <= room)
      return { result: resultOf(call, { ...speech, text }), adaptations: [], isError: speech.isError };

    // Only the reader of a ticket moves it on. Two callers who share a running call each get their own.
    const id =
      call.name === CONTINUE_CALL && knownId?.length === TICKET_LENGTH
        ? knownId
        : this.tickets.newId(node.id);
    const footer = t(
      `\n\n[Cut here] For the rest, call ${CONTINUE_CALL} with ticket ${id}`,
      `\n\n[未完] 要获取后续内容，请调用 ${CONTINUE_CALL} 并传入 ticket ${id}`,
    );
    const part = fittingStart(text, room - jsonBytes(footer));
    this.tickets.put(node.id, id, { text: text.slice(part.length), isError: false });
    return {
      result: resultOf(call, { ...speech, text: part + footer }),
      adaptations: ['cut'],
      isError: speech.isError,
    };
  }

  private hold(call: VoiceCall, running: Promise<Speech>): string {
    const id = this.tickets.newId(call.node.id);
    const key = keyOf(call);
    this.tickets.put(call.node.id, id, running);
    this.overdue.set(key, id);
    void running.then(() => this.overdue.get(key) === id && this.overdue.delete(key));
    return id;
  }
}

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
const speechOf = ({ outcome, result }: CallOutcome, t: Translate): Speech => ({
  text: (outcome === 'error' ? t('The tool failed: ', '工具执行失败：') : '') + textOfResult(result, t),
  isError: outcome !== 'ok',
});

/** With `isError`, a relay throws the text away and speaks a stock phrase. */
const resultOf = ({ node }: Call, { text, isError }: Speech): CallToolResult => ({
  content: [{ type: 'text', text }],
  ...(isError && dialectOf(node) !== 'relay' && { isError }),
});
