import type { User } from '../../engine/state/sharing.js';
import { Problem } from '../../platform/errors/problem.js';
import { sandboxed } from '../../platform/sandbox/sandbox.js';
import { sharedEnvironment } from '../../platform/settings/env-file.js';
import type { Paste, PlainProblem, readPlainPaste } from './paste.js';

const read = sandboxed<typeof readPlainPaste>('readPaste', 'document');

const revive = (problem: PlainProblem): Problem => new Problem(problem.code, problem.params, problem.field);

/** Reads a pasted text in the sandbox. @throws Problem */
export async function readPasteOf({ id, role }: User, text: string): Promise<Paste> {
  // Only an admin's text is filled from this machine's environment and its home folder.
  const paste = await read(id, text, role === 'admin' ? sharedEnvironment() : { userHome: '~' });
  return { ...paste, problems: paste.problems.map(revive), warnings: paste.warnings.map(revive) };
}
