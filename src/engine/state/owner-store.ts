import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Owner } from './records.js';
import { OWNER } from './rows.js';

/** Nobody needs more profiles than nodes, so the two have one cap. */
const CAPS = { nodes: sql`"maxNodes"`, profiles: sql`"maxNodes"`, services: sql`"maxServices"` };

/** Users as owners: who they are, and how much more they may have. */
@Injectable()
export class OwnerStore {
  constructor(private readonly database: Database) {}

  /** @throws Problem */
  async find(id: string): Promise<Owner> {
    const [row] = await this.database.rows<{ owner: Owner | null }>(
      sql`SELECT ${OWNER} FROM (SELECT ${id}::text AS "ownerId") AS asked`,
    );
    if (!row?.owner) throw new Problem('user_not_found', {}, 'ownerId');
    return row.owner;
  }

  /** Hold a lock from this call until the new nodes, profiles or services are stored. */
  async quotaOf(kind: keyof typeof CAPS, ownerId: string): Promise<Quota> {
    const [cap] = await this.database.rows<{ owner: string; limit: number; count: number }>(sql`
      SELECT name AS owner, ${CAPS[kind]} AS "limit",
        (SELECT count(*)::int FROM ${Prisma.raw(kind)} WHERE "ownerId" = users.id)
      FROM users WHERE id = ${ownerId} AND role <> 'admin' AND ${CAPS[kind]} IS NOT NULL`);
    return new Quota(
      cap ? cap.limit - cap.count : Infinity,
      () => new Problem(`too_many_${kind}`, { owner: cap?.owner ?? '', limit: cap?.limit ?? 0 }),
    );
  }
}

/** How many more nodes, profiles or services an owner may add. */
export class Quota {
  constructor(
    private left: number,
    private readonly refusal: () => Problem,
  ) {}

  get isUsedUp(): boolean {
    return this.left <= 0;
  }

  /** @throws Problem */
  take(): void {
    if (this.isUsedUp) throw this.refusal();
    this.left--;
  }
}
