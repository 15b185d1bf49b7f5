import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Translate } from '../../contracts/language.js';
import type { Clock } from '../../platform/time.js';
import { isFailure } from '../state/call-record.js';
import { dialectOf } from '../state/records.js';
import { nextPart } from './answers/parts.js';
import { shrink } from './answers/shrink.js';
import { stillRunningText } from './built-ins/continue-call.js';
import {
  type Adaptation,
  type Call,
  type Continuation,
  type Ran,
  type Reply,
  shortNameOf,
  textLimitsOf,
} from './call.js';
import { LateCalls } from './late-calls.js';
import { closedText } from './questions/question.js';
import { looksLikeCommand, textOfResult } from './replies.js';
import { isWithinBytes } from './text-size.js';
import { type Speech, Tickets, ticketScopeOf } from './tickets.js';
import type { WaitingLines } from './waiting-lines.js';

const NOT_RUN = new Set(['continued', 'refused', 'held']);

/** Fits replies to a caller's limits: one text, within its size and its deadline, with a ticket for whatever is left. */
export class Voice {
  private readonly lateCalls: LateCalls;

  constructor(
    private readonly tickets: Tickets,
    private readonly lines: WaitingLines,
    clock: Clock,
  ) {
    this.lateCalls = new LateCalls(clock);
  }

  /** Answers the repeat of a call that is still running, or whose result was never fetched, so that it does not run twice. */
  earlierRun(call: Call, t: Translate): Continuation | undefined {
    const late = call.caller.limits ? this.lateCalls.find(call) : undefined;
    if (!late) return undefined;
    const { ticketId, hasEnded } = late;
    const held = this.tickets.get(ticketScopeOf(call), ticketId);
    const speech = hasEnded || !held ? asEarlierResult(held, t) : held;
    return { status: 'continued', speech, ticketId, isRepeat: true };
  }

  /** A caller without limits gets a result as it is. What a ticket holds is always fitted. */
  async shapeReply(call: Call, running: Promise<Ran>, t: Translate): Promise<Reply> {
    const { limits, isGone } = call.caller;
    const ran = await (limits ? within(limits.deadlineMs, running) : running);
    // A result that cannot be delivered waits for the caller's repeat, as a late one does.
    if (!ran || (limits && !NOT_RUN.has(ran.status) && isGone?.()))
      return stillRunning(this.keepLate(call, running, t), t);
    if (ran.status === 'continued') return this.resume(call, ran, t);
    const { status, result, selected, rpcError, hasNews } = ran;
    if (limits) return { ...(await this.fit(call, await speechOf(ran, t), t)), status };
    ran.onTold?.(call.caller);
    return {
      status,
      result: selected ?? result,
      whole: selected && result,
      rpcError,
      hasNews,
      adaptations: [],
    };
  }

  private async resume(call: Call, continuation: Continuation, t: Translate): Promise<Reply> {
    const { ticketId = '', isRepeat } = continuation;
    const speech = await within(textLimitsOf(call).deadlineMs, Promise.resolve(continuation.speech));
    if (call.caller.isGone?.()) return stillRunning(ticketId, t);
    if (speech) this.lateCalls.forget(call.node.id, ticketId);
    if (speech && ticketId) this.lines.withdraw(call, ticketId);
    // A model that reads on through matches may name its words again, which is no new search.
    const find = continuation.find === speech?.cursor?.find ? undefined : continuation.find;
    // The rest of a long result stays under the ticket that was named. A repeat and a search get a new ticket, since
    // someone may still read on under the old one.
    const reply = speech
      ? await this.fit(call, speech, t, isRepeat || find ? '' : ticketId, find)
      : stillRunning(ticketId, t);
    return isRepeat ? { ...reply, adaptations: [...reply.adaptations, 'joined'] } : reply;
  }

  /** What does not fit stays under the given ticket, or under a new one. */
  private async fit(
    call: Call,
    speech: Speech,
    t: Translate,
    ticketId?: string,
    find?: string,
  ): Promise<Reply> {
    const { isError, cursor } = speech;
    if (speech.onTold?.(call.caller) === false)
      return this.fit(call, { text: closedText(t), isError: true }, t);
    const room = textLimitsOf(call).textBytes;
    const reply = (text: string, adaptations: Adaptation[]): Reply => ({
      status: isError ? 'error' : 'ok',
      result: resultOf(call, { text, isError }),
      adaptations,
    });

    let { text } = speech;
    const adaptations: Adaptation[] = [];
    if (!cursor) {
      const whole = looksLikeCommand(text) ? t('Result: {text}', { text }) : text;
      if (isWithinBytes(whole, room)) return reply(whole, []);
      text = await shrink(call.node.owner.id, whole);
      if (text !== whole) adaptations.push('shrunk');
      if (isWithinBytes(text, room)) return reply(text, adaptations);
    }
    const id = ticketId || this.tickets.newId(ticketScopeOf(call));
    const left = room - this.lines.reservedBytes(call);
    const { text: part, rest } = nextPart({ text, cursor }, { room: left, ticketId: id, find }, t);
    if (rest) this.tickets.put(ticketScopeOf(call), id, { ...rest, isError: false });
    return reply(part, rest ? [...adaptations, 'cut'] : adaptations);
  }

  /** @returns the ticket under which the result will wait */
  private keepLate(call: Call, running: Promise<Ran>, t: Translate): string {
    const speech = running.then((ran) => speechOf(ran, t));
    const id = this.tickets.newId(ticketScopeOf(call));
    this.tickets.put(ticketScopeOf(call), id, speech);
    const { standsFor = [] } = call;
    for (const each of [call, ...standsFor]) this.lateCalls.add(each, id, speech);
    // A question is for its caller alone, and any speaker of the node may get a line.
    if (call.caller.front === 'endpoint')
      void speech.then(
        ({ text, onTold }) =>
          onTold ||
          this.lines.addSoon(this.lines.outcomeOf(call.node, id, shortNameOf(standsFor[0] ?? call), text)),
      );
    return id;
  }
}

async function asEarlierResult(held: Speech | Promise<Speech> | undefined, t: Translate): Promise<Speech> {
  const speech = await held;
  if (speech?.onTold) return speech;
  const lead = t('This was not run again: the same call was made a moment ago, and has finished.');
  const result = speech
    ? t("The earlier call's result: {text}", { text: speech.text })
    : t('Its result is no longer held.');
  return { text: t.sentences(lead, result), isError: speech?.isError ?? false };
}

const stillRunning = (ticketId: string, t: Translate): Reply => ({
  status: 'ok',
  result: { content: [{ type: 'text', text: stillRunningText(ticketId, t) }] },
  adaptations: ['ticket'],
});

/** Undefined when time runs out. p-timeout builds an error with its stack for every call, which is too slow here. */
const within = <T>(ms: number, work: Promise<T>): Promise<T | undefined> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    work.finally(() => clearTimeout(timer)).then(resolve, reject);
  });

/** A failure must be plain from its text, since a relay drops the flag. The gateway's own sentences already are. */
function speechOf(ran: Ran, t: Translate): Speech | Promise<Speech> {
  if (ran.status === 'continued') return ran.speech;
  const result = textOfResult(ran.selected ?? ran.result, t);
  const text = ran.status === 'error' ? t('The tool failed: {result}', { result }) : result;
  return { text, isError: isFailure(ran.status), onTold: ran.onTold };
}

/** With `isError`, a relay throws the text away and speaks a stock phrase. */
const resultOf = ({ node }: Call, { text, isError }: Speech): CallToolResult => ({
  content: [{ type: 'text', text }],
  ...(isError && dialectOf(node) !== 'relay' && { isError }),
});
