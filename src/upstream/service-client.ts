import { EventEmitter } from 'node:events';
import pTimeout from 'p-timeout';
import { type Redact, redactor } from '../reporting/masking.js';
import { Problem } from '../reporting/problem.js';
import { credentialsIn, type Definition } from '../store/definition.js';
import { Connection, type Params, type RequestOptions } from './connection.js';
import { ServiceFailure } from './failure.js';

/** How long a call to a service that is down waits to see whether it has come back. */
const SECOND_CHANCE_MS = 2000;

/** The one client of a service. It connects when needed and again after any break, and sends no call twice. */
export class ServiceClient extends EventEmitter<{
  /** A new session began, so the catalog may have changed. */
  connected: [];
  /** The service was reached, or with a problem, was not. */
  health: [Problem | undefined];
  /** A request ended in a way that leaves the service's health in doubt. */
  doubt: [];
}> {
  readonly redact: Redact;
  private current?: { connection: Connection; opened: Promise<void> };
  private downBecause?: Problem;
  private isRetired = false;

  constructor(
    readonly definition: Definition,
    private readonly connectTimeoutMs: number,
  ) {
    super();
    this.redact = redactor(credentialsIn(definition));
  }

  /** @throws ServiceFailure */
  async request(method: string, params: Params, options: Partial<RequestOptions> = {}): Promise<Params> {
    for (let isLastTry = false; ; isLastTry = true) {
      const connection = await this.connectQuickly();
      try {
        return await connection.request(method, params, {
          ...options,
          timeoutMs: options.timeoutMs ?? this.definition.timeoutMs,
        });
      } catch (error) {
        const { fate } = error as ServiceFailure;
        if (fate === 'unsent' || fate === 'broken') this.discard(connection);
        if (fate === 'unsent' && !isLastTry) continue;
        if (fate !== 'refused') this.emit('doubt');
        throw error;
      }
    }
  }

  /** @throws ServiceFailure */
  async connect(): Promise<Connection> {
    if (this.isRetired) throw new ServiceFailure(new Problem('changed_meanwhile'), 'unsent');
    const { connection, opened } = (this.current ??= this.dial());
    await opened;
    return connection;
  }

  /** Records the verdict of a check. */
  setHealth(problem: Problem | undefined): void {
    this.downBecause = problem;
    this.emit('health', problem);
  }

  /** Takes no more requests, and lets those in flight finish. */
  retire(): void {
    this.isRetired = true;
    this.current?.connection.retire();
  }

  async close(): Promise<void> {
    this.isRetired = true;
    await this.current?.connection.close();
  }

  private connectQuickly(): Promise<Connection> {
    if (!this.downBecause) return this.connect();
    return pTimeout(this.connect(), {
      milliseconds: SECOND_CHANCE_MS,
      message: new ServiceFailure(this.downBecause, 'unsent'),
    });
  }

  private dial(): NonNullable<ServiceClient['current']> {
    const connection = new Connection(this.definition, this.redact);
    const opened = connection.open(this.connectTimeoutMs);
    opened.then(
      () => this.emit('connected'),
      (failure: ServiceFailure) => {
        this.discard(connection);
        this.setHealth(failure.problem);
      },
    );
    return { connection, opened };
  }

  private discard(connection: Connection): void {
    if (this.current?.connection !== connection) return;
    this.current = undefined;
    connection.retire();
  }
}
