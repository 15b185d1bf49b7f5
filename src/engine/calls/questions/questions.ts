import { Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit/object';
import { type JsonObject, recordIn } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { logError } from '../../../platform/logging/log.js';
import { PreferenceStore } from '../../state/preference-store.js';
import { Toolsets } from '../../toolset/toolsets.js';
import type { Answer } from '../../upstream/client.js';
import { type Call, failure, type Ran, type ServiceCall, shortNameOf } from '../call.js';
import { repeatKeyOf } from '../late-calls.js';
import { textOfResult } from '../replies.js';
import { ticketScopeOf } from '../tickets.js';
import { WaitingLines } from '../waiting-lines.js';
import { Dialogue, type DialogueHooks } from './dialogue.js';
import { urlOf } from './links.js';
import { closedText, HOST_STATE } from './question.js';

type Origin = Pick<Call, 'node' | 'caller'>;

/** The calls that have raised a question and have not ended. They are open at their services, so only this process knows them. */
@Injectable()
export class Questions implements DialogueHooks {
  /** Sends a link to the owner of a call's node. */
  onLink?: (asker: ServiceCall, message: string, url: string) => Promise<void>;
  private readonly byScope = new Map<string, Set<Dialogue>>();

  constructor(
    private readonly toolsets: Toolsets,
    private readonly lines: WaitingLines,
    private readonly preferences: PreferenceStore,
  ) {}

  onAsking(dialogue: Dialogue): void {
    const scope = ticketScopeOf(dialogue.call);
    const own = this.byScope.get(scope) ?? new Set();
    this.byScope.set(scope, own.add(dialogue));
    void dialogue.ended.then((ran) => {
      if (own.delete(dialogue) && own.size === 0) this.byScope.delete(scope);
      if (!dialogue.isAwaited) this.tellEnd(dialogue, ran);
    });
  }

  async sendLink(asker: ServiceCall, request: JsonObject): Promise<boolean> {
    const url = urlOf(request);
    if (!url || !this.onLink) return false;
    return this.onLink(asker, typeof request.message === 'string' ? request.message : '', url).then(
      () => true,
      (error: unknown) => (logError("A service's link", error), false),
    );
  }

  /** Whether a question waits for this caller's answer. */
  waitFor(origin: Origin): boolean {
    return this.of(origin).some(({ open }) => open);
  }

  /** Answers a host's call that brings an answer, and a model's repeat of a call that has asked, which must not run twice. */
  earlierRun(call: Call, t: Translate): Promise<Ran> | undefined {
    const { requestState, inputResponses } = call.caller.input ?? {};
    if (typeof requestState === 'string' && requestState.startsWith(HOST_STATE)) {
      const dialogue = this.of(call).find(({ open }) => HOST_STATE + open?.ticket === requestState);
      const answer = { action: 'cancel', ...recordIn(inputResponses?.question) } as Answer;
      return dialogue
        ? this.answer(dialogue, answer, call)
        : Promise.resolve(failure('failed', closedText(t)));
    }
    if (call.caller.agrees.by === 'program') return undefined;
    const dialogue = this.of(call).find(({ call: first, named, open }) =>
      [first, named, open?.asker.call].some(
        (earlier) => earlier && repeatKeyOf(earlier) === repeatKeyOf(call),
      ),
    );
    return dialogue && this.follow(dialogue, call);
  }

  /** Takes what `continue_call` was given for a ticket. @returns nothing if that is no ticket of this caller's questions */
  continue(call: Call, ticket: string, { answer, decline }: JsonObject): Promise<Ran> | undefined {
    const dialogue = this.of(call).find(({ tickets }) => tickets.includes(ticket));
    if (!dialogue) return undefined;
    const { open } = dialogue;
    if (open?.ticket !== ticket || (answer === undefined && decline !== true))
      return this.follow(dialogue, call);
    const taken = decline === true ? ({ action: 'decline' } as const) : open.take(call.caller, answer);
    return 'action' in taken ? this.answer(dialogue, taken, call) : Promise.resolve(asFollowUp(taken));
  }

  /** No answer could reach a process that is stopping. */
  cancelAll(): void {
    for (const own of this.byScope.values()) for (const { open } of own) open?.close({ action: 'cancel' });
  }

  /** An answer makes the tool go on, so it is sent only while the node still has that tool. */
  private async answer(dialogue: Dialogue, answer: Answer, call: Call): Promise<Ran> {
    const { serviceId, original } = dialogue.open?.asker.tool ?? {};
    const isOffered = this.toolsets
      .of(call.node, call.caller.view)
      .offered.some((entry) => entry.serviceId === serviceId && entry.original.name === original?.name);
    dialogue.close(isOffered ? answer : { action: 'cancel' });
    return this.follow(dialogue, call);
  }

  private async follow(dialogue: Dialogue, call: Call): Promise<Ran> {
    const { caller } = call;
    call.standsFor = [dialogue.named, dialogue.call];
    return asFollowUp(dialogue.open?.tell(caller) ?? (await dialogue.next(caller)));
  }

  private of({ node, caller }: Origin): Dialogue[] {
    const all = this.byScope.size ? this.byScope.get(ticketScopeOf({ node })) : undefined;
    return [...(all ?? [])].filter((dialogue) => dialogue.isOf(caller));
  }

  /** A speaker that left a question unanswered hears at its next call how the call has ended. */
  private tellEnd({ call, named, tickets }: Dialogue, ran: Ran): void {
    if (call.caller.front !== 'endpoint' || ran.status === 'continued') return;
    const text = textOfResult(ran.selected ?? ran.result, this.preferences.ofNode(call.node).t);
    this.lines.addSoon(this.lines.outcomeOf(call.node, tickets[0] ?? '', shortNameOf(named), text));
  }
}

/** The log has the call itself, and shows this request only as one that asked after it. */
const asFollowUp = (ran: Ran): Ran =>
  ran.status === 'continued'
    ? ran
    : { ...pick(ran, ['status', 'result', 'selected', 'logged', 'rpcError', 'onTold']), isFollowUp: true };
