import { randomBytes } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { JsonObject } from '../../contracts/json.js';
import type { KeyedRule } from '../../contracts/rules.js';
import type { When } from '../../contracts/schedule.js';
import { Announcer } from '../../platform/cluster/announcer.js';
import { Ownership } from '../../platform/cluster/ownership.js';
import type { AuditField } from '../../platform/database/audit/context.js';
import { writeEntry } from '../../platform/database/audit/entry.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { limits } from '../../platform/settings/limits.js';
import { storable } from '../../platform/text.js';
import type { CallStatus } from './call-record.js';
import { ageMsOf, Deadlines, type OpenRow } from './deadlines.js';
import { EventBus } from './event-bus.js';

export const APPROVAL_LIFETIME_MS = 10 * 60_000;
const HEARTBEAT_MS = 5000;
/** An approved call that has shown no sign of life for this long is lost. */
const SILENCE_MS = 30_000;

export const APPROVAL_STATUSES = ['pending', 'approved', 'denied', 'expired'] as const;

// These are for `approvals a`, by the database's clock, which all replicas share.
const IS_UNDECIDED = sql`("isApproved" IS NULL AND NOT "hasExpired")`;
export const IS_PENDING = sql`(${IS_UNDECIDED} AND "expiresAt" > now())`;
const IS_UNFINISHED = sql`("isApproved" AND outcome IS NULL)`;
const KEY = sql`concat(id, "aliveAt")`;
export const APPROVAL_STATUS = sql`CASE WHEN ${IS_PENDING} THEN 'pending' WHEN "isApproved" THEN 'approved'
  WHEN NOT "isApproved" THEN 'denied' ELSE 'expired' END`;

/** What the person who decides is shown, with secrets masked. */
export interface ApprovalRequest {
  tool: string;
  serviceName: string;
  /** What the call would do, where its tool's name does not say. */
  summary?: string;
  arguments: JsonObject;
  rule?: KeyedRule;
  /** Set if the call is to run later. */
  later?: When;
  /** Set for a routine. A step is not known if an argument comes from an earlier result, and the approval does not cover it. */
  steps?: (Pick<ApprovalRequest, 'tool' | 'summary' | 'arguments'> & {
    number: number;
    afterSeconds: number;
    isKnown: boolean;
  })[];
}

/** What the audit log says of an approval. The request's id leads to its call. */
export const auditFieldsOf = (id: string, tool: string): AuditField[] => [
  { name: 'tool', value: storable(tool) },
  { name: 'requestId', value: id },
];

export interface ApprovalState {
  ticket: string;
  status: (typeof APPROVAL_STATUSES)[number];
  /** How an approved call ended. It is `lost` if the process that ran it has died. */
  outcome: CallStatus | 'running' | 'lost' | null;
  result?: CallToolResult;
}

interface RunOutcome {
  status: CallStatus;
  result: CallToolResult;
}

