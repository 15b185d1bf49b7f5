import { isSameConnection } from '../../engine/state/records.js';
import { driverOf } from '../../engine/upstream/driver.js';
import type { Backup } from '../../platform/database/backup-file.js';
import { type Configuration, propertyIn, rowsOf } from '../../platform/database/configuration.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import { definitionIn, FILE_PROPERTIES } from './relocate.js';

/** Names what a restore would let run that cannot run now: its programs, and the files that it reads programs from. */
export function newPrograms(backup: Backup, present: Configuration, sealer: Sealer): string[] {
  const known = rowsOf(present, 'services')
    .filter(({ missingSince }) => !missingSince)
    .map((row) => definitionIn(row, sealer));
  const services = rowsOf(backup.configuration, 'services').filter((row) => {
    if (row.missingSince) return false;
    // A system service gets this version's definition before anyone can enable it.
    if (row.source === 'system' && row.isEnabled === false) return false;
    const definition = definitionIn(row, backup.sealer);
    return driverOf(definition).runsProgram && !known.some((each) => isSameConnection(each, definition));
  });
  const files = FILE_PROPERTIES.flatMap((key) => {
    const path = propertyIn(backup.configuration, key);
    return path && path !== propertyIn(present, key) ? path : [];
  });
  return [...services.map(({ name }) => name as string), ...files];
}
