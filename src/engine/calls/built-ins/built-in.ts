import type { Translate } from '../../../contracts/language.js';
import type { BuiltInTool, ServiceEntry, Toolset } from '../../toolset/entries.js';
import { passedBuiltInsOf } from '../../toolset/passed-built-ins.js';
import type { Call, PreparedCall, Ran } from '../call.js';
import type { PassedTickets } from '../passed-tickets.js';
import type { Questions } from '../questions/questions.js';
import type { Approvals } from '../rules/approvals.js';
import type { Confirmations } from '../rules/confirmations.js';
import { ticketIn, type Tickets } from '../tickets.js';

/** A tool that the gateway itself provides. Its calls take the same steps as any other. */
export interface BuiltIn extends BuiltInTool {
  run(call: PreparedCall, context: BuiltInContext): Promise<Ran>;
}

/** A built-in that only names a child call, which takes every step in its place. */
export interface Redirect extends BuiltInTool {
  /** @returns the child call, or this one with a refusal */
  redirect(call: Call, t: Translate): Call;
}

export interface BuiltInContext {
  toolset: Toolset;
  tickets: Tickets;
  confirmations: Confirmations;
  approvals: Approvals;
  questions: Questions;
  passed: PassedTickets;
  /** Takes a child call through every step. The log shows it in place of the built-in's call. */
  runChild: (call: Call) => Promise<Ran>;
  t: Translate;
}

export const ticketSchema = (
  t: Translate,
  optional = {},
): ReturnType<BuiltIn['describe']>['inputSchema'] => ({
  type: 'object',
  properties: {
    ticket: { type: 'string', description: t('The id after the word "ticket".') },
    ...optional,
  },
  required: ['ticket'],
});

/** Takes a ticket that another Switchboard gave back to it. @returns nothing for any other ticket */
export function passOn(
  builtIn: string,
  { call, args }: PreparedCall,
  { passed, runChild, t }: BuiltInContext,
): Promise<Ran> | Ran | undefined {
  const child = passed.callFor(call, builtIn, ticketIn(args.ticket), args, t);
  return child && 'node' in child ? runChild(child) : child;
}

export const passesOn = (builtIn: string, { original }: ServiceEntry): boolean =>
  passedBuiltInsOf(original)?.includes(builtIn) ?? false;
