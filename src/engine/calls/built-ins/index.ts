import type { BuiltIn } from './built-in.js';
import { continueCall } from './continue-call.js';

export const BUILT_INS: BuiltIn[] = [continueCall];
