import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { log } from '../reporting/log.js';
import { codeOf, messageOf, StartupError } from '../reporting/problem.js';
import type { Settings } from '../settings/settings.js';
import { openEmbedded, type Postgres } from './embedded.js';
import { type Prisma, PrismaClient } from './generated/client.js';
import { migrate } from './migrate.js';
import type { Sealer } from './sealer.js';
import { loadSealer } from './secret-key.js';

export type Transaction = Prisma.TransactionClient;

/**
 * Prisma on either kind of Postgres. The embedded kind has one connection, so inside a transaction use only
 * that transaction, and do no network work.
 */
export class Database extends PrismaClient {
  constructor(readonly pool: pg.Pool) {
    super({ adapter: new PrismaPg(pool), transactionOptions: { maxWait: 60_000, timeout: 120_000 } });
  }
}

export interface Storage {
  database: Database;
  sealer: Sealer;
  close(): Promise<void>;
}

/** Opens and migrates the database. When it refuses, it has changed nothing. */
export async function openStorage(settings: Settings): Promise<Storage> {
  const postgres = settings.databaseUrl
    ? await openServer(settings.databaseUrl)
    : await openEmbedded(settings.home);
  const client = await postgres.pool.connect();
  try {
    await client.query('BEGIN');
    await migrate(client);
    const sealer = await loadSealer(client, settings);
    await client.query('COMMIT');
    client.release();
    return { database: new Database(postgres.pool), sealer, close: () => postgres.close() };
  } catch (error) {
    await client.query('ROLLBACK').finally(() => client.release());
    await postgres.close();
    throw error instanceof pg.DatabaseError
      ? new StartupError(
          `The database cannot be prepared (${error.message}): give Switchboard an empty database that its user owns.`,
        )
      : error;
  }
}

async function openServer(connectionString: string): Promise<Postgres> {
  const pool = new pg.Pool({ connectionString, max: 8, connectionTimeoutMillis: 5000, keepAlive: true });
  pool.on('error', (error) => log.warn(`Lost a database connection: ${error.message}`));
  try {
    await pool.query('SELECT 1');
  } catch (error) {
    throw new StartupError(
      `The database at DATABASE_URL cannot be opened (${messageOf(error) || codeOf(error)}): check that it runs and that the URL is right.`,
    );
  }
  return { pool, close: () => pool.end() };
}
