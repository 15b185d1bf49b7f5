import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { log } from '../reporting/log.js';
import { Settings } from '../settings/settings.js';
import { ChangeBus } from '../store/change-bus.js';
import { dialectOf, type NodeRecord } from '../store/records.js';
import { Registry } from '../store/registry.js';
import { StatusStore } from '../store/status-store.js';
import { Toolsets } from '../toolset/toolsets.js';
import { Upstream } from '../upstream/upstream.js';
import { EndpointMethods } from './endpoint-methods.js';
import { McpSession, type SessionContext } from './mcp-session.js';

const DIALS_AT_ONCE = 64;
/** How long calls in flight may hold up a restart or a shutdown. */
const GRACE_MS = 30_000;
/** The gap between restarts when one change reaches many nodes. */
const SPREAD_MS = 2;

/** Compares the enabled nodes with the sessions that run, and starts, stops or restarts the difference. */
@Injectable()
export class McpSessionManager {
  private readonly sessions = new Map<string, McpSession>();
  private readonly plannedUpdates = new Map<string, NodeJS.Timeout>();
  private readonly context: SessionContext;
  private isRunning = false;

  constructor(
    private readonly registry: Registry,
    private readonly settings: Settings,
    bus: ChangeBus,
    statuses: StatusStore,
    toolsets: Toolsets,
    upstream: Upstream,
    methods: EndpointMethods,
  ) {
    this.context = { settings, statuses, toolsets, upstream, methods, dials: pLimit(DIALS_AT_ONCE) };
    bus.on('nodes', (ids) => this.reconcile(ids));
    bus.on('preferences', () => this.reconcile([...this.sessions.keys()]));
    bus.on('services', (ids) => this.reconcile(registry.nodesBoundTo(ids).map((node) => node.id)));
  }

  start(): void {
    this.isRunning = true;
    this.reconcile([...this.registry.nodes.keys()]);
  }

  /** Lets calls finish, and resolves when every socket is closed. */
  async stop(): Promise<void> {
    this.isRunning = false;
    for (const timer of this.plannedUpdates.values()) clearTimeout(timer);
    for (const session of this.sessions.values()) session.stop(GRACE_MS);
    await Promise.all([...this.sessions.values()].map((session) => session.ended));
  }

  private reconcile(ids: string[]): void {
    if (!this.isRunning) return;
    let restarts = 0;
    for (const id of ids) {
      const node = this.registry.nodes.get(id);
      const session = this.sessions.get(id);
      if (!node?.isEnabled) session?.stop(0);
      else if (!session || session.isStopped || needsNewSocket(session.node, node)) this.begin(node);
      else {
        session.node = node;
        // A relay asks again whenever a device connects, so it needs telling nothing.
        if (dialectOf(node) !== 'relay' && session.isOutdated)
          this.planUpdate(session, this.settings.settleMs + SPREAD_MS * restarts++);
      }
    }
  }

  /** Replaces the node's session, if it has one. The new one dials only after the old one has ended. */
  private begin(node: NodeRecord): void {
    if (!node.address) return;
    const predecessor = this.sessions.get(node.id);
    predecessor?.stop(GRACE_MS);
    const session = new McpSession(node, node.address, this.context, predecessor);
    this.sessions.set(node.id, session);
    void session.ended.then(() => this.sessions.get(node.id) === session && this.sessions.delete(node.id));
  }

  /** Each further edit puts the update off, so a burst gives one, and an edit that is undone gives none. */
  private planUpdate(session: McpSession, delayMs: number): void {
    const { id } = session.node;
    clearTimeout(this.plannedUpdates.get(id));
    const update = (): void => {
      this.plannedUpdates.delete(id);
      if (session.isStopped || !session.isOutdated) return;
      if (dialectOf(session.node) === 'standard') return session.announceTools();
      log.info({ node: session.node.name }, 'The tools changed, so the endpoint gets a new connection');
      this.begin(session.node);
    };
    this.plannedUpdates.set(id, setTimeout(update, delayMs));
  }
}

const needsNewSocket = (before: NodeRecord, now: NodeRecord): boolean =>
  before.address !== now.address || before.restarts !== now.restarts || dialectOf(before) !== dialectOf(now);