/** Approvals as rows, from the request to the result. */
@Injectable()
export class ApprovalStore implements OnModuleInit, OnApplicationShutdown {
  /** Runs in the transaction that stores a new approval. Its link's token is known only here. */
  onAsked?: (transaction: Transaction, id: string, token: string) => Promise<void>;
  /** Runs in the transaction that stores a denial, an expiry or an outcome. */
  onEnded?: (transaction: Transaction, ids: string[]) => Promise<void>;
  /** The approved calls that run in this process, each with its outcome until that is stored. */
  private readonly running = new Map<string, RunOutcome | undefined>();
  /** The approvals that this process is storing a yes for, and may then have to run. */
  private readonly deciding = new Set<{ id: string }>();
  private readonly saving = new Batcher('the state of approved calls', HEARTBEAT_MS, () => this.save());
  private readonly deadlines = new Deadlines(
    'the end of approvals',
    () => this.readOpen(),
    (rows) => this.end(rows),
  );

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly bus: EventBus,
    private readonly ownership: Ownership,
    announcer: Announcer,
  ) {
    announcer.on((changes) => (!changes || changes.approvals) && this.deadlines.checkSoon());
  }

  onModuleInit(): Promise<void> {
    return this.deadlines.check();
  }

  onApplicationShutdown(): Promise<boolean> {
    this.deadlines.stop();
    return this.saving.flush();
  }

  /** The SQL for how an approved call has ended. */
  get outcome(): Sql {
    return sql`CASE WHEN ${this.isRunning} THEN 'running' WHEN "isApproved" THEN coalesce(outcome, 'lost') END`;
  }

  /** Call this before telling anyone of these approvals, so that an end that is told is also stored. */
  async storeEnds(approvals: (Pick<ApprovalState, 'status'> & { hasExpired: boolean })[]): Promise<void> {
    if (approvals.some(({ status, hasExpired }) => status === 'expired' && !hasExpired))
      await this.deadlines.check();
  }

  /** Keeps an approval from counting as lost between the commit of its decision and the start of its call. */
  async whileDeciding<T>(id: string, work: () => Promise<T>): Promise<T> {
    const attempt = { id };
    this.deciding.add(attempt);
    try {
      return await work();
    } finally {
      this.deciding.delete(attempt);
    }
  }

  /** @returns the ticket of the new approval, or of an equal one that is open; nothing if the node has too many pending */
  async create(
    fields: { id: string; nodeId: string; ownerId: string; callHash: string; ticket: string; call: string },
    request: ApprovalRequest,
  ): Promise<string | undefined> {
    const { id, nodeId, ownerId, callHash, ticket, call } = fields;
    const token = randomBytes(24).toString('base64url');
    const row = await this.database.change(async (client) => {
      await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`approvals ${nodeId}`}))`;
      const open = await client.$queryRaw<
        { id: string; ticket: string; callHash: string; isPending: boolean }[]
      >`
        SELECT id, ticket, "callHash", ${IS_PENDING} AS "isPending" FROM approvals a
        WHERE "nodeId" = ${nodeId} AND (${IS_PENDING} OR ${this.isRunning})`;
      const equal = open.find((each) => each.callHash === callHash);
      if (equal || open.filter(({ isPending }) => isPending).length >= limits.pendingApprovals) return equal;
      const [created] = await client.$queryRaw<{ id: string; ticket: string }[]>`
        INSERT INTO approvals (id, "nodeId", "ownerId", "callHash", ticket, "linkHash", call, request, "expiresAt")
        VALUES (${id}, ${nodeId}, ${ownerId}, ${callHash}, ${ticket}, ${this.sealer.hash(token)}, ${call},
          ${this.sealer.sealJson(request)}, now() + ${APPROVAL_LIFETIME_MS}::int * interval '1 millisecond')
        RETURNING id, ticket`;
      await this.onAsked?.(client, id, token);
      return created;
    });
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
    const isUnheard = sql`${front} = ANY("awaitedBy") AND "isApproved" IS NOT NULL AND abs(${ageMsOf(sql`"aliveAt"`)}) < ${APPROVAL_LIFETIME_MS}::int`;
    return this.find(
      nodeId,
      sql`"callHash" = ${callHash} AND (${IS_PENDING} OR ${this.isRunning} OR ${isUnheard})`,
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

  private get isOurs(): Sql {
    return sql`a.id = ANY(${[...this.running.keys(), ...Array.from(this.deciding, ({ id }) => id)]}::text[])`;
  }

  /** On the embedded database, no other process can be running a call. */
  private get silenceMs(): number {
    return this.ownership.replicaId ? SILENCE_MS : 0;
  }

  private get isRunning(): Sql {
    return sql`(${IS_UNFINISHED} AND (${this.isOurs} OR ${ageMsOf(sql`"aliveAt"`)} < ${SILENCE_MS}::int))`;
  }

  private async save(): Promise<void> {
    for (const [id, outcome] of this.running) {
      if (outcome) {
        const result = this.sealer.sealJson(outcome.result);
        await this.database.change(async (transaction) => {
          await transaction.$executeRaw`UPDATE approvals SET "aliveAt" = now(), outcome = ${outcome.status}, result = ${result} WHERE id = ${id}`;
          await this.onEnded?.(transaction, [id]);
        });
        this.running.delete(id);
      } else {
        // Another replica may have taken the call for lost, as after a jump of the clock.
        await this.database.rows(
          sql`UPDATE approvals SET "aliveAt" = now(), outcome = NULL WHERE id = ${id}`,
        );
      }
    }
    if (this.running.size) this.saving.schedule();
  }

  private readOpen(): Promise<OpenRow[]> {
    return this.database.rows(sql`
      SELECT ${KEY} AS key, ${APPROVAL_LIFETIME_MS}::int + ${ageMsOf(sql`"expiresAt"`)} AS "ageMs",
        ${APPROVAL_LIFETIME_MS}::int AS "lifetimeMs" FROM approvals WHERE ${IS_UNDECIDED}
      UNION ALL
      SELECT ${KEY}, ${ageMsOf(sql`"aliveAt"`)}, ${this.silenceMs}::int FROM approvals a
      WHERE ${IS_UNFINISHED} AND NOT ${this.isOurs}`);
  }

  private async end(rows: OpenRow[]): Promise<void> {
    type Ended = { id: string; nodeId: string; request: string; hasExpired: boolean };
    const ended = await this.database.change(async (transaction) => {
      const all = await transaction.$queryRaw<Ended[]>`
        UPDATE approvals a SET "hasExpired" = "isApproved" IS NULL, outcome = CASE WHEN "isApproved" THEN 'lost' END
        WHERE ${KEY} = ANY(${rows.map(({ key }) => key)}::text[]) AND (${IS_UNDECIDED} OR (${IS_UNFINISHED} AND NOT ${this.isOurs}))
        RETURNING id, "nodeId", request, "hasExpired"`;
      for (const { id, nodeId, request } of all.filter(({ hasExpired }) => hasExpired)) {
        const fields = auditFieldsOf(id, (this.sealer.openJson(request) as ApprovalRequest).tool);
        await writeEntry(
          (statement) => transaction.$queryRaw(statement),
          { action: 'approval.expire', via: 'timeout', fields },
          { nodeIds: [nodeId] },
        );
      }
      await this.onEnded?.(
        transaction,
        all.map(({ id }) => id),
      );
      return all;
    });
    for (const { id, hasExpired } of ended)
      this.bus.emit('abandoned', [id], hasExpired ? 'unapproved' : 'lost');
  }

  private async find(nodeId: string, condition: Sql): Promise<ApprovalState | undefined> {
    const [row] = await this.database.rows<
      ApprovalState & { sealed: string | null; hasExpired: boolean }
    >(sql`
      SELECT ticket, ${APPROVAL_STATUS} AS status, ${this.outcome} AS outcome, result AS sealed, "hasExpired"
      FROM approvals a WHERE "nodeId" = ${nodeId} AND ${condition} ORDER BY "createdAt" DESC LIMIT 1`);
    if (row) await this.storeEnds([row]);
    return row?.sealed ? { ...row, result: this.sealer.openJson(row.sealed) as CallToolResult } : row;
  }
}
