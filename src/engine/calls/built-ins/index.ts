import type { BuiltIn, Redirect } from './built-in.js';
import { confirmCall } from './confirm-call.js';
import { continueCall } from './continue-call.js';
import { findTools } from './find-tools.js';
import { useTool } from './use-tool.js';

/** If the token budget has no room for them all, the first ones are listed. */
export const BUILT_INS: (BuiltIn | Redirect)[] = [findTools, useTool, continueCall, confirmCall];
