import { Injectable } from '@nestjs/common';
import { EventBus } from '../../engine/state/event-bus.js';
import { dialectOf, type NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { Toolsets } from '../../engine/toolset/toolsets.js';
import { Upstream } from '../../engine/upstream/upstream.js';
import { Ownership, type ShardHandler } from '../../platform/cluster/ownership.js';
import { Peers } from '../../platform/cluster/peers.js';
import { type Shard, shardOf } from '../../platform/cluster/shards.js';
import { log } from '../../platform/logging/log.js';
import { limits } from '../../platform/settings/limits.js';
import { Settings } from '../../platform/settings/settings.js';
import { EndpointMethods } from './endpoint-methods.js';
import { HostQueues } from './host-queues.js';
import { McpSession, type SessionContext } from './mcp-session.js';
import { ToolUpdates } from './tool-updates.js';

/** Compares the enabled nodes of its shards with the sessions that run, and starts, stops or restarts the difference. */
@Injectable()
export class McpSessionManager implements ShardHandler {
  private readonly sessions = new Map<string, McpSession>();
  private readonly updates = new ToolUpdates(this.settings.settleMs, (session) => this.updateTools(session));
  private readonly context: SessionContext;
  private readonly shards = new Set<Shard>();

  constructor(
    private readonly registry: Registry,
    private readonly settings: Settings,
    private readonly statuses: StatusStore,
    private readonly peers: Peers,
    ownership: Ownership,
    bus: EventBus,
    toolsets: Toolsets,
    upstream: Upstream,
    methods: EndpointMethods,
  ) {
    this.context = {
      settings,
      statuses,
      ownership,
      toolsets,
      upstream,
      methods,
      dials: new HostQueues(),
      probes: new HostQueues(),
    };
    bus.on('nodes', (ids) => this.reconcile(ids));
    bus.on('preferences', () => this.reconcile([...this.sessions.keys()]));
    bus.on('profiles', (ids) => this.reconcile(registry.nodesFollowing(ids).map((node) => node.id)));
    bus.on('services', (ids) => this.reconcile(registry.nodesBoundTo(ids).map((node) => node.id)));
  }

  async acquire(lastAliveAt: Map<Shard, Date>): Promise<void> {
    for (const shard of await this.statuses.adopt(lastAliveAt)) this.shards.add(shard);
    this.reconcile([...this.registry.nodes.keys()].filter((id) => lastAliveAt.has(shardOf(id))));
    await this.statuses.flush();
  }

  async release(shard: Shard, isLost: boolean): Promise<void> {
    const sessions = [...this.sessions.values()].filter(({ node }) => shardOf(node.id) === shard);
    this.shards.delete(shard);
    for (const session of sessions) session.stop(isLost ? 0 : limits.graceMs);
    if (isLost) {
      this.statuses.disown(shard);
      // What the new holder has reported so far was ignored.
      return this.peers.reconcileSoon();
    }
    await Promise.all(sessions.map((session) => session.ended));
    await this.statuses.flush();
    if (!this.shards.has(shard)) this.statuses.disown(shard);
  }

  private reconcile(ids: string[]): void {
    for (const id of ids) {
      const node = this.registry.nodes.get(id);
      const session = this.sessions.get(id);
      if (!node?.isEnabled || node.owner.isSuspended) session?.stop(0);
      else if (!this.shards.has(shardOf(id))) continue;
      else if (!session || session.isStopped || needsNewSocket(session.node, node)) this.begin(node);
      else {
        session.node = node;
        // A relay asks again whenever a device connects, so it needs no update.
        if (dialectOf(node) !== 'relay') this.updates.check(session);
      }
    }
  }

  /** Replaces the node's session, if it has one. The new one dials only after the old one has ended. */
  private begin(node: NodeRecord): void {
    if (!node.address) return;
    const predecessor = this.sessions.get(node.id);
    predecessor?.stop(limits.graceMs);
    const session = new McpSession(node, node.address, this.context, predecessor);
    this.sessions.set(node.id, session);
    void session.ended.then(() => this.sessions.get(node.id) === session && this.sessions.delete(node.id));
  }

  private updateTools(session: McpSession): void {
    if (dialectOf(session.node) === 'standard') return session.announceTools();
    log.info({ node: session.node.name }, 'The tools changed, so the endpoint gets a new connection');
    this.begin(session.node);
  }
}

const needsNewSocket = (before: NodeRecord, now: NodeRecord): boolean =>
  before.address !== now.address ||
  before.trustedCertificate !== now.trustedCertificate ||
  before.restarts !== now.restarts ||
  before.owner.id !== now.owner.id ||
  before.owner.role !== now.owner.role ||
  dialectOf(before) !== dialectOf(now);
