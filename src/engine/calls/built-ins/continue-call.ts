import { textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { limits } from '../../../platform/settings/limits.js';
import { canGive } from '../../toolset/tool-rules.js';
import { ticketIn, ticketScopeOf } from '../tickets.js';
import { type BuiltIn, ticketSchema } from './built-in.js';

const name = 'continue_call';

/** Gets what a reply could not hold: its next part, or the result of a call that was still running or held for approval. */
export const continueCall: BuiltIn = {
  name,
  reservedIn: 'voice',
  isNeeded: (entries, { view }) => entries.some(({ rules }) => view === 'voice' || canGive(rules, 'approve')),

  describe: (t) => ({
    description: t(
      'When a reply ends with a ticket, this gets its next part, or the result of a call that was still running.',
      '当回复以 ticket 结尾时，用此工具获取后续内容，或获取仍在运行的调用的结果。',
    ),
    inputSchema: ticketSchema(t, {
      find: {
        type: 'string',
        description: t(
          'Words to look for, to get only the items that match.',
          '要查找的词，只返回匹配的条目。',
        ),
      },
    }),
  }),

  async run({ call, args }, { tickets, approvals, t }) {
    const ticketId = ticketIn(args.ticket);
    const speech = tickets.get(ticketScopeOf(call), ticketId);
    const find = textOf(args.find ?? '')
      .slice(0, limits.queryCharacters)
      .trim();
    if (speech) return { status: 'continued', speech, ticketId, find };
    const approval = await approvals.follow(call, ticketId, call.name, t);
    if (approval) return approval;
    const text = t(
      'The call failed: this ticket is unknown or has expired.',
      '调用失败：这个 ticket 不存在或已过期。',
    );
    return { status: 'continued', speech: { text, isError: true } };
  },
};

export const stillRunningText = (ticketId: string, t: Translate): string =>
  t(
    `The call is still running. Do not repeat it. To get its result, call ${name} with ticket ${ticketId}`,
    `调用仍在运行，请不要重复调用。要获取结果，请调用 ${name} 并传入 ticket ${ticketId}`,
  );

/** @param note says which items the part holds. Without one, the rest cannot be searched. */
export const cutHereText = (ticketId: string, note: string, t: Translate): string =>
  t(
    `\n\n[Cut here] ${note}For the rest${note && ', or with "find" for the items that match'}, call ${name} with ticket ${ticketId}`,
    `\n\n[未完] ${note}要获取后续内容${note && '，或用“find”查找条目'}，请调用 ${name} 并传入 ticket ${ticketId}`,
  );
