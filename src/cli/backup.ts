import { existsSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { looksLikeBackup, writeBackup } from '../features/backup/backup-file.js';
import { envFilesOf } from '../features/backup/relocate.js';
import {
  type Configuration,
  isBlank,
  propertyIn,
  readConfiguration,
  upgrade,
} from '../platform/database/configuration.js';
import { HomeInUse, requestSnapshot } from '../platform/database/home-lock.js';
import { assertKnownMigration } from '../platform/database/migrate.js';
import { findSealer, KEY_CHECK } from '../platform/database/secret-key.js';
import { openServer } from '../platform/database/server.js';
import { readSnapshot } from '../platform/database/snapshot.js';
import { codeOf, messageOf, StartupError } from '../platform/errors/problem.js';
import type { Sealer } from '../platform/secrets/sealer.js';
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
  const { configuration, sealer } = await read(settings);
  if (existing && isBlank(configuration))
    throw new StartupError(
      `The gateway is empty, so ${file} is kept as it is: check SWITCHBOARD_HOME and DATABASE_URL.`,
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

async function read(settings: Settings): Promise<{ configuration: Configuration; sealer: Sealer }> {
  const configuration = settings.databaseUrl
    ? await fromServer(settings.databaseUrl)
    : await withStorage(settings, ({ database }) => readConfiguration(database.pool)).catch((error) =>
        error instanceof HomeInUse ? fromSnapshot(settings.home) : Promise.reject(error),
      );
  // A running gateway may be older than this command.
  return {
    configuration: upgrade(configuration),
    sealer: await findSealer(settings, propertyIn(configuration, KEY_CHECK)),
  };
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

async function fromSnapshot(home: string): Promise<Configuration> {
  const isCurrent = await requestSnapshot(home);
  const snapshot = await readSnapshot(home).catch((error) => {
    throw new StartupError(`${messageOf(error)}: stop the gateway, and run this again.`);
  });
  if (!snapshot)
    throw new StartupError('The gateway has not written a snapshot yet: try again once it has started.');
  assertKnownMigration(snapshot.migration, 'The snapshot');
  if (!isCurrent)
    console.error('The gateway could not renew its snapshot, so the latest changes may be missing.');
  return snapshot;
}
