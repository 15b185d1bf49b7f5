import { randomBytes } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { JsonObject } from '../../contracts/json.js';
import type { KeyedRule } from '../../contracts/rules.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { limits } from '../../platform/settings/limits.js';
import type { CallRecord } from './call-record.js';
import { EventBus } from './event-bus.js';

const HEARTBEAT_MS = 5000;

export const APPROVAL_STATUSES = ['pending', 'approved', 'denied', 'expired'] as const;

// By the database's clock, which all replicas share.
export const IS_PENDING = sql`("isApproved" IS NULL AND "expiresAt" > now())`;
const IS_RUNNING = sql`("isApproved" AND outcome IS NULL AND "aliveAt" > now() - interval '30 seconds')`;
export const APPROVAL_STATUS = sql`CASE WHEN ${IS_PENDING} THEN 'pending' WHEN "isApproved" THEN 'approved'
  WHEN NOT "isApproved" THEN 'denied' ELSE 'expired' END`;
export const APPROVAL_OUTCOME = sql`CASE WHEN ${IS_RUNNING} THEN 'running' WHEN "isApproved" THEN coalesce(outcome, 'lost') END`;

/** What the person who decides is shown, with secrets masked. */
export interface ApprovalRequest {
  tool: string;
  serviceName: string;
  /** What the call would do, where its tool's name does not say. */
  summary?: string;
  arguments: JsonObject;
  rule?: KeyedRule;
}

export interface ApprovalState {
  ticket: string;
  status: (typeof APPROVAL_STATUSES)[number];
  /** How an approved call ended. It is `lost` if the process that ran it has died. */
  outcome: CallRecord['outcome'] | 'running' | 'lost' | null;
  result?: CallToolResult;
}

interface RunOutcome {
  status: CallRecord['outcome'];
  result: CallToolResult;
}

/** Approvals as rows, from the request to the result. */
@Injectable()
export class ApprovalStore implements OnApplicationShutdown {
  /** The approved calls that run in this process, each with its outcome until that is stored. */
  private readonly running = new Map<string, RunOutcome | undefined>();
  private readonly saving = new Batcher('the state of approved calls', HEARTBEAT_MS, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly bus: EventBus,
  ) {}

  onApplicationShutdown(): Promise<boolean> {
    return this.saving.flush();
  }

  /** @returns the ticket of the new approval, or of an equal one that is open; nothing if the node has too many pending */
  async create(
    fields: { nodeId: string; ownerId: string; callHash: string; ticket: string; call: string },
    request: ApprovalRequest,
  ): Promise<string | undefined> {
    const { nodeId, ownerId, callHash, ticket, call } = fields;
    const token = randomBytes(24).toString('base64url');
    const row = await this.database.change(async (client) => {
      await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`approvals ${nodeId}`}))`;
      const open = await client.$queryRaw<
        { id: string; ticket: string; callHash: string; isPending: boolean }[]
      >`
        SELECT id, ticket, "callHash", ${IS_PENDING} AS "isPending" FROM approvals
        WHERE "nodeId" = ${nodeId} AND (${IS_PENDING} OR ${IS_RUNNING})`;
      const equal = open.find((each) => each.callHash === callHash);
      if (equal || open.filter(({ isPending }) => isPending).length >= limits.pendingApprovals) return equal;
      const [created] = await client.$queryRaw<{ id: string; ticket: string }[]>`
        INSERT INTO approvals (id, "nodeId", "ownerId", "callHash", ticket, "linkHash", call, request, "expiresAt")
        VALUES (gen_random_uuid(), ${nodeId}, ${ownerId}, ${callHash}, ${ticket}, ${this.sealer.hash(token)}, ${call},
          ${this.sealer.sealJson(request)}, now() + interval '10 minutes')
        RETURNING id, ticket`;
      return created;
    });
    if (row?.ticket === ticket) this.bus.emit('approval', row.id, token);
    return row?.ticket;
  }

  byTicket(nodeId: string, ticket: string): Promise<ApprovalState | undefined> {
    return this.find(nodeId, sql`ticket = ${ticket}`);
  }

  /**
   * Finds an approval of this call that is pending or running, or that ended recently before this front could hear of
   * it.
   */
  openFor(nodeId: string, callHash: string, front: string): Promise<ApprovalState | undefined> {
    const isUnheard = sql`${front} = ANY("awaitedBy") AND "isApproved" IS NOT NULL AND "aliveAt" > now() - interval '10 minutes'`;
    return this.find(
      nodeId,
      sql`"callHash" = ${callHash} AND (${IS_PENDING} OR ${IS_RUNNING} OR ${isUnheard})`,
    );
  }

  /**
   * Notes who waits for an approval's end.
   * @param front a front that waits, or null once a caller has been told the end
   */
  async setAwaited(nodeId: string, ticket: string, front: string | null): Promise<void> {
    const awaitedBy = front ? sql`array_remove("awaitedBy", ${front}) || ${front}::text` : sql`'{}'`;
    await this.database.rows(
      sql`UPDATE approvals SET "awaitedBy" = ${awaitedBy} WHERE "nodeId" = ${nodeId} AND ticket = ${ticket}`,
    );
  }

  /** Shows that an approved call is alive for as long as it runs, and then stores its outcome. */
  async track(id: string, run: Promise<RunOutcome>): Promise<void> {
    this.running.set(id, undefined);
    this.saving.schedule();
    this.running.set(id, await run);
    await this.saving.flush();
  }

  private async save(): Promise<void> {
    for (const [id, outcome] of this.running) {
      if (outcome) {
        const result = this.sealer.sealJson(outcome.result);
        await this.database.change(
          (transaction) =>
            transaction.$executeRaw`UPDATE approvals SET "aliveAt" = now(), outcome = ${outcome.status}, result = ${result} WHERE id = ${id}`,
        );
        this.running.delete(id);
      } else await this.database.rows(sql`UPDATE approvals SET "aliveAt" = now() WHERE id = ${id}`);
    }
    if (this.running.size) this.saving.schedule();
  }

  private async find(nodeId: string, condition: Sql): Promise<ApprovalState | undefined> {
    const [row] = await this.database.rows<ApprovalState & { sealed: string | null }>(sql`
      SELECT ticket, ${APPROVAL_STATUS} AS status, ${APPROVAL_OUTCOME} AS outcome, result AS sealed
      FROM approvals WHERE "nodeId" = ${nodeId} AND ${condition} ORDER BY "createdAt" DESC LIMIT 1`);
    return row?.sealed ? { ...row, result: this.sealer.openJson(row.sealed) as CallToolResult } : row;
  }
}
