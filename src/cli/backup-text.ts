import { readFile, stat } from 'node:fs/promises';
import { codeOf, StartupError } from '../platform/errors/problem.js';
import { inMib, limits } from '../platform/settings/limits.js';
import { decodeText } from '../platform/text.js';

export async function readBackupText(file: string): Promise<string> {
  try {
    if ((await stat(file)).size <= limits.backupBytes) return decodeText(await readFile(file));
  } catch (error) {
    throw new StartupError(
      `The file ${file} cannot be read (${codeOf(error)}): check its path and its permissions.`,
    );
  }
  throw new StartupError(
    `The file ${file} is larger than the limit of ${inMib(limits.backupBytes)} for a backup: check its name.`,
  );
}
