import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { compact, uniqBy } from 'es-toolkit/array';
import pTimeout from 'p-timeout';
import type { WebSocket } from 'ws';
import type { JsonObject } from '../../../contracts/json.js';
import { PeerCalls } from '../../../platform/cluster/peer-calls.js';
import { Problem } from '../../../platform/errors/problem.js';
import { log } from '../../../platform/logging/log.js';
import { limits } from '../../../platform/settings/limits.js';
import { Settings } from '../../../platform/settings/settings.js';
import { EventBus } from '../../state/event-bus.js';
import type { Catalog, Owner, ServiceRecord } from '../../state/records.js';
import { Registry } from '../../state/registry.js';
import type { RequestOptions } from '../client.js';
import { ServiceFailure } from '../failure.js';
import { BridgeSocket } from './bridge-socket.js';
import { type Link, OtherReplicas } from './other-replicas.js';
import { type Listing, signatureOf } from './programs.js';
import { type Perform, RemoteCalls } from './remote-calls.js';
import { takesSockets } from './tokens.js';

/** How long a catalog waits for programs that are starting, so that several which arrive together are one change. */
const SETTLE_MS = 15_000;
const STOP_MS = 5000;
const POLL_MS = 100;

/** The largest frame and the largest list of tools of one socket. A member's many sockets must not fill the memory. */
export const maxBytesFor = ({ role }: Pick<Owner, 'role'>): number =>
  role === 'admin' ? limits.inputBytes : limits.bridgeFrameBytes;

interface Held {
  socket: BridgeSocket;
  tokenHash: ServiceRecord['tokenHash'];
  /** Resolves when it is linked, or has failed to be. */
  started: Promise<void>;
  link?: Link;
}

/** The sockets that have dialled in, by their service, on this replica and through it on the others. */
@Injectable()
export class Bridges implements BeforeApplicationShutdown {
  private readonly byService = new Map<string, Set<Held>>();
  /** Why a service's last socket could not be used. */
  private readonly faults = new Map<string, Problem>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly remote: RemoteCalls;
  private markStarted!: () => void;
  private readonly started = new Promise<void>((resolve) => (this.markStarted = resolve));

  constructor(
    private readonly registry: Registry,
    private readonly settings: Settings,
    private readonly others: OtherReplicas,
    peerCalls: PeerCalls,
    bus: EventBus,
  ) {
    this.remote = new RemoteCalls(peerCalls, this.performHere);
    others.ownLinks = (id) =>
      (id ? [id] : [...this.byService.keys()]).flatMap((each) => this.ownLinksOf(each));
    others.onChange = (id) => this.changes.emit(id);
    bus.on('services', (ids) => ids.forEach((id) => this.closeRevoked(id)));
  }

  /** Until the other replicas have answered, no bridge may be taken for offline. */
  start(): void {
    void this.others.start().then(this.markStarted);
  }

  /** Another replica's calls may still be running here. */
  async beforeApplicationShutdown(): Promise<void> {
    const sockets = [...this.byService.values()].flatMap((held) => [...held].map(({ socket }) => socket));
    const deadline = performance.now() + STOP_MS;
    while (sockets.some(({ isBusy }) => isBusy) && performance.now() < deadline) await sleep(POLL_MS);
    for (const socket of sockets) socket.close(1012, 'Switchboard is restarting.');
    await pTimeout(Promise.all(sockets.map(({ closed }) => closed)), {
      milliseconds: STOP_MS,
      message: false,
    });
  }

  /** Whether this replica may take another socket of the service. */
  hasRoom({ id, owner }: ServiceRecord): boolean {
    if (this.heldOf(id).length + this.others.linksOf(id).length >= limits.bridgeSockets.service) return false;
    if (owner.role === 'admin') return true;
    const ofOwner = [...this.byService].flatMap(([each, held]) =>
      this.registry.services.get(each)?.owner.id === owner.id ? [...held] : [],
    );
    return ofOwner.length < limits.bridgeSockets.member;
  }

  attach({ id, name, tokenHash, owner }: ServiceRecord, webSocket: WebSocket, token: string): void {
    const socket = new BridgeSocket(
      webSocket,
      { serviceId: id, token, maxBytes: maxBytesFor(owner) },
      this.settings,
      () => held.link && this.relink(id, held),
    );
    const held: Held = { socket, tokenHash, started: Promise.resolve() };
    const own = this.byService.get(id) ?? new Set();
    this.byService.set(id, own.add(held));
    held.started = this.open(id, held).catch((error: Problem | ServiceFailure) => {
      const problem = error instanceof ServiceFailure ? error.problem : error;
      log.warn({ service: name }, `A program of its bridge did not start: ${problem.message}`);
      this.faults.set(id, problem.code === 'bridge_lost' ? new Problem('bridge_program_ended') : problem);
      socket.close(1011, 'The program did not list its tools.');
    });
    void socket.closed.then(() => {
      if (own.delete(held) && own.size === 0) this.byService.delete(id);
      if (held.link) this.faults.delete(id);
      this.announce(id);
    });
    // The token may have been replaced since it was checked.
    this.closeRevoked(id);
  }

