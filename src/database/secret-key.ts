import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PoolClient } from 'pg';
import writeFileAtomic from 'write-file-atomic';
import { StartupError } from '../reporting/problem.js';
import type { Settings } from '../settings/settings.js';
import { unwritableHome } from './home-lock.js';
import { Sealer } from './sealer.js';

/** Finds the key that this database was sealed with. A new database takes the given key, or a generated one. */
export async function loadSealer(client: PoolClient, { home, secretKey }: Settings): Promise<Sealer> {
  const file = join(home, 'secret.key');
  const { rows } = await client.query<{ value: string }>(
    `SELECT value FROM properties WHERE key = 'key-check'`,
  );
  const expected = rows[0]?.value;

  let key = secretKey ?? (existsSync(file) ? (await readFile(file, 'utf8')).trim() : undefined);
  if (!key && !expected) key = await generateKey(home, file);
  const sealer = new Sealer(key ?? '');
  const check = sealer.hash('key-check');

  if (!expected) await client.query(`INSERT INTO properties (key, value) VALUES ('key-check', $1)`, [check]);
  else if (check !== expected) {
    throw new StartupError(
      `The secret key is not the one that sealed this database: set SWITCHBOARD_SECRET_KEY to the original key, or unset it and put the original file back at ${file}.`,
    );
  }
  return sealer;
}

async function generateKey(home: string, file: string): Promise<string> {
  const key = randomBytes(32).toString('base64url');
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    await writeFileAtomic(file, `${key}\n`, { mode: 0o600 });
  } catch (error) {
    throw unwritableHome(home, error);
  }
  return key;
}
