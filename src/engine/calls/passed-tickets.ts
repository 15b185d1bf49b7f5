import { pick } from 'es-toolkit/object';
import { LRUCache } from 'lru-cache';
import { type JsonObject, recordIn } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { QUESTION_META } from '../../contracts/question.js';
import { HELD_META } from '../../contracts/rules.js';
import { passedBuiltInsOf } from '../toolset/passed-built-ins.js';
import { type Call, type CallOutcome, failure, type ServiceCall } from './call.js';
import { textOfResult } from './replies.js';
import { hasSpokenSince, turnsOf } from './rules/answering.js';
import { targetOf } from './rules/held-call.js';
import { ticketScopeOf } from './tickets.js';

const LIFETIME_MS = 20 * 60_000;
const MAX_TICKETS = 10_000;
const MAX_CHARACTERS = 16 * 1024 * 1024;

interface Passed {
  call: Pick<Call, 'name' | 'arguments' | 'consent' | 'step'>;
  /** In a chat, the user's message after which it was given. */
  turn?: string;
}

/** The tickets that another Switchboard has given to our nodes. Only the node that got one may use it. */
export class PassedTickets {
  private readonly byKey = new LRUCache<string, Passed>({
    max: MAX_TICKETS,
    ttl: LIFETIME_MS,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ call }) => JSON.stringify(call).length,
  });
  /** The node that first got each ticket of a service. */
  private readonly firstNodes = new LRUCache<string, string>({ max: MAX_TICKETS, ttl: LIFETIME_MS });

  /** Notes the ticket in a result. A call that waits for a person there is held, and has not failed. */
  note(prepared: ServiceCall, outcome: CallOutcome, t: Translate): CallOutcome {
    const { call, tool } = prepared;
    if (!passedBuiltInsOf(tool.original)) return outcome;
    const { isError, ...result } = outcome.result;
    const stated = recordIn(result._meta?.[HELD_META] ?? result._meta?.[QUESTION_META]).ticket;
    // A reply that was fitted to voice has its ticket only at the end of its text, which a tool's echo could imitate.
    const ticket =
      typeof stated === 'string' ? stated : /ticket (\w{6})$/.exec(textOfResult(result, t).slice(-20))?.[1];
    if (!ticket) return outcome;
    const { serviceId } = tool;
    const first = this.firstNodes.get(`${serviceId} ${ticket}`) ?? call.node.id;
    if (!stated && first !== call.node.id) return outcome;
    this.firstNodes.set(`${serviceId} ${ticket}`, first);
    const key = `${ticketScopeOf(call)} ${ticket}`;
    const turn = this.byKey.get(key)?.turn ?? turnsOf(call.caller).at(-1);
    const consent = call.consent ?? { verdict: 'allow', target: targetOf(prepared) };
    this.byKey.set(key, { call: { ...pick(call, ['name', 'arguments', 'step']), consent }, turn });
    // A routine must not go on as if the step had run.
    if (!stated || call.step) return outcome;
    return {
      ...outcome,
      status: 'held',
      result: call.caller.agrees.by === 'program' ? outcome.result : result,
    };
  }

  /** @returns the call that takes a built-in's arguments to whoever gave the ticket, or a refusal, or else nothing */
  callFor(
    call: Call,
    builtIn: string,
    ticket: string,
    args: JsonObject,
    t: Translate,
  ): Call | CallOutcome | undefined {
    const passed = this.byKey.get(`${ticketScopeOf(call)} ${ticket}`);
    if (!passed) return undefined;
    const { turn } = passed;
    // The other Switchboard sees no chat, so it cannot know whether the user has answered.
    const isAnswer = builtIn === 'confirm_call' || args.answer !== undefined;
    if (isAnswer && turn && !hasSpokenSince(turn, call.caller))
      return failure('refused', t('The answer was not sent, because the user has not answered yet.'));
    const { node, caller } = call;
    return { ...passed.call, node, caller, passOn: { builtIn, args: { ...args, ticket }, isAnswer } };
  }
}
