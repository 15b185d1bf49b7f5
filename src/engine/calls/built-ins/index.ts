import type { BuiltIn } from './built-in.js';
import { confirmCall } from './confirm-call.js';
import { continueCall } from './continue-call.js';

export const BUILT_INS: BuiltIn[] = [continueCall, confirmCall];
