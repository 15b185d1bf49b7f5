import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import pTimeout from 'p-timeout';
import type { NodeRecord } from '../../engine/state/records.js';
import { reachOf } from '../../engine/state/sharing.js';
import type { NodeStatus, StatusStore } from '../../engine/state/status-store.js';
import type { Toolsets } from '../../engine/toolset/toolsets.js';
import type { Upstream } from '../../engine/upstream/upstream.js';
import type { Ownership } from '../../platform/cluster/ownership.js';
import { Problem } from '../../platform/errors/problem.js';
import { log, logError } from '../../platform/logging/log.js';
import type { Settings } from '../../platform/settings/settings.js';
import { retryDelay } from './backoff.js';
import { Dispatcher } from './dispatcher.js';
import type { EndpointMethods } from './endpoint-methods.js';
import { EndpointSocket, type EndpointTarget } from './endpoint-socket.js';
import { HostQueues } from './host-queues.js';
import { deviceAddressOf, probe, type Verdict, watchRelay } from './relay-probe.js';

/** A relay never feeds a socket that opened before it had finished with the previous one. */
const PAUSE_BETWEEN_SOCKETS_MS = 500;

/** An endpoint that closes this soon after fetching the tools has probably been given too many. */
const SOON_AFTER_LIST_MS = 5000;

/** A relay that calls this many sockets in a row deaf may say so of any, and is then probed only now and then. */
const MAX_DEAF_IN_A_ROW = 3;

const OWNERSHIP_CHECK_MS = 100;

export interface SessionContext {
  settings: Settings;
  statuses: StatusStore;
  ownership: Ownership;
  toolsets: Toolsets;
  upstream: Upstream;
  methods: EndpointMethods;
  dials: HostQueues;
  probes: HostQueues;
}

/** Keeps one node's socket open, at one address, until it is stopped. */
export class McpSession {
  /** Resolves when the session has stopped and another may dial. */
  readonly ended: Promise<void>;
  private readonly stopping = new AbortController();
  private socket?: EndpointSocket;
  /** The fingerprint of the toolset that the open socket began with. */
  private offered?: string;
  private dispatcher?: Dispatcher;
  private deafInARow = 0;
  /** Whether the last socket ended in a way that another bridge on the token causes. */
  private mayHaveRival = false;

  constructor(
    /** The manager keeps this current. */
    public node: NodeRecord,
    private readonly address: string,
    private readonly context: SessionContext,
    private predecessor?: McpSession,
  ) {
    this.ended = this.run();
  }

  get isStopped(): boolean {
    return this.stopping.signal.aborted;
  }

  /** Whether the endpoint holds a list of tools that is no longer true. */
  get isOutdated(): boolean {
    return this.offered !== undefined && this.offered !== this.context.toolsets.of(this.node).fingerprint;
  }

  /** For an endpoint that can learn of new tools on the socket that it has. */
  announceTools(): void {
    this.offered = this.context.toolsets.of(this.node).fingerprint;
    for (const kind of ['tools', 'prompts', 'resources'])
      this.dispatcher?.notify(`notifications/${kind}/list_changed`);
  }

  /** Dials no more, and closes the socket once its requests are answered or the grace has run out. */
  stop(graceMs: number): void {
    this.stopping.abort();
    this.predecessor?.stop(graceMs);
    if (!this.dispatcher?.unanswered || graceMs === 0) return this.socket?.close();
    const deadline = setTimeout(() => this.socket?.close(), graceMs);
    void this.ended.then(() => clearTimeout(deadline));
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    await this.predecessor?.ended;
    this.predecessor = undefined;
    await this.context.upstream.firstCatalogsOf(this.node);
    try {
      // The pauses are ours and not p-retry's, since the dashboard counts down to the next try.
      while (!signal.aborted) {
        const loss = await pRetry(() => this.connect(), {
          retries: Infinity,
          minTimeout: 0,
          signal,
          onFailedAttempt: ({ error, attemptNumber }) => this.pause(error as Problem, attemptNumber),
        });
        await this.pause(loss, 0);
      }
    } catch (error) {
      if (!signal.aborted) logError(`The session of ${this.node.name}`, error);
    }
    this.report({ failedAttempts: 0, nextAttemptAt: null });
    await sleep(PAUSE_BETWEEN_SOCKETS_MS);
  }

  /** Lasts as long as one socket. Resolves with why it ended if it held for a while or was deaf, and otherwise rejects with that. */
  private async connect(): Promise<Problem> {
    if (this.mayHaveRival) await this.waitWhileTaken();
    const socket = await this.queueDial();
    if (!(await socket.opened)) {
      this.report({ closesAfterList: 0 });
      throw await socket.closed;
    }

    const openedAt = performance.now();
    this.watch(socket);
    const loss = await socket.closed;
    this.deafInARow = loss.code === 'endpoint_deaf' && socket.framesReceived === 0 ? this.deafInARow + 1 : 0;
    this.mayHaveRival = loss.code === 'endpoint_deaf' || loss.code === 'endpoint_replaced';
    this.offered = undefined;
    const { lastConnectedAt, lastListedAt, closesAfterList } = this.context.statuses.of(this.node.id);
    const listedAt =
      lastListedAt && lastConnectedAt && lastListedAt >= lastConnectedAt ? lastListedAt.getTime() : 0;
    const isAfterList =
      !this.isStopped &&
      loss.code === 'endpoint_closed' &&
      Math.abs(Date.now() - listedAt) < SOON_AFTER_LIST_MS;
    this.report({
      isConnected: false,
      lastDisconnectedAt: new Date(),
      closesAfterList: isAfterList ? closesAfterList + 1 : 0,
      lastError: this.isStopped ? null : loss.toFault(),
    });
    if (this.isStopped) log.info({ node: this.node.name }, 'Closed');
    // A deaf socket often ends an outage, whose pauses it must not inherit.
    const isCurable = loss.code === 'endpoint_deaf' && this.deafInARow < MAX_DEAF_IN_A_ROW;
    if (!isCurable && performance.now() - openedAt < this.context.settings.stableMs) throw loss;
    return loss;
  }

