import { execFileSync } from 'node:child_process';
import { appendFileSync, chownSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { atEnd, freePort, scratchFolder, unique } from './basics.js';
import { Child } from './processes.js';
import { describeWith, programs } from './programs.js';

const NOBODY = 65_534;

/** A Postgres server of the test's own. */
export async function startPostgres(certificate?) {
  const folder = scratchFolder();
  const port = await freePort();
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  execFileSync(
    programs.postgresql,
    ['-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'],
    { ...user, cwd: folder },
  );
  if (certificate) {
    for (const [name, content] of Object.entries<any>({
      'server.key': certificate.key,
      'server.crt': certificate.cert,
    })) {
      writeFileSync(join(folder, name), content, { mode: 0o600 });
      if (user.uid) chownSync(join(folder, name), NOBODY, NOBODY);
    }
    appendFileSync(join(folder, 'postgresql.conf'), 'ssl = on\n');
  }

  let child;
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const server = {
    async start() {
      const settings = [
        '-D',
        folder,
        '-p',
        `${port}`,
        '-h',
        '127.0.0.1',
        '-k',
        '',
        '-F',
        '-c',
        'timezone=Asia/Shanghai',
      ];
      child = new Child(join(dirname(realpathSync(programs.postgresql)), 'postgres'), settings, {
        ...user,
        cwd: folder,
      });
      atEnd(server.stop);
      await child.printed(/ready to accept connections/);
    },
    stop: () => child.kill('SIGINT'),
    async newDatabase() {
      const name = unique('gateway');
      await query(urlOf('postgres'), `CREATE DATABASE "${name}"`);
      return urlOf(name);
    },
  };
  await server.start();
  return server;
}

export async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

export const dump = (url) =>
  execFileSync(join(dirname(realpathSync(programs.postgresql)), 'pg_dump'), [url])
    .toString()
    .replace(/^\\.*restrict.*$/gm, '');

/** Declares a suite once for each kind of database. `environment()` gives the variables for a new, empty one. */
export function onBothDatabases(title, suite) {
  describe(`${title}, on the embedded database`, () => suite(async () => ({})));
  describeWith('postgresql')(`${title}, on a Postgres server`, () => {
    let server;
    suite(async () => ({ DATABASE_URL: await (server ??= await startPostgres()).newDatabase() }));
  });
}
