import pTimeout from 'p-timeout';
import { sandboxed } from '../../../platform/sandbox/sandbox.js';
import { limits } from '../../../platform/settings/limits.js';
import { minifyJsonIn } from '../../json/json-text.js';
import { startOfPage } from './page.js';
import type * as shrinking from './shrinking.js';

/** Minifying takes linear time, so a usual answer is not worth a process. */
const SHORT_CHARACTERS = 65_536;
/** The caller's deadline may have almost passed already. */
const WAIT_MS = 3000;

const shrinkInSandbox = sandboxed<typeof shrinking.shrink>('shrink', 'answer');

/** Says the same in fewer bytes. A text that takes too much time or memory stays as it is. */
export async function shrink(ownerId: string, text: string): Promise<string> {
  if (text.length > limits.shrunkCharacters) return text;
  if (text.length <= SHORT_CHARACTERS && startOfPage(text) === undefined) return minifyJsonIn(text);
  return pTimeout(shrinkInSandbox(ownerId, text), { milliseconds: WAIT_MS }).catch(() => text);
}
