import { relocate } from '../features/backup/relocate.js';
import { restoreBackup } from '../features/backup/transfer.js';
import { readBackup } from '../platform/database/backup-file.js';
import { isBlank } from '../platform/database/configuration.js';
import { lossInEnglish } from '../platform/database/restore.js';
import { findSealer } from '../platform/database/secret-key.js';
import { StartupError } from '../platform/errors/problem.js';
import { Settings } from '../platform/settings/settings.js';
import { readBackupText } from './backup-text.js';
import { passphraseOf } from './passphrase.js';
import { publish, summaryOf, withStorage } from './with-storage.js';

/** The file is opened before the database is touched. */
export async function restore(file: string, { force }: { force?: boolean }): Promise<void> {
  const settings = new Settings(process.env);
  const backup = await readBackup(await readBackupText(file), {
    passphrase: () => passphraseOf(settings),
    sealer: (keyCheck) => findSealer(settings, keyCheck),
  });
  const configuration = await relocate(backup, settings);

  await withStorage(settings, async (storage) => {
    const report = await restoreBackup(storage, { ...backup, configuration }, (present) => {
      if (!force && !isBlank(present))
        throw new StartupError(
          `The database is already set up (${summaryOf(present)}): add --force to replace all of that.`,
        );
    });
    await publish(settings, storage);
    console.log(`Restored ${summaryOf(configuration)}.\n${lossInEnglish(report)}`);
  });
}
