// Reads and writes whole bindings inside a transaction.
import type { Transaction } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { type BindingRecord, CHOICE_FIELDS, type Choices } from '../state/records.js';

/** The node or the profile that has a binding. */
export type Binder = { nodeId: string; profileId?: undefined } | { profileId: string; nodeId?: undefined };

export type StoredBinding = BindingRecord & Binder;

export type NewBinding = Binder & Choices & Pick<BindingRecord, 'serviceId'> & Partial<BindingRecord>;

const columnsOf = (prefix = ''): Sql =>
  Prisma.raw([...CHOICE_FIELDS, 'waivers', 'isCustomised'].map((column) => `${prefix}"${column}"`).join());

/** Rows travel as one JSON parameter, which is many times quicker than Prisma's createMany. */
const rowsOf = (bindings: NewBinding[]): Sql => sql`json_populate_recordset(NULL::bindings,
  ${JSON.stringify(bindings.map((binding) => ({ waivers: [], isCustomised: false, ...binding })))}::json)`;

/** The rows stay locked until the transaction ends. */
export async function readBindings(transaction: Transaction, condition: Sql): Promise<StoredBinding[]> {
  const rows = await transaction.$queryRaw<{ binding: StoredBinding }[]>`
    SELECT to_jsonb(bindings) - CASE WHEN "nodeId" IS NULL THEN 'nodeId' ELSE 'profileId' END AS binding
    FROM bindings WHERE ${condition} ORDER BY position FOR UPDATE`;
  return rows.map(({ binding }) => binding);
}

/** Adds the bindings in this order. A node that has the service already keeps its binding, unless `replaces` is set. */
export async function insertBindings(
  transaction: Transaction,
  bindings: NewBinding[],
  { replaces = false } = {},
): Promise<string[]> {
  if (bindings.length === 0) return [];
  const rows = await transaction.$queryRaw<{ id: string }[]>`
    INSERT INTO bindings (id, "nodeId", "profileId", "serviceId", ${columnsOf()})
    SELECT gen_random_uuid(), "nodeId", "profileId", "serviceId", ${columnsOf()} FROM ${rowsOf(bindings)}
    ON CONFLICT ("nodeId", "serviceId") DO UPDATE SET (${columnsOf()}) = (${columnsOf('excluded.')}) WHERE ${replaces}::boolean
    RETURNING id`;
  return rows.map(({ id }) => id);
}

export async function updateBindings(transaction: Transaction, bindings: StoredBinding[]): Promise<void> {
  if (bindings.length)
    await transaction.$executeRaw`
      UPDATE bindings SET (position, "needsUpgrade", ${columnsOf()}) = (given.position, false, ${columnsOf('given.')})
      FROM ${rowsOf(bindings)} AS given WHERE given.id = bindings.id`;
}
