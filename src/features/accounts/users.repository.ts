import { Injectable } from '@nestjs/common';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { Database } from '../../platform/database/database.js';
import type { User } from '../../platform/database/generated/client.js';
import { contains, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { foldName } from './users.dto.js';

export type StoredUser = User & { keyCount: number };

const USERS = sql`SELECT *, (SELECT count(*)::int FROM tokens WHERE "userId" = users.id AND kind = 'key') AS "keyCount" FROM users`;

/** The people who can log in. The first admin is always among them. */
@Injectable()
export class UsersRepository {
  constructor(
    private readonly database: Database,
    private readonly bus: EventBus,
  ) {}

  /** The first admin, and then the oldest first. */
  list(query: ListQuery): Promise<List<StoredUser>> {
    return this.database.page(
      sql`${USERS} WHERE ${contains(sql`name`, query.q)} ORDER BY id <> ${FIRST_ADMIN_ID}, "createdAt", id`,
      query,
    );
  }

  count(): Promise<number> {
    return this.database.user.count();
  }

  /** @throws Problem */
  async find(id: string): Promise<StoredUser> {
    const [user] = await this.database.$queryRaw<StoredUser[]>`${USERS} WHERE id = ${id}`;
    if (!user) throw new Problem('user_not_found');
    return user;
  }

  /** In any case, since a phone's keyboard starts with a capital. */
  async named(name: string): Promise<StoredUser | undefined> {
    const [user] = await this.database.$queryRaw<
      StoredUser[]
    >`${USERS} WHERE "foldedName" = ${foldName(name)}`;
    return user;
  }

  async create(data: Pick<User, 'name' | 'role' | 'passwordHash'>): Promise<StoredUser> {
    const user = await this.database.user.create({ data: { ...data, foldedName: foldName(data.name) } });
    this.announce();
    return { ...user, keyCount: 0 };
  }

  async update(
    id: string,
    data: Partial<Pick<User, 'name' | 'isSuspended' | 'passwordHash'>>,
  ): Promise<void> {
    await this.database.user.updateMany({
      where: { id },
      data: { ...data, foldedName: data.name && foldName(data.name) },
    });
    this.announce();
  }

  /** Their logins and keys go with them. */
  async delete(id: string): Promise<void> {
    await this.database.user.deleteMany({ where: { id } });
    this.announce();
  }

  private announce(): void {
    this.bus.emit('stored');
    this.bus.emit('outdated', 'users', true);
  }
}
