import { existsSync } from 'node:fs';
import { backupOf } from '../features/backup/transfer.js';
import { looksLikeBackup } from '../platform/database/backup-file.js';
import {
  type Configuration,
  type Copy,
  isBlank,
  propertyIn,
  readConfiguration,
  upgrade,
} from '../platform/database/configuration.js';
import { HomeInUse, requestBackup } from '../platform/database/home-lock.js';
import { newestCopy } from '../platform/database/recovery.js';
import { findSealer, KEY_CHECK } from '../platform/database/secret-key.js';
import { openServer } from '../platform/database/server.js';
import { codeOf, messageOf, StartupError } from '../platform/errors/problem.js';
import { replaceFile } from '../platform/files.js';
import { inMib, limits } from '../platform/settings/limits.js';
import { Settings } from '../platform/settings/settings.js';
import { readBackupText } from './backup-text.js';
import { newPassphrase } from './passphrase.js';
import { assertHasData, summaryOf, withStorage } from './with-storage.js';

export async function backup(file: string): Promise<void> {
  const settings = new Settings(process.env);
  assertHasData(settings);
  const existing = existsSync(file) && (await readBackupText(file));
  if (existing && !looksLikeBackup(existing))
    throw new StartupError(`The file ${file} exists and is not a backup: choose another name.`);

  const passphrase = await newPassphrase(settings);
  const copy = await read(settings);
  // A running gateway may be older than this command.
  const configuration = upgrade(copy.configuration);
  const sealer = await findSealer(settings, propertyIn(configuration, KEY_CHECK));
  if (existing && isBlank(configuration))
    throw new StartupError(
      `The gateway is empty, so ${file} is kept as it is: check SWITCHBOARD_HOME and DATABASE_URL.`,
    );
  const text = await backupOf({ ...copy, configuration }, sealer, passphrase);
  if (text.length > limits.backupBytes)
    throw new StartupError(
      `The backup would pass the limit of ${inMib(limits.backupBytes)}: use pg_dump for a database of this size.`,
    );
  await replaceFile(file, text, 0o600).catch((error) => {
    throw new StartupError(
      `The file ${file} cannot be written (${codeOf(error)}): choose a folder that exists, has room and is yours.`,
    );
  });
  console.log(`Wrote ${summaryOf(configuration)} to ${file}. Without its passphrase it cannot be opened.`);
}

async function read(settings: Settings): Promise<Copy> {
  try {
    const configuration = settings.databaseUrl
      ? await fromServer(settings.databaseUrl)
      : await withStorage(settings, ({ database }) => readConfiguration(database.pool));
    return { configuration, createdAt: new Date() };
  } catch (error) {
    if (error instanceof HomeInUse) return fromRunningGateway(settings);
    throw error;
  }
}

/** It migrates nothing, since older replicas may be running. */
async function fromServer(databaseUrl: string): Promise<Configuration> {
  const server = await openServer(databaseUrl);
  return readConfiguration(server.pool)
    .catch((error) => {
      if (error instanceof StartupError) throw error;
      throw new StartupError(
        `The database at DATABASE_URL holds no gateway that can be read (${messageOf(error)}): check the URL.`,
      );
    })
    .finally(() => server.close());
}

async function fromRunningGateway(settings: Settings): Promise<Copy> {
  const isCurrent = await requestBackup(settings.home);
  const copy = await newestCopy(settings);
  if (!copy)
    throw new StartupError(
      'The gateway has written no automatic backup: download a backup in Settings, or stop it and run this again.',
    );
  if (!isCurrent)
    console.error(
      `The gateway could not write an automatic backup, so changes after ${copy.createdAt.toISOString()} are missing.`,
    );
  return { configuration: copy.configuration, createdAt: isCurrent ? new Date() : copy.createdAt };
}
