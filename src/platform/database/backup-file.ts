// The two kinds of backup file: one under a passphrase, and the automatic one under the gateway's key.
// docs/backup.md describes both.
import { hash, randomBytes, scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { attempt } from 'es-toolkit/util';
import { z } from 'zod';
import { parseJson } from '../../contracts/json.js';
import { Problem } from '../errors/problem.js';
import { Sealer } from '../secrets/sealer.js';
import { type Configuration, configurationSchema, type Copy, reseal, upgrade } from './configuration.js';
import { isKnownMigration } from './migrate.js';
import { keyCheckOf } from './secret-key.js';

const FORMAT = 'switchboard-backup';
const AUTOMATIC_FORMAT = 'switchboard-automatic-backup';
const VERSION = 1;
const SCRYPT = { N: 2 ** 16, r: 8, p: 2, maxmem: 2 ** 27 };

const envelopeSchema = z.object({
  format: z.enum([FORMAT, AUTOMATIC_FORMAT]),
  createdAt: z.coerce.date(),
  /** An automatic backup has the check of its key here. */
  salt: z.string(),
  checksum: z.string(),
  data: z.string(),
});
const contentSchema = z.object({
  configuration: configurationSchema,
  /** The variables of the `.env` files that programs are given, by path. */
  envFiles: z.record(z.string(), z.record(z.string(), z.string())).default({}),
});
export type Content = z.infer<typeof contentSchema>;

/** Its rows are upgraded to this version. */
export interface Backup extends Content, Copy {
  /** Of the secrets in its rows. */
  sealer: Sealer;
}

/** Only the one that a file needs is asked for. */
export interface Secrets {
  passphrase(): Promise<string>;
  sealer(keyCheck: string): Promise<Sealer>;
}

const sealerOf = (passphrase: string, salt: string): Promise<Sealer> =>
  new Promise((resolve, reject) =>
    scrypt(passphrase.normalize('NFKC'), salt, 32, SCRYPT, (error, key) =>
      error ? reject(error) : resolve(new Sealer(key.toString('hex'))),
    ),
  );

function envelopeOf(format: string, salt: string, data: string, createdAt = new Date()): string {
  const checksum = hash('sha256', salt + data);
  return `${JSON.stringify({ format, version: VERSION, createdAt, salt, checksum, data }, null, 2)}\n`;
}

export const looksLikeBackup = (text: string): boolean =>
  new RegExp(`"format"\\s*:\\s*"(${FORMAT}|${AUTOMATIC_FORMAT})"`).test(text);

/** `sealer` is that of the database. The file needs only its passphrase. */
export async function writeBackup(
  { configuration, envFiles, createdAt }: Content & Copy,
  sealer: Sealer,
  passphrase: string,
): Promise<string> {
  const salt = randomBytes(16).toString('hex');
  const own = await sealerOf(passphrase, salt);
  return envelopeOf(
    FORMAT,
    salt,
    own.sealJson({ configuration: reseal(configuration, sealer, own), envFiles }),
    createdAt,
  );
}

/** It is compressed, since it is written often. */
export async function writeAutomaticBackup(configuration: Configuration, sealer: Sealer): Promise<string> {
  const packed = await promisify(gzip)(JSON.stringify({ configuration }));
  return envelopeOf(AUTOMATIC_FORMAT, keyCheckOf(sealer), sealer.seal(packed));
}

/** Checks all that it can before it asks for a secret. @throws Problem */
export async function readBackup(text: string, secrets: Secrets): Promise<Backup> {
  if (!looksLikeBackup(text)) throw new Problem('backup_unknown', {}, 'file');
  const json = parseJson(text);
  const { version = VERSION } = z.object({ version: z.number() }).safeParse(json).data ?? {};
  if (version > VERSION) throw new Problem('backup_newer', { version }, 'file');
  const envelope = envelopeSchema.safeParse(json).data;
  if (!envelope || hash('sha256', envelope.salt + envelope.data) !== envelope.checksum)
    throw new Problem('backup_damaged', {}, 'file');

  const { format, salt, data, createdAt } = envelope;
  const isAutomatic = format === AUTOMATIC_FORMAT;
  const sealer = await (isAutomatic ? secrets.sealer(salt) : sealerOf(await secrets.passphrase(), salt));
  const bytes = attempt(() => sealer.openBytes(data))[1];
  if (!bytes)
    throw isAutomatic
      ? new Problem('backup_other_key', {}, 'file')
      : new Problem('wrong_passphrase', {}, 'passphrase');
  const plain = isAutomatic ? await promisify(gunzip)(bytes) : bytes;
  const content = contentSchema.safeParse(parseJson(String(plain), Infinity)).data;
  if (!content) throw new Problem('backup_damaged', {}, 'file');
  const { migration } = content.configuration;
  if (!isKnownMigration(migration)) throw new Problem('backup_newer', { version: migration }, 'file');
  return { ...content, configuration: upgrade(content.configuration), createdAt, sealer };
}
