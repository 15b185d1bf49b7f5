import { Injectable } from '@nestjs/common';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { PropertyStore } from '../../engine/state/property-store.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import type { PasswordChangeDto } from './accounts.dto.js';
import { hashPassword, matchesHash } from './password-hash.js';
import { digest, TokensRepository } from './tokens.repository.js';

/** The admin's password: setting it with a one-time code, checking it, and changing it. */
@Injectable()
export class PasswordService {
  private readonly attempts = new RateLimiterMemory({ points: 10, duration: 60 });

  constructor(
    private readonly properties: PropertyStore,
    private readonly tokens: TokensRepository,
  ) {}

  async hasPassword(): Promise<boolean> {
    return (await this.properties.get('password')) !== undefined;
  }

  async setUp(code: string, password: string): Promise<void> {
    // Of two requests with a right code, only one gets to revoke the codes.
    const isRight = (await this.tokens.find('setup', code)) && (await this.tokens.revoke({ kind: 'setup' }));
    if (!isRight || (await this.hasPassword())) throw new Problem('wrong_setup_code', {}, 'code');
    await this.setPassword(password);
  }

  /** Attempts are counted before the slow hash, so that sending many at once gains nothing. */
  async verify(password: string, clientAddress: string, field = 'password'): Promise<void> {
    await this.attempts.consume(clientAddress).catch(({ msBeforeNext }: RateLimiterRes) => {
      throw new Problem('too_many_attempts', { seconds: Math.ceil(msBeforeNext / 1000) });
    });
    const stored = await this.properties.get('password');
    if (!stored) throw new Problem('setup_required');
    if (!(await matchesHash(password, stored))) throw new Problem('wrong_password', {}, field);
    await this.attempts.delete(clientAddress);
  }

  /** @throws Problem unless the current password is right */
  async change(
    _principal: Principal,
    { currentPassword, password }: PasswordChangeDto,
    clientAddress: string,
    keptLogin?: string,
  ): Promise<void> {
    await this.verify(currentPassword, clientAddress, 'currentPassword');
    await this.setPassword(password, keptLogin);
  }

  /** Ends every login but the given one. API keys stay valid. */
  async setPassword(password: string, keptLogin = ''): Promise<void> {
    await this.properties.set('password', await hashPassword(password));
    await this.tokens.revoke({ kind: 'login', hash: { not: digest(keptLogin) } });
  }
}
