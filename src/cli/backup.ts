import { readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { envFilesOf } from '../config-files/moving.js';
import { looksLikeBackup, writeBackup } from '../database/backup-file.js';
import { type Configuration, propertyIn, readConfiguration } from '../database/configuration.js';
import { HomeInUse, knock } from '../database/home-lock.js';
import type { Sealer } from '../database/sealer.js';
import { findSealer, KEY_CHECK } from '../database/secret-key.js';
import { readSnapshot } from '../database/snapshot.js';
import { codeOf, StartupError } from '../reporting/problem.js';
import { inMib, limits } from '../settings/limits.js';
import { Settings } from '../settings/settings.js';
import { decodeText } from '../store/text.js';
import { newPassphrase } from './passphrase.js';
import { assertHasData, summaryOf, withStorage } from './with-storage.js';

interface Reading {
  configuration: Configuration;
  sealer: Sealer;
}

export async function backup(file: string): Promise<void> {
  const settings = new Settings(process.env);
  assertHasData(settings);
  const existing = decodeText(await readFile(file).catch(() => Buffer.of()));
  if (existing && !looksLikeBackup(existing))
    throw new StartupError(`The file ${file} exists and is not a backup: choose another name.`);

  const passphrase = await newPassphrase(settings);
  const { configuration, sealer } = await fromDatabase(settings).catch((error) =>
    error instanceof HomeInUse ? fromSnapshot(settings) : Promise.reject(error),
  );
  const text = writeBackup(
    { configuration, envFiles: envFilesOf(configuration, sealer) },
    sealer,
    passphrase,
  );
  if (text.length > limits.backupBytes)
    throw new StartupError(
      `The backup would pass the limit of ${inMib(limits.backupBytes)}: use pg_dump for a database of this size.`,
    );
  await writeFileAtomic(file, text, { mode: 0o600 }).catch((error) => {
    throw new StartupError(
      `The file ${file} cannot be written (${codeOf(error)}): choose a folder that exists, has room and is yours.`,
    );
  });
  console.log(`Wrote ${summaryOf(configuration)} to ${file}. Without its passphrase it cannot be opened.`);
}

const fromDatabase = (settings: Settings): Promise<Reading> =>
  withStorage(settings, async ({ database, sealer }) => ({
    configuration: await readConfiguration(database.pool),
    sealer,
  }));

async function fromSnapshot(settings: Settings): Promise<Reading> {
  const isCurrent = await knock(settings.home);
  const configuration = await readSnapshot(settings.home);
  if (!configuration)
    throw new StartupError('The gateway has not written a snapshot yet: try again once it has started.');
  if (!isCurrent)
    console.error('The gateway could not renew its snapshot, so the latest changes may be missing.');
  return { configuration, sealer: await findSealer(settings, propertyIn(configuration, KEY_CHECK)) };
}
