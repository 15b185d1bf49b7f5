import { Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit/object';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { hashPassword } from './password-hash.js';
import { TokensRepository } from './tokens.repository.js';
import type { CreatedUserDto, InvitationDto, NewUserDto, UserChangeDto, UserDto } from './users.dto.js';
import { type StoredUser, UsersRepository } from './users.repository.js';

@Injectable()
export class UsersService {
  constructor(
    private readonly users: UsersRepository,
    private readonly tokens: TokensRepository,
  ) {}

  async list(_principal: Principal, query: ListQuery): Promise<List<UserDto>> {
    const { items, total } = await this.users.list(query);
    return { items: items.map(present), total };
  }

  async get(_principal: Principal, id: string): Promise<UserDto> {
    return present(await this.users.find(id));
  }

  async create(
    principal: Principal,
    { name, role, password }: NewUserDto,
    baseUrl: string,
  ): Promise<CreatedUserDto> {
    const passwordHash = password ? await hashPassword(password) : null;
    await this.assertFree(name);
    const user = await this.users.create({ name, role, passwordHash });
    return { ...present(user), invitation: password ? null : await this.invite(principal, user.id, baseUrl) };
  }

  async update(principal: Principal, id: string, changes: UserChangeDto): Promise<UserDto> {
    await this.users.find(id);
    if (changes.isSuspended && id === FIRST_ADMIN_ID) throw new Problem('first_admin_stays');
    if (changes.name) await this.assertFree(changes.name, id);
    await this.users.update(id, changes);
    // Their keys are only refused, so that they work again when the suspension ends.
    if (changes.isSuspended)
      await this.tokens.revoke({ OR: [{ userId: id, kind: { not: 'key' } }, { inviterId: id }] });
    return this.get(principal, id);
  }

  async delete(_principal: Principal, id: string): Promise<void> {
    await this.users.find(id);
    if (id === FIRST_ADMIN_ID) throw new Problem('first_admin_stays');
    await this.users.delete(id);
    await this.tokens.revoke({ inviterId: id });
  }

  /** The link replaces any earlier one. A password that they have works until the link is used. */
  async invite(principal: Principal, userId: string, baseUrl: string): Promise<InvitationDto> {
    const { isSuspended } = await this.users.find(userId);
    if (isSuspended) throw new Problem('user_not_invited');
    await this.tokens.revoke({ userId, kind: 'invitation' });
    // With its user's id, so that two which are made at once cannot both be stored.
    const { secret, expiresAt } = await this.tokens.issue('invitation', {
      id: userId,
      userId,
      inviterId: principal.userId,
    });
    return { url: `${baseUrl}/join#code=${secret}`, expiresAt: (expiresAt as Date).toISOString() };
  }

  private async assertFree(name: string, ownId?: string): Promise<void> {
    const holder = await this.users.named(name);
    if (holder && holder.id !== ownId) throw new Problem('name_taken', { name }, 'name');
  }
}

const present = (user: StoredUser): UserDto => ({
  ...pick(user, ['id', 'name', 'role', 'isSuspended', 'keyCount']),
  isFirstAdmin: user.id === FIRST_ADMIN_ID,
  hasPassword: user.passwordHash !== null,
  createdAt: user.createdAt.toISOString(),
});
