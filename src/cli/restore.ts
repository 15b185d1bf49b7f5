import { readFile, stat } from 'node:fs/promises';
import { settleIn } from '../config-files/moving.js';
import { readBackup } from '../database/backup-file.js';
import { isBlank, readConfiguration, reseal, writeConfiguration } from '../database/configuration.js';
import { inTransaction } from '../database/database.js';
import { codeOf, StartupError } from '../reporting/problem.js';
import { inMib, limits } from '../settings/limits.js';
import { Settings } from '../settings/settings.js';
import { decodeText } from '../store/text.js';
import { passphraseOf } from './passphrase.js';
import { publish, summaryOf, withStorage } from './with-storage.js';

/** All or nothing. The file is opened before the database is touched. */
export async function restore(file: string, { force }: { force?: boolean }): Promise<void> {
  const settings = new Settings(process.env);
  const backup = readBackup(await readText(file))(await passphraseOf(settings));
  const configuration = await settleIn(backup, backup.sealer, settings);

  await withStorage(settings, async (storage) => {
    await inTransaction(storage.database.pool, async (client) => {
      const present = await readConfiguration(client);
      if (!force && !isBlank(present))
        throw new StartupError(
          `The database is already set up (${summaryOf(present)}): add --force to replace all of that.`,
        );
      await writeConfiguration(client, reseal(configuration, backup.sealer, storage.sealer));
    });
    await publish(settings, storage);
  });
  console.log(`Restored ${summaryOf(configuration)}.`);
}

async function readText(file: string): Promise<string> {
  try {
    if ((await stat(file)).size <= limits.backupBytes) return decodeText(await readFile(file));
  } catch (error) {
    throw new StartupError(
      `The file ${file} cannot be read (${codeOf(error)}): check its path and its permissions.`,
    );
  }
  throw new StartupError(
    `The file is larger than the limit of ${inMib(limits.backupBytes)}: check that it is the backup.`,
  );
}
