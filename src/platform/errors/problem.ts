import { z } from 'zod';
import { flattenParams, problemSentence, restorePhrase } from '../../contracts/faults.js';
import { type Phrase, phrase, translator } from '../../contracts/language.js';
import { type ProblemCode, problemCodes } from '../../contracts/problem-codes.js';
import { describeIssue } from './input-reason.js';

const MAX_PARAM_LENGTH = 600;

/** A problem as plain data, fit to store and to send. */
export const faultSchema = z
  .object({
    code: z.enum(Object.keys(problemCodes) as ProblemCode[]),
    message: z.string(),
    params: z.record(z.string(), z.union([z.string(), z.number()])),
  })
  .meta({ id: 'Fault' });
export type Fault = z.infer<typeof faultSchema>;

/** An expected failure, which can be explained to the user. Callers tell problems apart by `code`. */
export class Problem extends Error {
  readonly params: Fault['params'] = {};

  constructor(
    readonly code: ProblemCode,
    params: Phrase['values'] = {},
    /** The input at fault, as a dotted path. */
    readonly field?: string,
  ) {
    super();
    for (const [name, value] of Object.entries(flattenParams(params))) {
      this.params[name] = typeof value === 'string' ? printable(value) : value;
    }
    this.message = problemSentence(translator('en'), code, this.params);
  }

  get status(): number {
    return problemCodes[this.code][0];
  }

  at(field: string): Problem {
    return new Problem(this.code, this.params, field);
  }

  /** For a problem that quotes this one. */
  toPhrase(): Phrase {
    return restorePhrase(translator('en'), problemCodes[this.code][1], this.params);
  }

  toFault(): Fault {
    return { code: this.code, message: this.message, params: this.params };
  }
}

export const invalidInput = (reason: Phrase, field?: string): Problem =>
  new Problem('invalid_input', { reason }, field);

/** @throws Problem for the first thing that is wrong */
export function validate<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues as [z.core.$ZodIssue];
  const [path, reason] = [issue.path.join('.'), describeIssue(issue)];
  throw invalidInput(path ? phrase('{path}: {reason}', { path, reason }) : reason);
}

/** A reason why a command cannot run. The command prints its message, a single sentence, and nothing else. */
export class StartupError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` that Node, undici, pg and Prisma put on their errors. */
export const codeOf = (error: unknown): string =>
  typeof error === 'object' && error && 'code' in error ? String(error.code) : '';

/** Parameters quote other programs, whose text must not break a log line or a Postgres column. */
const printable = (text: string): string =>
  text
    .slice(0, MAX_PARAM_LENGTH)
    .replace(/\p{Cc}+/gu, ' ')
    .trim()
    .toWellFormed();
