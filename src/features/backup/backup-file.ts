import { hash, randomBytes, scryptSync } from 'node:crypto';
import { z } from 'zod';
import { parseJson } from '../../contracts/json.js';
import { configurationSchema, reseal, upgrade } from '../../platform/database/configuration.js';
import { assertKnownMigration } from '../../platform/database/migrate.js';
import { StartupError } from '../../platform/errors/problem.js';
import { Sealer } from '../../platform/secrets/sealer.js';

// docs/backup.md describes the format.
const FORMAT = 'switchboard-backup';
const VERSION = 1;
const SCRYPT = { N: 2 ** 16, r: 8, p: 2, maxmem: 2 ** 27 };

const envelopeSchema = z.object({ salt: z.string(), checksum: z.string(), data: z.string() });
const backupSchema = z.object({
  configuration: configurationSchema,
  /** The variables of the `.env` files that programs are given, by path. */
  envFiles: z.record(z.string(), z.record(z.string(), z.string())),
});
export type Backup = z.infer<typeof backupSchema>;

const sealerOf = (passphrase: string, salt: string): Sealer =>
  new Sealer(scryptSync(passphrase.normalize('NFKC'), salt, 32, SCRYPT).toString('hex'));

export const looksLikeBackup = (text: string): boolean =>
  new RegExp(`"format"\\s*:\\s*"${FORMAT}"`).test(text);

/** `sealer` is that of the database. The file needs only its passphrase. */
export function writeBackup({ configuration, envFiles }: Backup, sealer: Sealer, passphrase: string): string {
  const salt = randomBytes(16).toString('hex');
  const own = sealerOf(passphrase, salt);
  const data = own.sealJson({ configuration: reseal(configuration, sealer, own), envFiles });
  const envelope = {
    format: FORMAT,
    version: VERSION,
    createdAt: new Date(),
    salt,
    checksum: hash('sha256', salt + data),
    data,
  };
  return `${JSON.stringify(envelope, null, 2)}\n`;
}

/**
 * Checks all that can be checked without the passphrase.
 * @returns a function that opens the backup, with its rows upgraded to this version, and gives the sealer of its secrets
 * @throws StartupError, as that function does
 */
export function readBackup(text: string): (passphrase: string) => Backup & { sealer: Sealer } {
  if (!looksLikeBackup(text))
    throw new StartupError('This is not a Switchboard backup: give a file that "switchboard backup" wrote.');
  const json = parseJson(text, Infinity);
  const { version = VERSION } = z.object({ version: z.number() }).safeParse(json).data ?? {};
  if (version > VERSION)
    throw new StartupError(
      `The backup was written by a newer Switchboard (it has format ${version}): upgrade this one.`,
    );
  const envelope = envelopeSchema.safeParse(json).data;
  if (!envelope || hash('sha256', envelope.salt + envelope.data) !== envelope.checksum)
    throw new StartupError('The backup is cut off or damaged: copy it again, or use another one.');

  return (passphrase) => {
    const sealer = sealerOf(passphrase, envelope.salt);
    const content = parseJson(opened(sealer, envelope.data), Infinity);
    const { migration } = z
      .object({ configuration: z.object({ migration: z.string() }) })
      .parse(content).configuration;
    assertKnownMigration(migration, 'The backup');
    const { configuration, envFiles } = backupSchema.parse(content);
    return { configuration: upgrade(configuration), envFiles, sealer };
  };
}

function opened(sealer: Sealer, data: string): string {
  try {
    return sealer.open(data);
  } catch {
    throw new StartupError('The passphrase is wrong: give the one that this backup was written with.');
  }
}
