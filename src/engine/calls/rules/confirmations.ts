import { randomUUID } from 'node:crypto';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ANSWER_MS } from '../../../contracts/rules.js';
import { Database } from '../../../platform/database/database.js';
import { withPriority } from '../../../platform/database/priority-pool.js';
import { type Sql, sql } from '../../../platform/database/sql.js';
import { Sealer } from '../../../platform/secrets/sealer.js';
import { limits } from '../../../platform/settings/limits.js';
import { ageMsOf, Deadlines, type OpenRow } from '../../state/deadlines.js';
import { EventBus } from '../../state/event-bus.js';
import type { Call, ServiceCall } from '../call.js';
import { randomTicket } from '../tickets.js';
import { ANSWER_LIFETIME_MS, turnsOf } from './answering.js';
import { hashCall, type HeldCall, type HeldRow, openCall, sealCall } from './held-call.js';

// These times use the database's clock, which all replicas share.
const EXPIRED_BEFORE = sql`now() - ${ANSWER_LIFETIME_MS}::int * interval '1 millisecond'`;
const EARLY_AFTER = sql`now() - ${ANSWER_MS}::int * interval '1 millisecond'`;
const KEY = sql`concat("nodeId", ticket, "askedAt")`;

/** The calls that wait for their caller's yes. They are stored, since the answer may reach another replica. */
@Injectable()
export class Confirmations implements OnModuleInit, OnModuleDestroy {
  private readonly deadlines = new Deadlines<OpenRow>(
    'the end of confirmations',
    () =>
      this.database.rows(sql`
        SELECT ${KEY} AS key, ${ageMsOf(sql`"askedAt"`)} AS "ageMs", ${ANSWER_LIFETIME_MS}::int AS "lifetimeMs" FROM confirmations`),
    (rows) => this.abandon(sql`${KEY} = ANY(${rows.map(({ key }) => key)})`),
  );

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly bus: EventBus,
  ) {}

  onModuleInit(): Promise<void> {
    return this.deadlines.check();
  }

  onModuleDestroy(): void {
    this.deadlines.stop();
  }

  /** Asking again keeps the ticket, so that one yes cannot run the call twice. */
  async ask(prepared: ServiceCall): Promise<{ ticket: string; isFollowUp: boolean }> {
    const { call } = prepared;
    const [nodeId, requestId] = [call.node.id, randomUUID()];
    await this.abandonExpired(nodeId);
    const [row] = await this.database.rows<{ ticket: string; requestId: string | null }>(sql`
      INSERT INTO confirmations ("nodeId", "callerHash", "callHash", ticket, "requestId", call, turn)
      VALUES (${nodeId}, ${this.hashCaller(call)}, ${hashCall(prepared, this.sealer)}, ${randomTicket()}, ${requestId},
        ${sealCall(prepared, this.sealer)}, ${this.turnsOf(call).at(-1) ?? null})
      ON CONFLICT ("nodeId", "callerHash", "callHash") DO UPDATE SET call = excluded.call, turn = excluded.turn, "askedAt" = now()
      RETURNING ticket, "requestId"`);
    const isFollowUp = row?.requestId !== requestId;
    if (!isFollowUp) call.requestId = requestId;
    await this.abandon(sql`"nodeId" = ${nodeId} AND "askedAt" < (SELECT "askedAt" FROM confirmations
      WHERE "nodeId" = ${nodeId} ORDER BY "askedAt" DESC OFFSET ${limits.pendingConfirmations - 1} LIMIT 1)`);
    this.deadlines.checkSoon();
    return { ticket: row?.ticket ?? '', isFollowUp };
  }

  /** Uses up this caller's ticket, unless it comes too early to be a person's answer. */
  take(call: Call, ticket: string): Promise<HeldCall | 'early' | undefined> {
    return withPriority(call.node.owner.id, () => this.takeWhere(call, sql`ticket = ${ticket}`));
  }

  /** Uses up the ticket that the same call got before the user's last message. @returns whether there was one */
  async takeByRepeat(prepared: ServiceCall): Promise<boolean> {
    const held = await this.takeWhere(prepared.call, sql`"callHash" = ${hashCall(prepared, this.sealer)}`);
    if (typeof held !== 'object') return false;
    prepared.call.requestId = held.requestId;
    // The user agreed to the time in the question. By now, the same "10:20" may mean tomorrow.
    prepared.call.later = held.later;
    return true;
  }

  private async takeWhere(call: Call, condition: Sql): Promise<HeldCall | 'early' | undefined> {
    // The caller may be told that its ticket is too old, which must stay true.
    await this.abandonExpired(call.node.id);
    const turns = this.turnsOf(call);
    const isAnswered =
      'userMessages' in call.caller.agrees
        ? sql`turn = ANY(${turns.slice(0, -1)})`
        : sql`"askedAt" <= ${EARLY_AFTER}`;
    const isOwn = sql`"nodeId" = ${call.node.id} AND "callerHash" = ${this.hashCaller(call)} AND ${condition}
      AND (turn IS NULL OR turn = ANY(${turns}))`;
    const [taken] = await this.database.rows<HeldRow>(
      sql`DELETE FROM confirmations WHERE ${isOwn} AND ${isAnswered} RETURNING call, "requestId"`,
    );
    if (taken) return openCall(taken, this.sealer);
    // An early try starts the wait again, or a model could outlast it by trying on within one turn.
    const waiting = await this.database.rows(
      sql`UPDATE confirmations SET "askedAt" = now() WHERE ${isOwn} RETURNING 1`,
    );
    if (waiting.length) this.deadlines.checkSoon();
    return waiting.length ? 'early' : undefined;
  }

  private abandonExpired(nodeId: string): Promise<void> {
    return this.abandon(sql`"nodeId" = ${nodeId} AND "askedAt" < ${EXPIRED_BEFORE}`);
  }

  private async abandon(condition: Sql): Promise<void> {
    const rows = await this.database.rows<Pick<HeldRow, 'requestId'>>(
      sql`DELETE FROM confirmations WHERE ${condition} RETURNING "requestId"`,
    );
    this.bus.emit(
      'abandoned',
      rows.flatMap(({ requestId }) => requestId ?? []),
      'unconfirmed',
    );
  }

  private hashCaller({ caller }: Call): string {
    return this.sealer.hash(JSON.stringify([caller.front, caller.id]));
  }

  /** These are stored, so they are keyed like every stored hash. */
  private turnsOf({ caller }: Call): string[] {
    return turnsOf(caller).map((turn) => this.sealer.hash(turn));
  }
}
