import { type JsonObject, recordIn, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { type AskedQuestion, QUESTION_META } from '../../../contracts/question.js';
import { ANSWER_MS } from '../../../contracts/rules.js';
import { clip } from '../../../platform/text.js';
import type { Answer } from '../../upstream/client.js';
import { ELICIT } from '../../upstream/mcp/questions.js';
import { type CallOutcome, type ServiceCall, shortNameOf } from '../call.js';
import type { Caller } from '../caller.js';
import { ANSWER_LIFETIME_MS, hasSpokenSince, turnsOf } from '../rules/answering.js';
import { randomTicket } from '../tickets.js';
import { checkAnswer, type Field, fieldsOf, sayField } from './form.js';
import { isLink, withoutLinks } from './links.js';

/** A host's `requestState` that starts with this names one of our tickets. */
export const HOST_STATE = 'switchboard-question:';

export const closedText = (t: Translate): string =>
  t('The call failed: its question no longer waits for an answer.');

/** One question of a service, from when it is asked until it is answered or cancelled. */
export class Question {
  readonly ticket = randomTicket();
  readonly answered: Promise<Answer>;
  private resolve!: (answer: Answer) => void;
  private isClosed = false;
  private readonly fields: Field[];
  private readonly expiry = setTimeout(() => this.close({ action: 'cancel' }), ANSWER_LIFETIME_MS);
  /** When the caller was told it, on the monotonic clock, and in a chat after which message of the user. */
  private told?: { at: number; turn?: string };

  constructor(
    readonly asker: ServiceCall,
    private readonly request: JsonObject,
    private readonly t: Translate,
  ) {
    this.answered = new Promise((resolve) => (this.resolve = resolve));
    this.fields = isLink(request) ? [] : fieldsOf(recordIn(request.requestedSchema));
  }

  close(answer: Answer): void {
    this.isClosed = true;
    clearTimeout(this.expiry);
    this.resolve(answer);
  }

  /** @returns the answer for the service, or else the reply that asks again */
  take(caller: Caller, given: unknown): Answer | CallOutcome {
    const { t } = this;
    if (this.isEarly(caller))
      return this.tell(caller, t('The answer was not sent, because the user has not answered yet.'));
    const checked = checkAnswer(given, this.fields);
    if ('content' in checked) return { action: 'accept', ...(!isLink(this.request) && checked) };
    const wrong = clip(checked.wrong.join(', '), 300);
    return this.tell(
      caller,
      t.sentences(t('The answer was not sent.'), t('Missing, unknown or wrong: {wrong}.', { wrong })),
    );
  }

  /** The reply that gives the question to a caller. A program gets it flagged as an error, as it does a held call. */
  tell(caller: Caller, fault?: string): CallOutcome {
    const { ticket, request, t } = this;
    const tool = this.asker.tool.builtInNames.continue_call ?? '';
    const message = withoutLinks(textOf(request.message ?? ''), t);
    const name = shortNameOf(this.asker.call);
    const lines = isLink(request)
      ? [
          t('{name} waits until its user has opened a link, which has been sent to the owner: {message}', {
            name,
            message,
          }),
          t(
            'Tell the user so. When they say that it is done, call {tool} with an empty object as "answer", and ticket {ticket}',
            { tool, ticket },
          ),
        ]
      : [
          t('{name} has not finished, and asks the user: {message}', { name, message }),
          ...this.fields.map((field) => sayField(field, t)),
          this.fields.length === 0
            ? t(
                'Unless the user has answered this already, ask them and end your turn. Then call {tool} with an empty object as "answer" for yes, or with "decline" for no, and ticket {ticket}',
                { tool, ticket },
              )
            : t(
                'Unless the user has answered this already, ask them and end your turn. Then call {tool} with "answer", an object of these fields, or with "decline" if they will not say, and ticket {ticket}',
                { tool, ticket },
              ),
        ];
    const asked: AskedQuestion = { tool, ticket, message, schema: recordIn(request.requestedSchema) };
    return {
      status: 'held',
      result: {
        content: [{ type: 'text', text: (fault ? [fault, ...lines] : lines).join('\n') }],
        ...(caller.agrees.by === 'program' && { isError: true }),
        _meta: { [QUESTION_META]: asked },
      },
      onTold: (listener) => this.noteTold(listener),
    };
  }

  /** An MCP host asks its user itself, and then makes its call again with the answer. */
  forHost(): CallOutcome {
    const inputRequests = { question: { method: ELICIT, params: this.request } };
    const result = { resultType: 'input_required', inputRequests, requestState: HOST_STATE + this.ticket };
    return { status: 'held', result: result as unknown as CallOutcome['result'] };
  }

  /** An early try starts the wait again, or a model could outlast it by trying on within one turn. */
  private noteTold(caller: Caller): boolean {
    if (this.isClosed) return false;
    if (this.isEarly(caller)) {
      this.told = { at: performance.now(), turn: turnsOf(caller).at(-1) };
      this.expiry.refresh();
    }
    return true;
  }

  private isEarly(caller: Caller): boolean {
    if (!this.told) return true;
    const { at, turn } = this.told;
    return turn ? !hasSpokenSince(turn, caller) : performance.now() - at < ANSWER_MS;
  }
}
