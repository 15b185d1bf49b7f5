import { upgradeData } from '../engine/upgrade.js';
import { readBackup } from '../features/backup/backup-file.js';
import { relocate } from '../features/backup/relocate.js';
import { writeEntry } from '../platform/database/audit/entry.js';
import {
  isBlank,
  readConfiguration,
  reseal,
  writeConfiguration,
} from '../platform/database/configuration.js';
import { inTransaction } from '../platform/database/database.js';
import { StartupError } from '../platform/errors/problem.js';
import { Settings } from '../platform/settings/settings.js';
import { readBackupText } from './backup-text.js';
import { passphraseOf } from './passphrase.js';
import { publish, summaryOf, withStorage } from './with-storage.js';

/** All or nothing. The file is opened before the database is touched. */
export async function restore(file: string, { force }: { force?: boolean }): Promise<void> {
  const settings = new Settings(process.env);
  const backup = readBackup(await readBackupText(file))(await passphraseOf(settings));
  const configuration = await relocate(backup, backup.sealer, settings);

  await withStorage(settings, async (storage) => {
    await inTransaction(storage.database.pool, async (client) => {
      const present = await readConfiguration(client);
      if (!force && !isBlank(present))
        throw new StartupError(
          `The database is already set up (${summaryOf(present)}): add --force to replace all of that.`,
        );
      await writeConfiguration(client, reseal(configuration, backup.sealer, storage.sealer));
      await writeEntry(async ({ text, values }) => (await client.query(text, values)).rows, {
        action: 'backup.restore',
        via: 'command',
      });
    });
    await upgradeData(storage);
    await publish(settings, storage);
  });
  console.log(`Restored ${summaryOf(configuration)}.`);
}
