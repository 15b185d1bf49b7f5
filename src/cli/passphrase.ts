import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { MIN_PASSPHRASE_LENGTH } from '../features/backup/transfer.js';
import { StartupError } from '../platform/errors/problem.js';
import type { Settings } from '../platform/settings/settings.js';

export async function passphraseOf({ backupPassphrase }: Settings): Promise<string> {
  return backupPassphrase ?? askUnseen('Passphrase: ');
}

export async function newPassphrase(settings: Settings): Promise<string> {
  const passphrase = await passphraseOf(settings);
  if (passphrase.length < MIN_PASSPHRASE_LENGTH)
    throw new StartupError(
      `The passphrase is too short: choose one of ${MIN_PASSPHRASE_LENGTH} or more characters.`,
    );
  if (!settings.backupPassphrase && passphrase !== (await askUnseen('The same again: ')))
    throw new StartupError('The two passphrases differ: run the command again.');
  return passphrase;
}

async function askUnseen(question: string): Promise<string> {
  if (!process.stdin.isTTY)
    throw new StartupError(
      'There is no terminal to ask for the passphrase in: set SWITCHBOARD_BACKUP_PASSPHRASE.',
    );
  const nowhere = new Writable({ write: (_, __, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true }).on(
    'SIGINT',
    () => process.exit(130),
  );
  process.stderr.write(question);
  try {
    return (await terminal.question('')).trim();
  } finally {
    terminal.close();
    process.stderr.write('\n');
  }
}
