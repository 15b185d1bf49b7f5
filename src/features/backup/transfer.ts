// What the command line and the dashboard share of making and restoring a backup.
import type { RestoreReport } from '../../contracts/restore-report.js';
import { upgradeData } from '../../engine/upgrade.js';
import { type Backup, writeBackup } from '../../platform/database/backup-file.js';
import {
  type Configuration,
  type Copy,
  readConfiguration,
  reseal,
  rowsOf,
} from '../../platform/database/configuration.js';
import { inTransaction, type Storage } from '../../platform/database/database.js';
import { reportOn, restoreConfiguration } from '../../platform/database/restore.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import { envFilesOf } from './relocate.js';

export const MIN_PASSPHRASE_LENGTH = 8;

export const backupOf = (copy: Copy, sealer: Sealer, passphrase: string): Promise<string> =>
  writeBackup({ ...copy, envFiles: envFilesOf(copy.configuration, sealer) }, sealer, passphrase);

/**
 * All or nothing. Nothing is announced, so have running gateways read everything again afterwards.
 * @param check sees what is about to be replaced, and may refuse by throwing
 */
export async function restoreBackup(
  { database, sealer }: Pick<Storage, 'database' | 'sealer'>,
  backup: Backup,
  check?: (present: Configuration) => void,
): Promise<RestoreReport> {
  const configuration = reseal(backup.configuration, backup.sealer, sealer);
  const report = await inTransaction(database.pool, async (client) => {
    const present = await readConfiguration(client);
    check?.(present);
    const loss = reportOn(present, backup, 'asked');
    await restoreConfiguration(client, configuration, loss);
    return loss;
  });
  await upgradeData({ database, sealer });
  return report;
}

export const countsOf = (
  configuration: Configuration,
): Record<'nodes' | 'services' | 'bindings' | 'users', number> => ({
  nodes: rowsOf(configuration, 'nodes').length,
  services: rowsOf(configuration, 'services').filter(({ source }) => source !== 'system').length,
  bindings: rowsOf(configuration, 'bindings').length,
  users: rowsOf(configuration, 'users').length,
});
