import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PoolClient } from 'pg';
import { StartupError } from '../errors/problem.js';
import { makeFolder, replaceFile } from '../files.js';
import { Sealer } from '../secrets/sealer.js';
import type { Settings } from '../settings/settings.js';
import { unwritableHome } from './home-lock.js';

/** The property by which a database knows its key. */
export const KEY_CHECK = 'key-check';
export const keyCheckOf = (sealer: Sealer): string => sealer.hash(KEY_CHECK);

/** Finds the key that this database was sealed with. A new database takes the given key, or a generated one. */
export async function loadSealer(client: PoolClient, settings: Settings): Promise<Sealer> {
  const { rows } = await client.query<{ value: string }>('SELECT value FROM properties WHERE key = $1', [
    KEY_CHECK,
  ]);
  const sealer = await findSealer(settings, rows[0]?.value);
  if (!rows[0]) await client.query('INSERT INTO properties VALUES ($1, $2)', [KEY_CHECK, keyCheckOf(sealer)]);
  return sealer;
}

export async function findSealer(
  { home, secretKey }: Settings,
  keyCheck: string | undefined,
): Promise<Sealer> {
  const file = join(home, 'secret.key');
  const key = secretKey ?? (existsSync(file) ? await readKey(home, file) : '');
  if (!keyCheck) return new Sealer(key || (await generateKey(home, file)));
  const sealer = new Sealer(key);
  if (keyCheckOf(sealer) === keyCheck) return sealer;
  throw new StartupError(
    `The secret key is not the one that sealed this database: set SWITCHBOARD_SECRET_KEY to the original key, or unset it and put the original file back at ${file}.`,
  );
}

const readKey = (home: string, file: string): Promise<string> =>
  readFile(file, 'utf8').then(
    (text) => text.trim(),
    (error: unknown) => Promise.reject(unwritableHome(home, error)),
  );

async function generateKey(home: string, file: string): Promise<string> {
  const key = randomBytes(32).toString('base64url');
  try {
    await makeFolder(home, 0o700);
    await replaceFile(file, `${key}\n`, 0o600);
  } catch (error) {
    throw unwritableHome(home, error);
  }
  return key;
}
