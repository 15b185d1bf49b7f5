// What confirmations and a service's questions have in common: both wait for a person's answer.
import { hash } from 'node:crypto';
import { canonicalJson } from '../../../contracts/json.js';
import { cached } from '../../../platform/cached.js';
import type { Caller } from '../caller.js';

export const ANSWER_LIFETIME_MS = 2 * 60_000;

const hashAll = cached((messages: unknown[]): string[] => {
  const counts = new Map<string, number>();
  return messages.map((content) => {
    const text = canonicalJson(content ?? '');
    counts.set(text, (counts.get(text) ?? 0) + 1);
    return hash('sha256', `${counts.get(text)} ${text}`);
  });
});

/**
 * A hash for each of the user's messages in a chat, made of its content and of how often they had sent that before. It
 * stays the same when a client drops the oldest messages.
 */
export const turnsOf = ({ agrees }: Caller): string[] =>
  'userMessages' in agrees ? hashAll(agrees.userMessages) : [];

/** Whether the user of a chat has sent another message after that one. */
export const hasSpokenSince = (turn: string, caller: Caller): boolean =>
  turnsOf(caller).slice(0, -1).includes(turn);
