import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { atEnd, freePort, scratchFolder } from './basics.js';
import { initPostgres, postgresProgram, runPostgres } from './postgres-server.js';
import { describeWith } from './programs.js';

/** The variables that make a gateway use its embedded database. */
export const EMBEDDED = { DATABASE_URL: undefined };

/** The URL of a new, empty database, by default on the server that all suites share. */
export async function newDatabase(port = process.env.TEST_POSTGRES_PORT) {
  const name = `gateway-${randomUUID()}`;
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  await query(urlOf('postgres'), `CREATE DATABASE "${name}"`);
  return urlOf(name);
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
    newDatabase: () => newDatabase(`${port}`),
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
