import { isBridgeAddress } from '../../../contracts/bridge.js';
import type { JsonObject } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { limits } from '../../../platform/settings/limits.js';
import type { Answer } from '../../upstream/client.js';
import type { Call, Questioner, Ran, ServiceCall } from '../call.js';
import type { Caller } from '../caller.js';
import { turnsOf } from '../rules/answering.js';
import { isLink } from './links.js';
import { Question } from './question.js';

export interface DialogueHooks extends Pick<Questioner, 'sendLink'> {
  /** It is called at a call's first question. */
  onAsking(dialogue: Dialogue): void;
}

const CANCELLED: Answer = { action: 'cancel' };
const DECLINED: Answer = { action: 'decline' };

/**
 * One call and the questions that it raises. A question is the reply to whichever request of the caller is waiting, while
 * the call stays open at its service.
 */
export class Dialogue implements Questioner {
  ended!: Promise<Ran>;
  open?: Question;
  /** The call that the caller has named, such as a routine or the child of `confirm_call`. */
  named: Call;
  /** Those of all its questions. */
  readonly tickets: string[] = [];
  private waiting: { caller: Caller; resolve: (ran: Ran) => void }[] = [];
  private last?: Promise<Answer>;
  private count = 0;

  constructor(
    readonly call: Call,
    private readonly hooks: DialogueHooks,
    private readonly t: Translate,
  ) {
    this.named = call;
  }

  /** Clients of `/openai` have no id, so only the user's messages tell their conversations apart. */
  isOf(caller: Caller): boolean {
    const own = this.call.caller;
    const turn = turnsOf(own).at(-1);
    return own.front === caller.front && own.id === caller.id && (!turn || turnsOf(caller).includes(turn));
  }

  /** Whether a request of the caller will get the call's end. */
  get isAwaited(): boolean {
    return this.waiting.length > 0;
  }

  /** Gives the call's next question, or else its end. */
  next(caller: Caller): Promise<Ran> {
    return new Promise((resolve) => {
      this.waiting.push({ caller, resolve });
      void this.ended.then(resolve);
    });
  }

  close(answer: Answer): void {
    this.open?.close(answer);
    this.open = undefined;
  }

  sendLink(asker: ServiceCall, request: JsonObject): Promise<boolean> {
    return this.hooks.sendLink(asker, request);
  }

  /** Questions that come together are asked one after the other. */
  ask(asker: ServiceCall, request: JsonObject, signal?: AbortSignal): Promise<Answer> {
    if (++this.count > limits.questionsPerCall || JSON.stringify(request).length > limits.questionCharacters)
      return Promise.resolve(DECLINED);
    return (this.last = Promise.resolve(this.last).then(() => this.askNow(asker, request, signal)));
  }

  private async askNow(asker: ServiceCall, request: JsonObject, signal?: AbortSignal): Promise<Answer> {
    const { elicitation } = this.call.caller.input?.capabilities ?? {};
    const isForHost = Boolean(isLink(request) ? elicitation?.url : elicitation);
    if (isLink(request) && !isForHost && !(await this.sendLink(asker, request))) return DECLINED;
    if (!isForHost && !takesTickets(this.call)) return DECLINED;
    // Nobody waits after a question that was left unanswered.
    if (!this.isAwaited || signal?.aborted) return CANCELLED;

    const question = (this.open = new Question(asker, request, this.t));
    if (this.tickets.length === 0) this.hooks.onAsking(this);
    this.named = (asker.call.step && asker.call.parent) || asker.call;
    this.tickets.push(question.ticket);
    const withdraw = (): void => question.close(CANCELLED);
    signal?.addEventListener('abort', withdraw);
    for (const { caller, resolve } of this.waiting.splice(0))
      resolve(isForHost ? question.forHost() : question.tell(caller));
    const answer = await question.answered;
    signal?.removeEventListener('abort', withdraw);
    this.open = undefined;
    return answer;
  }
}

/** A call that was approved or set for later has no caller left, and a plain MCP client is not offered `continue_call`. */
const takesTickets = ({ node, consent, caller: { front, view } }: Call): boolean =>
  !consent &&
  (front === 'api' ||
    front === 'chat' ||
    (front === 'endpoint' && (view === 'voice' || isBridgeAddress(node.address))));
