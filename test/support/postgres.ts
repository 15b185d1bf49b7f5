import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { atEnd, freePort, scratchFolder } from './basics.js';
import { initPostgres, postgresProgram, runPostgres } from './postgres-server.js';
import { describeWith } from './programs.js';

/** The variables that make a gateway use its embedded database. */
export const EMBEDDED = { DATABASE_URL: undefined };

/** Whether a gateway that may have either kind of database gets one on the shared server. */
export const PREFERS_SERVER = process.env.TEST_POSTGRES_PORT && !process.env.TEST_EMBEDDED;

const urlOf = (port, database) => `postgres://postgres@127.0.0.1:${port}/${database}`;

/** The URL of a new, empty database, by default on the server that all suites share. */
async function createDatabase(port = process.env.TEST_POSTGRES_PORT) {
  const name = `gateway-${randomUUID()}`;
  await query(urlOf(port, 'postgres'), `CREATE DATABASE "${name}"`);
  return urlOf(port, name);
}

/** Such a database on the shared server, which ends with the test file. */
export async function newDatabase() {
  const url = await createDatabase();
  const { port, pathname } = new URL(url);
  atEnd(() => query(urlOf(port, 'postgres'), `DROP DATABASE "${pathname.slice(1)}" WITH (FORCE)`));
  return url;
}

/** The variables for a gateway that replicas may join. With no server, where none will, it gets the embedded database. */
export const replicable = async () => ({
  DATABASE_URL: process.env.TEST_POSTGRES_PORT && (await newDatabase()),
  SWITCHBOARD_SECRET_KEY: 'k'.repeat(32),
});

/** A Postgres server of the test's own, to stop or to give a certificate. */
export async function startPostgres(certificate?) {
  const [folder, port] = [scratchFolder(), await freePort()];
  initPostgres(folder, certificate);
  let stop;
  const server = {
    start: async () => atEnd((stop = await runPostgres(folder, port))),
    stop: () => stop(),
    newDatabase: () => createDatabase(`${port}`),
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
  execFileSync(postgresProgram('pg_dump'), [url])
    .toString()
    .replace(/^\\.*restrict.*$/gm, '');

/** Declares a suite once for each kind of database. `environment()` gives the variables for a new, empty one. */
export function onBothDatabases(title, suite) {
  describe(`${title}, on the embedded database`, () => suite(async () => EMBEDDED));
  describeWith('postgresql')(`${title}, on a Postgres server`, () =>
    suite(async () => ({ DATABASE_URL: await newDatabase() })),
  );
}
