import type { Translate } from '../../../contracts/language.js';
import type { BuiltInTool } from '../../toolset/entries.js';
import type { CallOutcome, Continuation, PreparedCall } from '../call.js';
import { Tickets } from '../tickets.js';

/** A tool that the gateway itself provides. Its calls take the same steps as any other. */
export interface BuiltIn extends BuiltInTool {
  run(call: PreparedCall, context: BuiltInContext): CallOutcome | Continuation;
}

export interface BuiltInContext {
  tickets: Tickets;
  t: Translate;
}
