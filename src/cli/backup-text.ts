import { readFile, stat } from 'node:fs/promises';
import { codeOf, StartupError } from '../reporting/problem.js';
import { inMib, limits } from '../settings/limits.js';
import { decodeText } from '../store/text.js';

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
