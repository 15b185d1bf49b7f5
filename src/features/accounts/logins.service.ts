import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import type { User } from '../../platform/database/generated/client.js';
import { Problem } from '../../platform/errors/problem.js';
import { clientAddressOf } from '../../platform/http/addresses.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import type { OwnLoginDto } from './accounts.dto.js';
import { LOGIN_COOKIE } from './authenticator.js';
import { LIFETIME_MS } from './token-expiry.js';
import { TokensRepository } from './tokens.repository.js';
import { UsersRepository } from './users.repository.js';

/** A user who has just shown who they are, with the password that they had at that moment. */
export type VerifiedUser = Pick<User, 'id' | 'passwordHash'>;

/** The browsers in which people are logged in. */
@Injectable()
export class LoginsService {
  constructor(
    private readonly users: UsersRepository,
    private readonly tokens: TokensRepository,
  ) {}

  /** Gives the browser its cookie. It looks at the user after the login is stored, so that none outlives a change made meanwhile. */
  async start(
    { id, passwordHash }: VerifiedUser,
    request: Request,
    origin = request.headers.origin,
  ): Promise<void> {
    const userAgent = request.headers['user-agent']?.slice(0, 300);
    const login = await this.tokens.issue('login', {
      userId: id,
      origin,
      userAgent,
      address: clientAddressOf(request),
    });
    const user = await this.users.find(id);
    if (user.isSuspended || user.passwordHash !== passwordHash) {
      await this.tokens.revoke({ id: login.id });
      throw new Problem(user.isSuspended ? 'user_suspended' : 'wrong_login');
    }
    // A browser on plain HTTP, as on a home network, would throw a secure cookie away.
    const secure = origin?.startsWith('https:');
    request.res?.cookie(LOGIN_COOKIE, login.secret, {
      httpOnly: true,
      sameSite: 'lax',
      secure,
      maxAge: LIFETIME_MS.login,
    });
  }

  async list({ userId, loginId }: Principal, query: ListQuery): Promise<List<OwnLoginDto>> {
    const { items, total } = await this.tokens.listLogins(userId, query);
    return {
      items: items.map((login) => ({
        ...login,
        createdAt: login.createdAt.toISOString(),
        isCurrent: login.id === loginId,
      })),
      total,
    };
  }

  async end({ userId }: Principal, id: string): Promise<void> {
    if (!(await this.tokens.revoke({ kind: 'login', id, userId }))) throw new Problem('login_not_found');
  }
}
