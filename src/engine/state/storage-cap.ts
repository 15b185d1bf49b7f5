import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '../../platform/database/database.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import { inMib, limits } from '../../platform/settings/limits.js';

/** A member whose things from an earlier release are past the cap can still make an ordinary edit. */
const EDIT_BYTES = 4096;

/** The memory that a JSON text takes once it is parsed, where each list and object costs more than its brackets. */
const weightOf = (json: Sql): Sql => sql`
  (SELECT octet_length(text) + ${limits.valueBytes}::bigint *
     (2 * octet_length(text) - octet_length(replace(text, '{', '')) - octet_length(replace(text, '[', '')))
   FROM (SELECT coalesce(${json}, '') AS text OFFSET 0) AS json)`;

const writable = new WeakMap<Transaction, { left: number; refusal: Problem }>();

/** Refuses a change that writes many copies as soon as they cannot fit, and not only after the last. @throws Problem */
export function countWritten(transaction: Transaction, characters: number): void {
  const room = writable.get(transaction);
  if (room && (room.left -= characters) < 0) throw room.refusal;
}

/** Caps what one member makes the mirror hold. It measures the rows before and after a change, so no path can miss it. */
@Injectable()
export class StorageCap {
  constructor(database: Database) {
    database.aroundChange = (transaction, userId, work) => this.within(transaction, userId, work);
  }

  /** Call this first in its transaction. @throws Problem if the work takes the owner past the cap */
  async within<T>(transaction: Transaction, ownerId: string, work: () => Promise<T>): Promise<T> {
    // The lock keeps two changes from each taking the last of the room.
    const [member] = await transaction.$queryRaw<{ name: string; maxNodes: number }[]>`
      SELECT name, "maxNodes", pg_advisory_xact_lock(hashtext('storage of ' || id))::text
      FROM users WHERE id = ${ownerId} AND role = 'member' AND "maxNodes" IS NOT NULL`;
    if (!member) return work();
    const { base, nodes } = limits.memberBytes;
    const cap = base * Math.max(1, Math.ceil(member.maxNodes / nodes));
    const before = await bytesOf(transaction, ownerId);
    const allowed = before > cap ? before + EDIT_BYTES : cap;
    const refusal = new Problem('too_much_stored', { owner: member.name, limit: inMib(cap) });
    // A change may write a row twice, and its text has more in it than the columns that are measured.
    writable.set(transaction, { left: 2 * allowed, refusal });
    const result = await work();
    if ((await bytesOf(transaction, ownerId)) > allowed) throw refusal;
    return result;
  }
}

async function bytesOf(transaction: Transaction, ownerId: string): Promise<number> {
  const [{ bytes = 0 } = {}] = await transaction.$queryRaw<{ bytes?: number }[]>`
    WITH own AS (SELECT id, variables FROM nodes WHERE "ownerId" = ${ownerId})
    SELECT coalesce(sum(bytes), 0)::float AS bytes FROM (
      SELECT octet_length(definition) + ${weightOf(sql`concat(catalog, phrases)`)} FROM services WHERE "ownerId" = ${ownerId}
      UNION ALL SELECT octet_length(variables::text) FROM own
      UNION ALL SELECT octet_length("values") FROM credentials WHERE "nodeId" IN (SELECT id FROM own)
      UNION ALL SELECT ${weightOf(sql`concat(tools, "fixedArguments", overrides, rules, reviews, "toolsOff", waivers)`)} FROM bindings
        WHERE "nodeId" = ANY(ARRAY(SELECT id FROM own))
          OR "profileId" = ANY(ARRAY(SELECT id FROM profiles WHERE "ownerId" = ${ownerId}))
    ) AS parts (bytes)`;
  return bytes;
}