  /** @returns a function that stops it */
  listen(serviceId: string, onChange: () => void): () => void {
    this.changes.on(serviceId, onChange);
    return () => void this.changes.off(serviceId, onChange);
  }

  storedCatalogOf(serviceId: string): Pick<Catalog, 'tools' | 'notes'> {
    return this.registry.services.get(serviceId)?.catalog ?? { tools: [] };
  }

  /** Newest first. */
  linksOf(serviceId: string): Link[] {
    return [...this.ownLinksOf(serviceId), ...this.others.linksOf(serviceId)].toSorted(
      (a, b) => b.since - a.since,
    );
  }

  /** Gives them once the programs that are starting have done so. @throws ServiceFailure if the only one could not */
  async settledLinksOf(serviceId: string, waitMs = SETTLE_MS): Promise<Link[]> {
    const starting = this.heldOf(serviceId).map(({ started }) => started);
    await pTimeout(Promise.all([this.started, ...starting]), { milliseconds: waitMs, message: false });
    const [links, fault] = [this.linksOf(serviceId), this.faults.get(serviceId)];
    if (links.length || !fault) return links;
    throw new ServiceFailure(new Problem('bridge_program_failed', { reason: fault.toPhrase() }), 'unsent');
  }

  /** @param isFresh makes each program list its tools again @throws ServiceFailure */
  async listingsOf(serviceId: string, isFresh = false): Promise<Listing[]> {
    const links = uniqBy(await this.settledLinksOf(serviceId), ({ signature }) => signature);
    const options = { timeoutMs: this.settings.connectTimeoutMs };
    return (await Promise.all(
      links.map((link) => this.perform(link, 'list', { isFresh }, options)),
    )) as Listing[];
  }

  /** @throws ServiceFailure */
  call(
    link: Link,
    params: JsonObject,
    { timeoutMs, signal, onProgress, ask }: RequestOptions,
  ): Promise<JsonObject> {
    return this.perform(link, 'call', params, { timeoutMs, signal, onProgress, ask }) as Promise<JsonObject>;
  }

  private readonly perform: Perform = (link, ...request) =>
    (link.replicaId ? this.remote.send : this.performHere)(link, ...request);

  private readonly performHere: Perform = async ({ id, serviceId }, operation, params, options) => {
    const held = this.heldOf(serviceId).find(({ socket }) => socket.id === id);
    if (!held) throw new ServiceFailure(new Problem('bridge_offline'), 'unsent');
    const { socket } = held;
    if (operation === 'call') return socket.call(params, options);
    if (operation === 'check') return socket.checkLine();
    if (params.isFresh) await socket.readTools().then(() => this.relink(serviceId, held));
    return socket.listing;
  };

  private async open(serviceId: string, held: Held): Promise<void> {
    await held.socket.open();
    const { listing } = held.socket;
    const signature = listing && signatureOf(listing);
    const rivals = this.linksOf(serviceId).filter(({ server }) => server === listing?.server);
    const options = { timeoutMs: this.settings.connectTimeoutMs };
    const checked = Promise.allSettled(rivals.map((link) => this.perform(link, 'check', {}, options)));
    // A dead socket of the same server must go first, or an edited program would be taken for a second one.
    if (!rivals.some((rival) => rival.signature === signature)) await checked;
    this.faults.delete(serviceId);
    this.relink(serviceId, held);
  }

  private relink(serviceId: string, held: Held): void {
    const { id, since, listing } = held.socket;
    held.link = listing && { id, serviceId, server: listing.server, signature: signatureOf(listing), since };
    this.announce(serviceId);
  }

  private announce(serviceId: string): void {
    this.changes.emit(serviceId);
    this.others.announce(serviceId);
  }

  private closeRevoked(serviceId: string): void {
    const service = this.registry.services.get(serviceId);
    if (!service) this.faults.delete(serviceId);
    for (const held of this.heldOf(serviceId)) {
      if (service && takesSockets(service) && service.tokenHash === held.tokenHash) continue;
      held.link = undefined;
      held.socket.close(1008, 'This address is no longer valid.');
    }
  }

  private heldOf(serviceId: string): Held[] {
    return [...(this.byService.get(serviceId) ?? [])];
  }

  private ownLinksOf(serviceId: string): Link[] {
    return compact(this.heldOf(serviceId).map(({ link }) => link));
  }
}
