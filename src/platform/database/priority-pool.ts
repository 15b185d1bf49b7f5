import pTimeout from 'p-timeout';
import pg from 'pg';
import { FairSemaphore } from '../shares.js';
import { WorkContext } from '../work-context.js';

/** On a server, ordinary queries leave this many connections to callers. */
const RESERVED = 2;
const ORDINARY = '';

const priority = new WorkContext<{ lane: string }>();

/**
 * Lets the queries of `work` go before the ordinary ones that wait. It is for short queries that a caller waits for.
 * @param lane usually the owner of the caller's node, since lanes take turns
 */
export const withPriority = <T>(lane: string, work: () => Promise<T>): Promise<T> =>
  priority.run({ lane }, work);

type Connected = (error: Error | undefined, client: pg.PoolClient | undefined, done: () => void) => void;

/**
 * A pool in which ordinary queries first queue among themselves, and then take turns with the lanes of `withPriority`.
 * With one connection, a caller thus waits for one ordinary query at most, and callers cannot starve the others.
 */
export class PriorityPool extends pg.Pool {
  private readonly connections = new FairSemaphore(this.options.max);
  private readonly ordinary = new FairSemaphore(Math.max(this.options.max - RESERVED, 1));

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | void {
    const connecting = this.connectIn(priority.current?.lane ?? ORDINARY);
    if (!callback) return connecting;
    connecting.then(
      (client) => callback(undefined, client, client.release.bind(client)),
      (error: Error) => callback(error, undefined, () => {}),
    );
  }

  private async connectIn(lane: string): Promise<pg.PoolClient> {
    const turn = this.waitForTurn(lane);
    const milliseconds = this.options.connectionTimeoutMillis;
    // The message is pg's own, which `isOutage` knows.
    const message = 'timeout exceeded when trying to connect';
    try {
      await (milliseconds ? pTimeout(turn, { milliseconds, message }) : turn);
      const client = await super.connect();
      const release = client.release.bind(client);
      client.release = (error) => (release(error), this.endTurn(lane));
      return client;
    } catch (error) {
      void turn.then(() => this.endTurn(lane));
      throw error;
    }
  }

  private async waitForTurn(lane: string): Promise<void> {
    if (lane === ORDINARY) await this.ordinary.acquire(lane);
    await this.connections.acquire(lane);
  }

  private endTurn(lane: string): void {
    this.connections.release();
    if (lane === ORDINARY) this.ordinary.release();
  }
}
