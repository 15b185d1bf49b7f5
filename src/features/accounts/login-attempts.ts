import { Injectable } from '@nestjs/common';
import ipaddr from 'ipaddr.js';
import { RateLimiterPostgres, type RateLimiterRes } from 'rate-limiter-flexible';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/errors/problem.js';
import { Sealer } from '../../platform/secrets/sealer.js';

const QUARTER_HOUR_S = 900;

/** Whoever has one IPv6 address has its whole /64. */
function networkOf(address: string): string {
  return ipaddr.IPv6.isValid(address)
    ? ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`).toString()
    : address;
}

const isOver = (limiter: RateLimiterPostgres, { consumedPoints }: RateLimiterRes): boolean =>
  consumedPoints > limiter.points;

const refusal = ({ msBeforeNext }: RateLimiterRes): Problem =>
  new Problem('too_many_attempts', { seconds: Math.ceil(msBeforeNext / 1000) });

/**
 * Counts guesses at passwords, in the database, and so across replicas. An account that gets many is never locked:
 * each address then has only a few tries at it, so its owner still gets in.
 */
@Injectable()
export class LoginAttempts {
  private readonly byAddress: RateLimiterPostgres;
  private readonly byAccount: RateLimiterPostgres;
  private readonly byBoth: RateLimiterPostgres;

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {
    const table = {
      storeClient: database.pool,
      storeType: 'pool',
      tableName: 'login_attempts',
      tableCreated: true,
      clearExpiredByTimeout: false,
    };
    this.byAddress = new RateLimiterPostgres({ ...table, keyPrefix: 'address', points: 10, duration: 60 });
    this.byAccount = new RateLimiterPostgres({
      ...table,
      keyPrefix: 'account',
      points: 30,
      duration: QUARTER_HOUR_S,
    });
    this.byBoth = new RateLimiterPostgres({
      ...table,
      keyPrefix: 'both',
      points: 3,
      duration: QUARTER_HOUR_S,
    });
  }

  /**
   * A guess is counted before it is checked, so that sending many at once gains nothing. A right one takes back only
   * itself, or one's own password would buy guesses at another's.
   * @throws Problem when there have been too many
   */
  async guess(name: string, address: string, check: () => Promise<boolean>): Promise<boolean> {
    // A name may be a password in the wrong field.
    const [account, network] = [this.sealer.hash(name), networkOf(address)];
    await this.shortenLockouts();
    const fromHere = await this.byAddress.penalty(network);
    if (isOver(this.byAddress, fromHere)) throw refusal(fromHere);
    const atAccount = await this.byAccount.penalty(account);
    const atItFromHere = await this.byBoth.penalty(account + network);
    if (isOver(this.byAccount, atAccount) && isOver(this.byBoth, atItFromHere))
      throw refusal(atAccount.msBeforeNext < atItFromHere.msBeforeNext ? atAccount : atItFromHere);
    if (!(await check())) return false;
    await Promise.all([
      this.byAddress.reward(network),
      this.byAccount.reward(account),
      this.byBoth.delete(account + network),
    ]);
    return true;
  }

  /** A count that began while the clock was ahead would outlast its period by as much. */
  private async shortenLockouts(): Promise<void> {
    const limiters = [this.byAddress, this.byAccount, this.byBoth];
    await this.database.pool.query(
      `UPDATE login_attempts SET expire = latest FROM unnest($1::text[], $2::bigint[]) AS limiter (prefix, latest)
       WHERE expire > latest + 1000 AND starts_with(key, prefix)`,
      [
        limiters.map(({ keyPrefix }) => keyPrefix),
        limiters.map(({ duration }) => Date.now() + duration * 1000),
      ],
    );
  }
}