  private targetAt(address: string): EndpointTarget {
    const { trustedCertificate, owner } = this.node;
    return { address, trustedCertificate, reach: reachOf(owner, this.context.settings) };
  }

  /** @param isWanted is asked when the probe's turn has come */
  private async probeRelay(isWanted: () => boolean): Promise<Verdict> {
    const address = deviceAddressOf(this.address);
    if (!address) return 'unknown';
    return this.context.probes.run(address, this.node.owner.id, async () =>
      isWanted() ? probe(this.targetAt(address), this.context.settings) : 'unknown',
    );
  }

  private watch(socket: EndpointSocket): void {
    if (!deviceAddressOf(this.address)) return;
    watchRelay(socket, {
      probe: () => this.probeRelay(() => socket.isOpen),
      intervalMs: this.context.settings.probeMs,
      startsEarly: this.deafInARow < MAX_DEAF_IN_A_ROW,
      isBusy: () => Boolean(this.dispatcher?.unanswered),
      onTaken: (isTaken) => {
        if (isTaken !== this.context.statuses.of(this.node.id).isConnected) return;
        if (isTaken) this.reportTaken({ isConnected: false, lastDisconnectedAt: new Date() });
        else this.report({ isConnected: true, lastConnectedAt: new Date() });
      },
    });
  }

  /** Dialling would replace the bridge that has the token, which would then do the same to us. */
  private async waitWhileTaken(): Promise<void> {
    const { signal } = this.stopping;
    const probeNow = (): Promise<Verdict> =>
      pTimeout(
        this.probeRelay(() => !signal.aborted),
        { milliseconds: Infinity, signal },
      );
    for (let isFirst = true; (await probeNow()) === 'answered'; isFirst = false) {
      if (isFirst) this.reportTaken({ nextAttemptAt: null });
      await sleep(this.context.settings.probeMs, undefined, { signal });
    }
  }

  private reportTaken(seen: Partial<NodeStatus>): void {
    const cause = new Problem('endpoint_taken');
    this.report({ ...seen, lastError: cause.toFault() });
    log.warn({ node: this.node.name, code: cause.code }, cause.message);
  }

  /** A session that is stopped leaves the queue at once, since a handover waits for its end. */
  private queueDial(): Promise<EndpointSocket> {
    const { signal } = this.stopping;
    return new Promise((resolve, reject) => {
      signal.addEventListener('abort', reject);
      void this.context.dials.run(this.address, this.node.owner.id, () => {
        signal.removeEventListener('abort', reject);
        return this.dial().then(resolve, reject);
      });
    });
  }

  private async dial(): Promise<EndpointSocket> {
    const { signal } = this.stopping;
    while (!this.context.ownership.mayDial) await sleep(OWNERSHIP_CHECK_MS, undefined, { signal });
    signal.throwIfAborted();
    const dispatcher: Dispatcher = new Dispatcher(
      (frame) => socket.send(frame),
      (exchange) => this.context.methods.answer(this.node, exchange, () => !socket.isOpen),
    );
    const socket: EndpointSocket = new EndpointSocket(this.targetAt(this.address), this.context.settings, {
      onOpen: () => {
        this.offered = this.context.toolsets.of(this.node).fingerprint;
        this.report({
          isConnected: true,
          lastConnectedAt: new Date(),
          nextAttemptAt: null,
          failedAttempts: 0,
        });
        log.info({ node: this.node.name }, 'Connected');
      },
      onFrame: (frame) => void this.receive(frame, socket, dispatcher),
    });
    this.socket = socket;
    this.dispatcher = dispatcher;
    await socket.opened;
    return socket;
  }

  private async receive(frame: string, socket: EndpointSocket, dispatcher: Dispatcher): Promise<void> {
    // A call that lay here while we were frozen may since have been repeated to the node's new holder.
    while (this.context.ownership.mayHaveLostShards) await sleep(OWNERSHIP_CHECK_MS);
    if (socket.isOpen) await dispatcher.receive(frame, this.node.owner);
    if (this.isStopped && dispatcher.unanswered === 0) socket.close();
  }

  private async pause(cause: Problem, failedAttempts: number): Promise<void> {
    const { signal } = this.stopping;
    signal.throwIfAborted();
    const { retry } = this.context.settings;
    const delay = retryDelay(Math.max(failedAttempts, 1), retry);
    this.report({ lastError: cause.toFault(), failedAttempts, nextAttemptAt: new Date(Date.now() + delay) });

    const isRetryingSlowly = failedAttempts >= retry.attempts;
    const state = isRetryingSlowly ? `Cannot connect after ${failedAttempts} attempts` : 'Disconnected';
    log[isRetryingSlowly ? 'error' : 'warn'](
      { node: this.node.name, code: cause.code },
      `${state}: ${cause.message} Next try in ${(delay / 1000).toFixed(1)} s`,
    );
    await sleep(delay, undefined, { signal });
  }

  private report(seen: Partial<NodeStatus>): void {
    this.context.statuses.report(this.node.id, seen);
  }
}
