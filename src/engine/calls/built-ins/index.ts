import type { BuiltIn, Redirect } from './built-in.js';
import { confirmCall } from './confirm-call.js';
import { continueCall } from './continue-call.js';
import { findTools } from './find-tools.js';
import { useTool } from './use-tool.js';

/** A budget too small for them all lists the first ones. */
export const BUILT_INS: (BuiltIn | Redirect)[] = [findTools, useTool, continueCall, confirmCall];
