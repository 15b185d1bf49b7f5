import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chownSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { programs } from './programs.js';

const NOBODY = 65_534;
// Postgres refuses to run as root.
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

export const postgresProgram = (name) => join(dirname(realpathSync(programs.postgresql)), name);

/** Makes an empty folder a Postgres server's. */
export function initPostgres(folder, certificate) {
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const options = '-U postgres -A trust -E UTF8 --locale=C --no-sync'.split(' ');
  execFileSync(programs.postgresql, ['-D', folder, ...options], { ...user, cwd: folder });
  if (!certificate) return;
  for (const [name, content] of Object.entries({
    'server.key': certificate.key,
    'server.crt': certificate.cert,
  })) {
    writeFileSync(join(folder, name), content, { mode: 0o600 });
    if (user.uid) chownSync(join(folder, name), NOBODY, NOBODY);
  }
  appendFileSync(join(folder, 'postgresql.conf'), 'ssl = on\n');
}

/** Resolves, once the server accepts connections, with a function that stops it. */
export async function runPostgres(folder, port) {
  const settings =
    '-h 127.0.0.1 -F -c timezone=Asia/Shanghai -c max_connections=1000 -c autovacuum=off -c jit=off -c wal_level=minimal -c max_wal_senders=0 -c full_page_writes=off'.split(
      ' ',
    );
  const child = spawn(postgresProgram('postgres'), ['-D', folder, '-p', `${port}`, '-k', '', ...settings], {
    ...user,
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  await new Promise((resolve, reject) => {
    let log = '';
    child.stderr.on('data', (text) => (log += text).includes('ready to accept connections') && resolve());
    child.once('exit', () => reject(new Error(`Postgres ended:\n${log}`)));
  });
  return () => (child.kill('SIGINT'), exited);
}
