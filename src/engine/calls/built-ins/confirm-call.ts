import { canGive } from '../../toolset/tool-rules.js';
import { failure } from '../call.js';
import { heldOutcome, withConsent } from '../rules/held-call.js';
import { ticketIn } from '../tickets.js';
import { type BuiltIn, passesOn, passOn, ticketSchema } from './built-in.js';

/** Runs a call that a rule has held until the user agrees. */
export const confirmCall: BuiltIn = {
  name: 'confirm_call',
  isNeeded: (entries) =>
    entries.some((entry) => canGive(entry.rules, 'confirm') || passesOn('confirm_call', entry)),

  describe: (t) => ({
    description: t(
      'Runs a call that was held for confirmation. Use it only after you have asked, and the user has said yes.',
    ),
    inputSchema: ticketSchema(t),
  }),

  async run(prepared, context) {
    const passed = passOn('confirm_call', prepared, context);
    if (passed) return passed;
    const { call, args } = prepared;
    const { confirmations, runChild, t } = context;
    const ticket = ticketIn(args.ticket);
    const held = await confirmations.take(call, ticket);
    if (typeof held === 'object')
      return runChild({ node: call.node, ...withConsent(held, call.caller, { verdict: 'confirm' }) });
    if (held === 'early') {
      const text = t(
        'It was not run, because the user has not answered yet. Ask them first, and end your turn. If they then say yes, {by, select, repeat {make the original call again, or } other {}}call {tool} with ticket {ticket}',
        { by: call.caller.agrees.by, tool: call.name, ticket },
      );
      return {
        ...heldOutcome(call, text, { verdict: 'confirm', tool: call.name, ticket }),
        isFollowUp: true,
      };
    }
    const remedy = t('To confirm a call, make the original call again.');
    return failure(
      'refused',
      t.sentences(
        t(
          'The call failed, and nothing was run now: this ticket was already used, is older than two minutes, or is unknown.',
        ),
        call.caller.agrees.by === 'repeat' && remedy,
      ),
    );
  },
};
