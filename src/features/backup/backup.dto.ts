import { z } from 'zod';
import { RESTORE_CAUSES } from '../../contracts/restore-report.js';
import { reason } from '../../platform/errors/input-reason.js';
import { MIN_PASSPHRASE_LENGTH } from './transfer.js';

const namesSchema = z.object({ names: z.array(z.string()).describe('The first ten.'), total: z.int() });

const reportSchema = z
  .object({
    cause: z
      .enum(RESTORE_CAUSES)
      .describe(
        'A person asked, or a start found the database missing or damaged, rolled back, or in need of a repair.',
      ),
    backupAt: z.iso.datetime().nullable().describe('When the backup was made. A repair uses none.'),
    removed: namesSchema.describe('The nodes, services, profiles, users and keys that the backup lacks.'),
    addedKeys: namesSchema.describe('The keys that are valid only in the backup.'),
    addedUsers: namesSchema.describe('The users who may log in only in the backup.'),
  })
  .meta({ id: 'RestoreReport' });

export const backupStateSchema = z
  .object({
    automatic: z
      .object({ writtenAt: z.iso.datetime().nullable(), isFailing: z.boolean() })
      .nullable()
      .describe('Null on a Postgres server, which has no automatic backups.'),
    report: reportSchema.nullable().describe('Of the last restore or repair, until it is dismissed.'),
  })
  .meta({ id: 'BackupState' });
export type BackupStateDto = z.infer<typeof backupStateSchema>;

// The command line trims a passphrase too, and has to open the same files.
const passphrase = z.string().max(1000).trim();

export const backupRequestSchema = z.object({
  passphrase: passphrase.min(
    MIN_PASSPHRASE_LENGTH,
    reason('A passphrase has at least {length} characters.', { length: MIN_PASSPHRASE_LENGTH }),
  ),
});
export type BackupRequestDto = z.infer<typeof backupRequestSchema>;

export const uploadSchema = z.strictObject({
  file: z.file(),
  passphrase: passphrase.default('').describe('An automatic backup needs none.'),
});
export type UploadDto = z.infer<typeof uploadSchema>;

export const restoredSchema = z
  .object({
    counts: z.object({ nodes: z.int(), services: z.int(), bindings: z.int(), users: z.int() }),
    report: reportSchema,
  })
  .meta({ id: 'Restored' });
export type RestoredDto = z.infer<typeof restoredSchema>;
