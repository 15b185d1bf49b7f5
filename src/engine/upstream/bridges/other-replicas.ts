import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { groupBy } from 'es-toolkit/array';
import pLimit, { type LimitFunction } from 'p-limit';
import { Ownership } from '../../../platform/cluster/ownership.js';
import { PeerCalls } from '../../../platform/cluster/peer-calls.js';
import { Peers } from '../../../platform/cluster/peers.js';

const WATCH_MS = 1000;
const ANSWER_MS = 3000;

/** A socket whose program has listed its tools, on this replica or another. */
export interface Link {
  id: string;
  serviceId: string;
  server: string;
  signature: string;
  since: number;
  /** Set for one that another replica holds. */
  replicaId?: string;
}

interface Replica {
  byService: Map<string, Link[]>;
  /** Answers are taken in the order in which they were asked for. */
  serially: LimitFunction;
}

/** Knows which bridges' sockets the other replicas hold. Nothing of it is stored, so nothing outlasts a crash. */
@Injectable()
export class OtherReplicas implements OnApplicationShutdown {
  /** `Bridges` sets these two. */
  ownLinks: (serviceId?: string) => Link[] = () => [];
  onChange: (serviceId: string) => void = () => {};
  private readonly replicas = new Map<string, Replica>();
  private watch?: NodeJS.Timeout;

  constructor(
    private readonly ownership: Ownership,
    private readonly peers: Peers,
    private readonly peerCalls: PeerCalls,
  ) {
    peerCalls.handle('bridge-links', ({ serviceId }: { serviceId?: string }) => this.ownLinks(serviceId));
    peers.subscribe('bridges', (changes) => {
      const all = changes?.map((change) => change.split(' ')) ?? [...this.replicas.keys()].map((id) => [id]);
      for (const [replicaId = '', serviceId] of all) void this.ask(replicaId, serviceId);
    });
  }

  /** Resolves when the replicas that are running have said what they hold. */
  async start(): Promise<void> {
    if (!this.ownership.replicaId) return;
    this.watch = setInterval(() => void this.followReplicas(), WATCH_MS).unref();
    await this.followReplicas();
  }

  onApplicationShutdown(): void {
    clearInterval(this.watch);
  }

  linksOf(serviceId: string): Link[] {
    return [...this.replicas.values()].flatMap(({ byService }) => byService.get(serviceId) ?? []);
  }

  announce(serviceId: string): void {
    void this.peers.publish('bridges', [`${this.ownership.replicaId} ${serviceId}`]);
  }

  private async followReplicas(): Promise<void> {
    const { otherIds } = this.ownership;
    for (const [id, { byService }] of this.replicas)
      if (!otherIds.includes(id) && this.replicas.delete(id))
        for (const each of byService.keys()) this.onChange(each);
    const fresh = otherIds.filter((id) => !this.replicas.has(id));
    for (const id of fresh) this.replicas.set(id, { byService: new Map(), serially: pLimit(1) });
    await Promise.all(fresh.map((id) => this.ask(id)));
  }

  /** Asks for the links of one service, or for all. A replica that does not answer is asked again. */
  private async ask(replicaId: string, serviceId?: string): Promise<void> {
    const replica = this.replicas.get(replicaId);
    await replica?.serially(async () => {
      const links = await this.peerCalls
        .request<Link[]>(replicaId, 'bridge-links', { serviceId }, AbortSignal.timeout(ANSWER_MS))
        .catch(() => undefined);
      if (!links) return void setTimeout(() => void this.ask(replicaId, serviceId), WATCH_MS).unref();
      const held = groupBy(links, (link) => link.serviceId);
      for (const id of serviceId
        ? [serviceId]
        : new Set([...replica.byService.keys(), ...Object.keys(held)])) {
        if (held[id])
          replica.byService.set(
            id,
            held[id].map((link) => ({ ...link, replicaId })),
          );
        else replica.byService.delete(id);
        this.onChange(id);
      }
    });
  }
}
