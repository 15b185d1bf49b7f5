import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { type HeldCall, type HeldRow, openCall } from '../../engine/calls/rules/held-call.js';
import {
  APPROVAL_LIFETIME_MS,
  APPROVAL_STATUS,
  type ApprovalRequest,
  type ApprovalState,
  ApprovalStore,
  auditFieldsOf,
  IS_PENDING,
} from '../../engine/state/approval-store.js';
import { amendAudit } from '../../platform/database/audit/context.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { contains, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List } from '../../platform/http/dto.js';
import { ownerScope, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import type { ApprovalDto, ApprovalQuery } from './approvals.dto.js';

interface Row extends Pick<
  ApprovalDto,
  | 'id'
  | 'ownerId'
  | 'nodeId'
  | 'nodeName'
  | 'nodeOwnerName'
  | 'status'
  | 'decidedBy'
  | 'deciderName'
  | 'outcome'
> {
  createdAt: Date;
  expiresAt: Date;
  hasExpired: boolean;
  request: string;
  refusal: string | null;
}

/** Without a user, it is whoever holds the link. */
export type Decider = { role: Principal['role'] | 'link'; userId?: string };

export type DecidedCall = HeldCall & Pick<ApprovalDto, 'deciderName'>;

type DecidedRow = HeldRow & Pick<ApprovalDto, 'deciderName'>;

type Ended = ApprovalState & Pick<ApprovalDto, 'nodeId' | 'tool'> & { isScheduled: boolean };

const DECIDED_COLUMNS = sql`call, id AS "requestId", "deciderName"`;

@Injectable()
export class ApprovalsRepository {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly store: ApprovalStore,
  ) {}

  /** The pending ones first, and then the newest. */
  async list(
    principal: Principal,
    { q, nodeId, status, ...paging }: ApprovalQuery,
  ): Promise<List<ApprovalDto>> {
    const { items, total } = await this.database.page<Row>(
      sql`${this.select} WHERE ${ownerScope(principal, sql`a."ownerId"`)} AND ${contains(sql`name`, q)}
        AND ${nodeId ? sql`"nodeId" = ${nodeId}` : sql`true`} AND ${status ? sql`${APPROVAL_STATUS} = ${status}` : sql`true`}
        ORDER BY ${IS_PENDING} DESC, a."createdAt" DESC, a.id`,
      paging,
    );
    await this.store.storeEnds(items);
    return { items: items.map((row) => this.open(row)), total };
  }

  find(principal: Principal, id: string): Promise<ApprovalDto> {
    return this.findWhere(sql`a.id = ${id} AND ${ownerScope(principal, sql`a."ownerId"`)}`);
  }

  /** Reads an approval that this transaction has just stored. */
  async findNew(transaction: Transaction, id: string): Promise<ApprovalDto> {
    const [row] = await transaction.$queryRaw<[Row]>`${this.select} WHERE a.id = ${id}`;
    return this.open(row);
  }

  /** Of these approvals, which have ended, gives those that a speaker or a schedule has asked for, and not yet heard of. */
  async awaitedAtHome(transaction: Transaction, ids: string[]): Promise<Ended[]> {
    const rows = await transaction.$queryRaw<(Ended & { request: string; sealed: string | null })[]>`
      SELECT "nodeId", ticket, ${APPROVAL_STATUS} AS status, outcome, request, result AS sealed,
        'schedule' = ANY("awaitedBy") AS "isScheduled"
      FROM approvals a WHERE id = ANY(${ids}::text[]) AND "awaitedBy" && '{endpoint,schedule}'`;
    return rows.map(({ request, sealed, ...row }) => ({
      ...row,
      tool: (this.sealer.openJson(request) as ApprovalRequest).tool,
      result: sealed ? (this.sealer.openJson(sealed) as CallToolResult) : undefined,
    }));
  }

  /** A link is good while the user to whom it went could decide. */
  findByToken(token: string): Promise<ApprovalDto> {
    return this.findWhere(sql`"linkHash" = ${this.sealer.hash(token)}
      AND a."ownerId" IN (SELECT id FROM users WHERE role <> 'viewer' AND NOT "isSuspended")`);
  }

  /** Of several that race, one wins. @returns its call, if this one did */
  decide(
    { id, nodeId, tool }: ApprovalDto,
    isApproved: boolean,
    { role, userId }: Decider,
    decisionId: string,
  ): Promise<DecidedCall | undefined> {
    amendAudit({ fields: auditFieldsOf(id, tool) });
    return this.database.change(async (transaction, record) => {
      const [row] = await transaction.$queryRaw<DecidedRow[]>`
        UPDATE approvals SET "isApproved" = ${isApproved}, "decidedBy" = ${role}, "decisionId" = ${decisionId}, "aliveAt" = now(),
          "deciderName" = (SELECT name FROM users WHERE id = ${userId ?? null})
        WHERE id = ${id} AND ${IS_PENDING} RETURNING ${DECIDED_COLUMNS}`;
      if (row) await record({ nodeIds: [nodeId] });
      if (row && !isApproved) await this.store.onEnded?.(transaction, [id]);
      return row && this.openDecided(row);
    });
  }

  /**
   * For a `decide` that has failed, but may have been stored. The lock waits for a commit that is still under way.
   * @returns what it would have returned
   */
  async decidedWith(id: string, decisionId: string): Promise<DecidedCall | undefined> {
    const [row] = await this.database.rows<DecidedRow & { decisionId: string | null }>(
      sql`SELECT ${DECIDED_COLUMNS}, "decisionId" FROM approvals WHERE id = ${id} FOR SHARE`,
    );
    return row?.decisionId === decisionId ? this.openDecided(row) : undefined;
  }

  private openDecided(row: DecidedRow): DecidedCall {
    return { ...openCall(row, this.sealer), deciderName: row.deciderName };
  }

  /** An approval from before the clock was set back still ends within its lifetime. */
  private get select(): Sql {
    return sql`
      SELECT a.id, a."ownerId", "nodeId", name AS "nodeName", ${APPROVAL_STATUS} AS status, a."createdAt", "hasExpired",
        least("expiresAt", now() + ${APPROVAL_LIFETIME_MS}::int * interval '1 millisecond') AS "expiresAt", "decidedBy", "deciderName",
        ${this.store.outcome} AS outcome, request, CASE WHEN outcome = 'refused' THEN result END AS refusal,
        (SELECT name FROM users WHERE id = nodes."ownerId" AND role <> 'admin') AS "nodeOwnerName"
      FROM approvals a JOIN nodes ON nodes.id = "nodeId"`;
  }

  private async findWhere(condition: Sql): Promise<ApprovalDto> {
    const [row] = await this.database.rows<Row>(sql`${this.select} WHERE ${condition}`);
    if (!row) throw new Problem('approval_not_found');
    await this.store.storeEnds([row]);
    return this.open(row);
  }

  private open({ request, refusal, createdAt, expiresAt, hasExpired, ...row }: Row): ApprovalDto {
    const [said] = refusal ? (this.sealer.openJson(refusal) as CallToolResult).content : [];
    return {
      ...row,
      ...(this.sealer.openJson(request) as ApprovalRequest),
      createdAt: createdAt.toISOString(),
      expiresAt: expiresAt.toISOString(),
      cause: said?.type === 'text' ? said.text : undefined,
    };
  }
}
