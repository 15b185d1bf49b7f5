import { textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { isOutage } from '../../../platform/database/outage.js';
import { limits } from '../../../platform/settings/limits.js';
import { passedBuiltInsOf } from '../../toolset/passed-built-ins.js';
import { canGive } from '../../toolset/tool-rules.js';
import { ticketIn, ticketScopeOf } from '../tickets.js';
import { type BuiltIn, passesOn, passOn, ticketSchema } from './built-in.js';

const name = 'continue_call';

/** Gets what a reply could not hold: its next part, or the result of a call that was still running or held for approval. It also answers a service's question. */
export const continueCall: BuiltIn = {
  name,
  reservedIn: 'voice',
  // Any service may turn out to ask a question.
  isAlwaysCallable: true,
  isNeeded: (entries, { view }) =>
    entries.some(
      (entry) =>
        view === 'voice' ||
        canGive(entry.rules, 'approve') ||
        (view === 'chat' ? Boolean(passedBuiltInsOf(entry.original)) : passesOn(name, entry)),
    ),

  describe: (t) => ({
    description: t(
      'When a reply ends with a ticket, this gets its next part, or the result of a call that was still running.',
    ),
    inputSchema: ticketSchema(t, {
      find: {
        type: 'string',
        description: t('Words to look for, to get only the items that match.'),
      },
      // Each question explains these two, so that no other turn pays for the words.
      answer: { type: 'object' },
      decline: { type: 'boolean' },
    }),
  }),

  async run(prepared, context) {
    const { call, args } = prepared;
    const { toolset, tickets, approvals, questions, t } = context;
    const ticketId = ticketIn(args.ticket);
    const asked = questions.continue(call, ticketId, args);
    if (asked) return asked;
    const speech = tickets.get(ticketScopeOf(call), ticketId);
    const find = textOf(args.find ?? '')
      .slice(0, limits.queryCharacters)
      .trim();
    if (speech) return { status: 'continued', speech, ticketId, find };
    const passed = passOn(name, prepared, context);
    if (passed) return passed;
    const approval = await approvals.follow(call, ticketId, call.name, t).catch((error: unknown) => {
      // Without a rule that asks for approval, the ticket is hardly an approval's, and a retry would be in vain.
      if (!isOutage(error) || toolset.entries.some(({ rules }) => canGive(rules, 'approve'))) throw error;
    });
    if (approval) return approval;
    const text = t('The call failed: this ticket is unknown or has expired.');
    return { status: 'continued', speech: { text, isError: true } };
  },
};

export const stillRunningText = (ticketId: string, t: Translate): string =>
  t('The call is still running. Do not repeat it. To get its result, call {name} with ticket {ticketId}', {
    name,
    ticketId,
  });

/** @param note says which items the part holds. Without one, the rest cannot be searched. */
export const cutHereText = (ticketId: string, note: string, t: Translate): string =>
  '\n\n' +
  (note
    ? t(
        '[Cut here] {note} For the rest, or with "find" for the items that match, call {name} with ticket {ticketId}',
        { note, name, ticketId },
      )
    : t('[Cut here] For the rest, call {name} with ticket {ticketId}', { name, ticketId }));
