import { hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { union } from 'es-toolkit/array';
import { LRUCache } from 'lru-cache';
import { EventBus } from '../../engine/state/event-bus.js';
import { Announcer } from '../../platform/cluster/announcer.js';
import type { Subjects } from '../../platform/database/audit/entry.js';
import { Database } from '../../platform/database/database.js';
import type { Prisma, Token, TokenKind, User } from '../../platform/database/generated/client.js';
import { contains, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { ownerScope, type Principal, type Role } from '../../platform/http/principal.js';
import { Settings } from '../../platform/settings/settings.js';
import { LIFETIME_MS, TokenExpiry } from './token-expiry.js';

export interface StoredKey extends Pick<
  Token,
  | 'id'
  | 'name'
  | 'prefix'
  | 'userId'
  | 'nodeId'
  | 'scope'
  | 'isReadOnly'
  | 'mayChat'
  | 'createdAt'
  | 'expiresAt'
  | 'hasExpired'
> {
  userName: string;
  nodeName: string | null;
}

const CACHED_TOKENS = 1000;

type UsersToken = Token & { user: User };

export const digest = (secret: string): string => hash('sha256', secret);

export function newToken(kind: TokenKind): {
  secret: string;
  data: Pick<Token, 'kind' | 'hash' | 'prefix' | 'expiresAt'>;
} {
  const secret = kind === 'key' ? `sb_${randomBytes(24).toString('hex')}` : randomBytes(16).toString('hex');
  const lifetime = LIFETIME_MS[kind];
  const expiresAt = lifetime ? new Date(Date.now() + lifetime) : null;
  return {
    secret,
    data: { kind, hash: digest(secret), prefix: kind === 'key' ? secret.slice(0, 7) : '', expiresAt },
  };
}

const subjectsOf = ({ kind, id, userId, nodeId }: Token): Subjects =>
  kind === 'key' ? { keyIds: [id], nodeIds: [nodeId] } : { userIds: [userId] };

/** Set-up codes, invitations, login cookies and API keys: random secrets that are shown once and stored as hashes. */
@Injectable()
export class TokensRepository {
  /** By hash, so that a caller's key, right or wrong, neither waits for a sleeping database nor keeps it awake. */
  private found = new LRUCache<string, { token: UsersToken | null }>({ max: CACHED_TOKENS });

  constructor(
    private readonly database: Database,
    private readonly expiry: TokenExpiry,
    private readonly settings: Settings,
    announcer: Announcer,
    bus: EventBus,
  ) {
    announcer.on((changes) => {
      const userIds = changes && union(changes.tokens ?? [], changes.users ?? []);
      if (userIds?.length === 0) return;
      this.found = new LRUCache({ max: CACHED_TOKENS });
      bus.emit('access', userIds);
    });
  }

  async issue(
    kind: TokenKind,
    details: Pick<Token, 'userId'> &
      Partial<
        Pick<
          Token,
          | 'id'
          | 'inviterId'
          | 'name'
          | 'origin'
          | 'address'
          | 'userAgent'
          | 'nodeId'
          | 'scope'
          | 'isReadOnly'
          | 'mayChat'
          | 'expiresAt'
        >
      >,
  ): Promise<UsersToken & { secret: string }> {
    const { secret, data } = newToken(kind);
    const token = await this.database.change(async (transaction, record) => {
      const made = await transaction.token.create({ data: { ...data, ...details }, include: { user: true } });
      await record(subjectsOf(made));
      return made;
    });
    return { ...token, secret };
  }

  /** @throws Problem for a key that has expired, and for any token of a user who is suspended */
  async find(kind: TokenKind, secret: string): Promise<UsersToken | undefined> {
    const token = await this.withHash(digest(secret));
    if (token?.kind !== kind) return undefined;
    if (token.user.isSuspended) throw new Problem('user_suspended');
    const isDue = token.expiresAt && token.expiresAt.getTime() <= Date.now();
    if (isDue && !token.hasExpired) await this.expiry.storeEnds();
    const hasExpired = isDue || token.hasExpired;
    if (hasExpired && kind === 'key') throw new Problem('key_expired');
    return hasExpired ? undefined : token;
  }

  private async withHash(wanted: string): Promise<UsersToken | null> {
    // A change replaces the cache, so what was read before it goes into the old one.
    const { found } = this;
    const known = found.get(wanted);
    if (known) return known.token;
    const token = await this.database.token.findUnique({ where: { hash: wanted }, include: { user: true } });
    // On a server, the news that another replica has revoked it could be late.
    if (!this.settings.databaseUrl) found.set(wanted, { token });
    return token;
  }

  /** Oldest first. */
  async listKeys(principal: Principal, query: ListQuery): Promise<List<StoredKey>> {
    await this.expiry.catchUp();
    return this.database.page(
      sql`SELECT t.id, t.name, prefix, "userId", users.name AS "userName", "nodeId", nodes.name AS "nodeName",
            scope, "isReadOnly", "mayChat", t."createdAt", "expiresAt", "hasExpired"
          FROM tokens t JOIN users ON users.id = "userId" LEFT JOIN nodes ON nodes.id = "nodeId"
          WHERE kind = 'key' AND ${ownerScope(principal, sql`"userId"`)} AND ${contains(sql`t.name`, query.q)}
          ORDER BY t."createdAt", t.id`,
      query,
    );
  }

  /** Newest first. */
  async listLogins(
    userId: string,
    query: ListQuery,
  ): Promise<List<Pick<Token, 'id' | 'address' | 'userAgent' | 'createdAt'>>> {
    await this.expiry.catchUp();
    return this.database.page(
      sql`SELECT id, address, "userAgent", "createdAt" FROM tokens
          WHERE kind = 'login' AND "userId" = ${userId}
            AND ${contains(sql`concat_ws(chr(10), address, "userAgent")`, query.q)}
          ORDER BY "createdAt" DESC, id`,
      query,
    );
  }

  /**
   * Call this before a user's role changes, so that none of their keys gains by it. A member's keys can stay with the
   * viewer, confined to what they saw. Any other gain would also come through what the user owns, so those keys end,
   * except the keys for one of their own nodes.
   */
  async keepKeysFromWidening(
    { id: userId, role: before }: Pick<User, 'id' | 'role'>,
    role: Role,
  ): Promise<void> {
    if (before === role || before === 'admin') return;
    const where = { kind: 'key', userId } as const;
    if (before === 'member' && role === 'viewer')
      await this.database.change(({ token }) => token.updateMany({ where, data: { isConfined: true } }));
    // A confined key of a viewer who is a member again only returns to what it was made with.
    else
      await this.revoke({
        ...where,
        isConfined: role === 'member' ? false : undefined,
        OR: [{ nodeId: null }, { node: { ownerId: { not: userId } } }],
      });
  }

  /** Every replica then checks again who is on its feeds and streams. @returns how many were revoked */
  revoke(where: Prisma.TokenWhereInput): Promise<number> {
    return this.database.change(async (transaction, record) => {
      // The second of two at once waits here, and then finds none.
      const found = await transaction.token.updateManyAndReturn({ where, data: { expiresAt: new Date(0) } });
      for (const token of found) await record(subjectsOf(token));
      return (await transaction.token.deleteMany({ where: { id: { in: found.map(({ id }) => id) } } })).count;
    });
  }
}
