import { canGive } from '../../toolset/tool-rules.js';
import { failure } from '../call.js';
import { heldOutcome, withConsent } from '../rules/held-call.js';
import { ticketIn } from '../tickets.js';
import { type BuiltIn, ticketSchema } from './built-in.js';

/** Runs a call that a rule has held until the user agrees. */
export const confirmCall: BuiltIn = {
  name: 'confirm_call',
  isNeeded: (entries) => entries.some(({ rules }) => canGive(rules, 'confirm')),

  describe: (t) => ({
    description: t(
      'Runs a call that was held for confirmation. Use it only after you have asked, and the user has said yes.',
      '执行一个等待确认的调用。只有在你已经询问、并且用户表示同意之后才能使用。',
    ),
    inputSchema: ticketSchema(t),
  }),

  async run({ call, args }, { confirmations, runChild, t }) {
    const ticket = ticketIn(args.ticket);
    const held = await confirmations.take(call, ticket);
    if (typeof held === 'object')
      return runChild({ node: call.node, ...withConsent(held, call.caller, { verdict: 'confirm' }) });
    if (held === 'early') {
      const lead = t(
        'It was not run, because the user has not answered yet. Ask them first, and end your turn. If they then say yes,',
        '没有执行，因为用户还没有回答。请先询问用户，并结束本轮回复。用户同意后，再',
      );
      return heldOutcome(call, lead, { verdict: 'confirm', tool: call.name, ticket }, t);
    }
    const remedy = t(' To confirm a call, make the original call again.', '要确认调用，请重复原来的调用。');
    return failure(
      'refused',
      t(
        'The call failed, and nothing was run now: this ticket was already used, is older than two minutes, or is unknown.',
        '调用失败，本次没有执行任何操作：这个 ticket 已经用过、已超过两分钟，或者不存在。',
      ) + (call.caller.agrees.by === 'repeat' ? remedy : ''),
    );
  },
};
