// A question that a service asks during a call.
import type { JsonObject } from './json.js';

/** The key in the `_meta` of a reply, under which a program finds an `AskedQuestion`. */
export const QUESTION_META = 'switchboard/question';

export interface AskedQuestion {
  /** The built-in tool that takes the ticket, with `answer` or with `decline: true`. */
  tool: string;
  ticket: string;
  message: string;
  /** The JSON Schema of the answer, as the service gave it. */
  schema: JsonObject;
}
