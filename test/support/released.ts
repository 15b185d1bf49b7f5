import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { scratchFolder } from './basics.js';

export const FIXTURES = 'test/fixtures/0.1.0';
const { secretKey, passphrase } = JSON.parse(readFileSync(join(FIXTURES, 'keys.json'), 'utf8'));
export const KEYS = { SWITCHBOARD_SECRET_KEY: secretKey, SWITCHBOARD_BACKUP_PASSPHRASE: passphrase };

let archive;

/** A copy of the home that 0.1.0 left, or of some of its folders. */
export function releasedHome(...folders) {
  const home = scratchFolder();
  archive ??= brotliDecompressSync(readFileSync(join(FIXTURES, 'home.tar.br')));
  execFileSync('tar', ['-x', '-C', home, ...folders], { input: archive });
  return home;
}
