import type { ProblemCode } from './problem-codes.js';
import { chineseProblems } from './problem-codes.zh.js';

export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

/** Picks one of two texts that stand side by side, as the dashboard does. */
export type Translate = (english: string, chinese: string) => string;

export const translator =
  (language: Language): Translate =>
  (english, chinese) =>
    language === 'zh' ? chinese : english;

export const fillIn = (sentence: string, params: Record<string, string | number>): string =>
  sentence.replace(/{{(\w+)}}/g, (_, name: string) => String(params[name] ?? '-'));

export const sayFault = (
  t: Translate,
  { code, message, params }: { code: ProblemCode; message: string; params: Record<string, string | number> },
): string => t(message, fillIn(chineseProblems[code], params));
