import { Problem } from '../../../platform/errors/problem.js';
import type { Settings } from '../../../platform/settings/settings.js';
import type { Clock } from '../../../platform/time.js';
import { ServiceFailure } from '../failure.js';
import type { ServiceClient } from '../service-client.js';

export interface PooledConnection {
  client: ServiceClient;
  isProgram: boolean;
  /** The last `health` event of its client: a problem, null for none, or undefined before the first. */
  problem?: Problem | null;
}

interface Entry extends PooledConnection {
  users: number;
  /** Whether a call has used it. One that was opened only to read a catalog is closed at once. */
  isKept: boolean;
  /** Settles when the connection that made room for it has closed. */
  ready: Promise<unknown>;
  cancelIdle?: () => void;
}

/** The connections that belong to nodes. Each opens at its first use, and closes when it is idle or its room is needed. */
export class ConnectionPool {
  /** The least recently used connection comes first. */
  private readonly entries = new Map<string, Entry>();
  /** No node has these connections any more, but their last calls are still running. */
  private readonly draining = new Set<Entry>();
  private readonly closing = new Set<Promise<void>>();

  constructor(
    private readonly settings: Pick<Settings, 'nodeConnections' | 'nodePrograms' | 'idleMs'>,
    private readonly clock: Clock,
  ) {}

  get(key: string): PooledConnection | undefined {
    return this.entries.get(key);
  }

  /** @throws ServiceFailure if every connection that there is room for is in use */
  async use<T>(
    key: string,
    open: () => PooledConnection,
    isKept: boolean,
    work: (connection: PooledConnection) => Promise<T>,
  ): Promise<T> {
    const known = this.entries.get(key);
    const connection = known ?? open();
    // Reading a catalog is brief, so its connection counts against the limit only once a call uses it.
    if (isKept && !known?.isKept) this.makeRoom(connection.isProgram);
    const entry = known ?? this.admit(connection);
    this.entries.delete(key);
    this.entries.set(key, entry);
    entry.cancelIdle?.();
    entry.users++;
    entry.isKept ||= isKept;
    try {
      await entry.ready;
      return await work(entry);
    } finally {
      if (--entry.users === 0 && this.draining.delete(entry)) void this.end(entry);
      else if (entry.users === 0 && this.entries.get(key) === entry) {
        if (entry.isKept)
          entry.cancelIdle = this.clock.after(this.settings.idleMs, () => void this.close(key));
        else await this.close(key);
      }
    }
  }

  /** Calls that are running may finish. */
  async close(key: string): Promise<void> {
    const entry = this.entries.get(key);
    if (!entry) return;
    this.entries.delete(key);
    entry.cancelIdle?.();
    if (entry.users) this.draining.add(entry);
    else await this.end(entry);
  }

  async closeAll(): Promise<void> {
    const entries = [...this.entries.values(), ...this.draining];
    this.entries.clear();
    for (const { cancelIdle } of entries) cancelIdle?.();
    await Promise.all([...this.closing, ...entries.map(({ client }) => client.close())]);
  }

  private end({ client }: Entry): Promise<void> {
    const closed = client.close().finally(() => this.closing.delete(closed));
    this.closing.add(closed);
    return closed;
  }

  private makeRoom(isProgram: boolean): void {
    const limit = isProgram ? this.settings.nodePrograms : this.settings.nodeConnections;
    const isCounted = (each: Entry): boolean => each.isKept && each.isProgram === isProgram;
    const excess = [...this.entries.values(), ...this.draining].filter(isCounted).length + 1 - limit;
    if (excess <= 0) return;
    const idle = [...this.entries].filter(([, each]) => isCounted(each) && each.users === 0);
    if (idle.length < excess) throw new ServiceFailure(new Problem('connections_busy', { limit }), 'unsent');
    for (const [key] of idle.slice(0, excess)) void this.close(key);
  }

  private admit({ client, isProgram }: PooledConnection): Entry {
    // A new program waits for those that are ending, since one of them may still hold a file that it opens.
    const entry: Entry = {
      client,
      isProgram,
      users: 0,
      isKept: false,
      ready: isProgram ? Promise.all(this.closing) : Promise.resolve(),
    };
    client.on('health', (problem) => (entry.problem = problem ?? null));
    return entry;
  }
}
