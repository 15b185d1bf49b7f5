import { Injectable } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { omit } from 'es-toolkit/object';
import pTimeout from 'p-timeout';
import type { JsonObject } from '../../contracts/json.js';
import { areTrusted } from '../../contracts/sharing.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Problem } from '../../platform/errors/problem.js';
import { log, logError } from '../../platform/logging/log.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { Settings } from '../../platform/settings/settings.js';
import { systemClock } from '../../platform/time.js';
import { defaultsOf } from '../bindings/defaults.js';
import { EventBus } from '../state/event-bus.js';
import { isPerNode, placeholdersOfService, signsInPerNode } from '../state/node-values.js';
import {
  type Catalog,
  type ConnectionConfig,
  connectionOf,
  type Defaults,
  type Definition,
  isInUse,
  isSameConnection,
  type NodeRecord,
  type ServiceRecord,
} from '../state/records.js';
import { Registry } from '../state/registry.js';
import { concealed, reachOf, type User } from '../state/sharing.js';
import type { ClientContext, RequestOptions, ServiceCaller } from './client.js';
import { fillDefinition } from './definition.js';
import { authorizationServerOf, driverOf } from './driver.js';
import { ServiceFailure, throwCause, toldToCaller } from './failure.js';
import { AccessTokens } from './http/oauth/access-tokens.js';
import { usesOAuth } from './http/oauth/authorization-server.js';
import { grantIdOf, GrantStore, parseGrantId } from './http/oauth/grant-store.js';
import { ConnectionPool } from './per-node/connection-pool.js';
import { hidesTheSame, secretsFor, secretsOf } from './marks.js';
import { PerNodeClient, readersOf } from './per-node/per-node-client.js';
import { ServiceClient } from './service-client.js';
import { ServiceMonitor } from './service-monitor.js';
import { ServiceStore } from './service-store.js';
import { SourceWatcher } from './source-watcher.js';

const FIRST_CATALOG_WAIT_MS = 3000;
/** A person who asks for a restart waits only this long for calls, since a call that hangs may be why they ask. */
const RESTART_WAIT_MS = 10_000;
/** A script whose code changes during this many starts in a row is taken to write that code itself. */
const MAX_CHANGED_STARTS = 4;

/** The parts of a live service that a restart replaces. */
interface Instance {
  client: ServiceClient | PerNodeClient;
  monitor: ServiceMonitor;
  sources: SourceWatcher;
  output: () => string[];
}

interface LiveService extends Instance {
  tokens?: AccessTokens;
  /** The nodes' requests that have not ended. */
  running: Set<Promise<unknown>>;
  changedStarts: number;
}

/** A service, saved or not. */
interface Target {
  id: string;
  definition: Definition;
  owner: User;
}

interface TestOptions extends Pick<ClientContext, 'onOutput'> {
  /** The test has this user's network reach, and may use the values of their nodes. */
  owner: User;
  /** The test uses the sign-in of this saved service. */
  serviceId?: string;
  signal?: AbortSignal;
}

/** Keeps one live client for each service in use, however many nodes bind it, or a pool where their values differ. */
@Injectable()
export class Upstream {
  private readonly live = new Map<string, LiveService>();
  private readonly pool: ConnectionPool;
  private isStopped = false;
  private readonly onChange = (ids: Iterable<string>): void => {
    if (!this.isStopped) for (const id of ids) this.reconcile(id);
  };

  constructor(
    private readonly registry: Registry,
    private readonly store: ServiceStore,
    private readonly grants: GrantStore,
    private readonly settings: Settings,
    private readonly peers: Peers,
    private readonly bus: EventBus,
    private readonly sealer: Sealer,
    private readonly modules: ModuleRef,
  ) {
    this.pool = new ConnectionPool(settings, systemClock);
    peers.subscribe('grants', (ids = []) => ids.forEach((id) => this.forgetTokens(id)));
    peers.subscribe('restarts', (ids = []) => {
      for (const live of ids.flatMap((id) => this.live.get(id) ?? [])) void this.renew(live, RESTART_WAIT_MS);
    });
  }

  start(): void {
    this.bus.on('services', this.onChange);
    this.bus.on('nodes', (ids) => this.onNodesChanged(ids));
    this.bus.on('profiles', () => this.onNodesChanged([]));
    this.onChange(this.registry.services.keys());
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const { monitor, sources } of this.live.values()) {
      monitor.stop();
      sources.stop();
    }
    await Promise.all([this.pool.closeAll(), ...[...this.live.values()].map(({ client }) => client.close())]);
  }

  /** Gives the service's client as this node uses it. */
  client(serviceId: string, node: NodeRecord): ServiceCaller {
    const live = this.find(serviceId);
    // A routine holds its steps' callers for a while, and the service may be restarted in between.
    const own = (): ReturnType<PerNodeClient['of']> =>
      live.client instanceof PerNodeClient ? live.client.of(node) : live.client;
    const isTrusted = areTrusted(node.owner, live.monitor.service.owner);
    const tell = (failure: ServiceFailure): Problem =>
      isTrusted ? toldToCaller(failure, !live.sources.isEmpty) : concealed(failure.problem);
    const track = (request: Promise<JsonObject>): Promise<JsonObject> => {
      live.running.add(request);
      return request
        .catch((error: unknown) => {
          throw error instanceof ServiceFailure ? new ServiceFailure(tell(error), error.delivery) : error;
        })
        .finally(() => live.running.delete(request));
    };
    return {
      redact: own().redact,
      callTool: (tool, args, options) =>
        track(own().callTool(tool, args, { node, owner: node.owner, ...options })),
      request: (...args) => track(own().request(...args)),
    };
  }

  /** Sends a request that is not a call, so a failure need not say whether it was delivered. @throws Problem */
  async ask(
    { serviceId, node }: { serviceId: string; node?: NodeRecord },
    method: string,
    params: JsonObject,
    options: Partial<RequestOptions>,
  ): Promise<JsonObject> {
    const { timeoutMs } = this.registry.service(serviceId).definition;
    return (node ? this.client(serviceId, node) : this.find(serviceId).client)
      .request(method, params, { timeoutMs, ...options })
      .catch(throwCause);
  }

  /** Reads the catalog now, from the service's newest code. @throws Problem with the cause */
  async sync(serviceId: string, mayForget = true): Promise<void> {
    const live = this.find(serviceId);
    if (live.sources.hasChanged) await this.renew(live, RESTART_WAIT_MS);
    await this.find(serviceId).monitor.sync(mayForget);
  }

  /** Gives the service a new client on every replica, and reads its catalog with this one's. @throws Problem with the cause */
  async restart(serviceId: string): Promise<void> {
    await Promise.all([
      this.renew(this.find(serviceId), RESTART_WAIT_MS),
      this.peers.publish('restarts', [serviceId]),
    ]);
    await this.sync(serviceId, false);
  }

  /** Gives the last lines that the service's program has printed on this replica. */
  outputOf(serviceId: string): string[] {
    return this.live.get(serviceId)?.output() ?? [];
  }

  /** Call this when a stored sign-in has changed. */
  async announceSignIn(grantId: string): Promise<void> {
    this.forgetTokens(grantId);
    await this.peers.publish('grants', [grantId]);
  }

  /** Reads the catalog of a definition that is not saved, and keeps nothing. */
  test(definition: Definition, options: TestOptions): Promise<Catalog & { defaults: Defaults }> {
    return this.withOwnClient(definition, options, async (client) => {
      await client.probe();
      const catalog = await client.readCatalog();
      return {
        ...omit(catalog, ['notes', 'defaultTools', 'defaultRules']),
        defaults: defaultsOf({ definition, catalog }),
      };
    });
  }

  /** Calls a tool of a definition that is not saved. No node is involved, and so no rule and no log. */
  tryTool(definition: Definition, name: string, args: JsonObject, options: TestOptions): Promise<JsonObject> {
    return this.withOwnClient(definition, options, async (client) => {
      const catalog = await client.readCatalog();
      const tool = catalog.tools.find((each) => each.name === name);
      if (!tool) throw new Problem('tool_not_in_service', { name }, 'tool');
      return client.callTool(tool, args, {
        catalog,
        owner: options.owner,
        signal: options.signal,
        timeoutMs: definition.timeoutMs,
      });
    });
  }

  private async withOwnClient<T>(
    definition: Definition,
    { serviceId = '', owner, signal, onOutput }: TestOptions,
    use: (client: ServiceClient) => Promise<T>,
  ): Promise<T> {
    const live = this.live.get(serviceId);
    const isLive = live && isSameConnection(live.monitor.service.definition, definition);
    const target = { id: serviceId, definition, owner };
    const client = this.createClient(target, {
      node: isPerNode(definition) ? this.readerOf(target) : undefined,
      tokens: isLive ? live.tokens : this.sharedTokens(target),
      onOutput,
    });
    signal?.addEventListener('abort', () => void client.close());
    return use(client)
      .catch(throwCause)
      .finally(() => client.close());
  }

  /** Finds the node whose values fill a definition for a test or a sign-in. @throws Problem */
  readerOf(target: Target): NodeRecord | undefined {
    const { definition } = target;
    const [node] = readersOf(target, this.registry);
    if (!node && (placeholdersOfService(definition).length || signsInPerNode(definition)))
      throw new Problem('no_node_with_values');
    return node;
  }

  /** Adds the networks that the owner may reach to a config. */
  withReach<Config extends ConnectionConfig>(config: Config, owner: User): Config {
    return { ...config, reach: reachOf(owner, this.settings), ownerId: owner.id };
  }

  firstCatalogsOf(node: NodeRecord): Promise<void> {
    return this.firstCatalogs(this.registry.bindingsOf(node).map(({ serviceId }) => serviceId));
  }

  /** Gives services that were never synced a short while to deliver their first catalog. */
  async firstCatalogs(serviceIds: string[]): Promise<void> {
    const awaited = serviceIds.flatMap((id) => {
      const monitor = this.live.get(id)?.monitor;
      return monitor?.firstCheck && !monitor.service.syncedAt ? [monitor.firstCheck] : [];
    });
    if (awaited.length)
      await pTimeout(Promise.all(awaited), { milliseconds: FIRST_CATALOG_WAIT_MS, message: false });
  }

  /** Only shared tokens need this. A node's own sign-in is part of its connection's key, so a new one gets a new connection. */
  private forgetTokens(grantId: string): void {
    this.live.get(grantId)?.tokens?.forget();
  }

  /** A service that had no node to read its catalog with may have one now. */
  private onNodesChanged(ids: string[]): void {
    for (const { client, monitor } of this.live.values()) {
      if (!(client instanceof PerNodeClient)) continue;
      client.closeUnused(ids);
      const { health, syncedAt } = monitor.service;
      const isWaiting = health.cause?.code === 'no_node_with_values' || !syncedAt;
      if (isWaiting && (ids.length === 0 || ids.some((id) => !client.hasTried(id)))) monitor.retry();
    }
  }

  private find(serviceId: string): LiveService {
    const live = this.live.get(this.registry.service(serviceId).id);
    if (!live) throw new Problem('service_disabled');
    return live;
  }

  /** Starts, replaces or stops a service's client. An edit of only its offered tools keeps the client, and so a program's state. */
  private reconcile(id: string): void {
    const service = this.registry.services.get(id);
    const wanted = service && isInUse(service) ? service : undefined;
    const live = this.live.get(id);
    if (wanted && live && isSameTarget(live.monitor.service, wanted)) {
      if (live.monitor.service.catalogNodeId !== wanted.catalogNodeId) live.client.emit('catalogStale');
      live.monitor.service = wanted;
      return;
    }
    if (live) retire(live);
    this.live.delete(id);
    if (!wanted) return;
    const tokens = this.sharedTokens(wanted);
    this.live.set(id, { ...this.launch(wanted, tokens), tokens, running: new Set(), changedStarts: 0 });
  }

  private launch(service: ServiceRecord, tokens?: AccessTokens): Instance {
    const { id, name, definition, owner } = service;
    const target = { id, name, definition, owner };
    const { pool, registry, store, sealer } = this;
    let lines: (() => string[]) | undefined;
    const createClient = (node?: NodeRecord): ServiceClient =>
      this.createClient(target, { node, tokens, onOutput: (printed) => (lines = printed) });
    const client = isPerNode(definition)
      ? new PerNodeClient(target, { pool, registry, store, sealer, createClient })
      : createClient();
    const findSources = (): string[] =>
      whyNotContacted(definition, owner) ? [] : (driverOf(definition).sourcesOf?.(definition) ?? []);
    return {
      client,
      sources: new SourceWatcher(findSources, () => void this.onSaved(service)),
      monitor: new ServiceMonitor(service, client, store, this.settings, systemClock),
      output: () => lines?.() ?? [],
    };
  }

  /**
   * Replaces a service's client once the calls that are running now have ended, since a program may hold a port or a
   * device that its successor needs. A call that outlasts the wait still ends on the old client.
   * @returns false if the client was replaced or stopped meanwhile
   */
  private async renew(live: LiveService, waitMs: number): Promise<boolean> {
    const { client } = live;
    await pTimeout(Promise.allSettled(live.running), { milliseconds: waitMs, message: false });
    const { service } = live.monitor;
    if (this.isStopped || this.live.get(service.id)?.client !== client) return false;
    retire(live);
    Object.assign(live, this.launch(service, live.tokens));
    return true;
  }

  private async onSaved({ id, name }: ServiceRecord): Promise<void> {
    const live = this.live.get(id);
    if (!live || !(await this.renew(live, Infinity))) return;
    log.info({ service: name }, 'Restarted, since its code has changed');
    const { monitor, sources } = live;
    // A problem is stored as the service's health.
    const started = monitor
      .sync()
      .catch((error: unknown) => error instanceof Problem || logError(`Restarting ${name}`, error));
    if (live.changedStarts >= MAX_CHANGED_STARTS) {
      await sources.ignoreDuring(started);
      log.warn({ service: name }, 'Its code changes at each start, so it is not restarted for that again');
    }
    await started;
    live.changedStarts = sources.hasChanged ? live.changedStarts + 1 : 0;
  }

  /** Gives the tokens of a service whose nodes all use one sign-in. */
  private sharedTokens({ id, definition, owner }: Target): AccessTokens | undefined {
    const isShared =
      usesOAuth(definition) &&
      (definition.auth.type === 'oauth' ? !definition.auth.isPerNode : !isPerNode(definition));
    return isShared ? this.createTokens(id, this.withReach(definition, owner)) : undefined;
  }

  private notesOf(serviceId: string): unknown {
    return this.registry.services.get(serviceId)?.catalog.notes;
  }

  private createTokens(grantId: string, config: ConnectionConfig): AccessTokens | undefined {
    return usesOAuth(config)
      ? new AccessTokens(grantId, config, this.grants, () =>
          authorizationServerOf(config, this.notesOf(parseGrantId(grantId).serviceId)),
        )
      : undefined;
  }

  /** @throws Problem where the node lacks a value, or has one that does not fit */
  private createClient(
    { id, definition, owner }: Target,
    { node, tokens, onOutput }: Pick<ClientContext, 'tokens' | 'onOutput'> & { node?: NodeRecord },
  ): ServiceClient {
    const config = node ? fillDefinition(definition, node, id) : connectionOf(definition);
    // A node's sign-in is stored under the unfilled definition, while client credentials need the node's values filled in.
    const ownTokens = (): AccessTokens | undefined =>
      this.createTokens(
        grantIdOf(id, node?.id),
        this.withReach(signsInPerNode(definition) ? definition : config, owner),
      );
    const context: Omit<ClientContext, 'events'> = {
      serviceId: id,
      inject: (type) => this.modules.get(type, { strict: false }),
      connectTimeoutMs: this.settings.connectTimeoutMs,
      tokens: tokens ?? ownTokens(),
      secrets: node ? secretsFor(definition, node, id) : secretsOf(definition),
      marks: definition,
      storedNotes: () => this.notesOf(id),
      onOutput,
    };
    return new ServiceClient(
      (events) => driverOf(config).createClient(this.withReach(config, owner), { ...context, events }),
      whyNotContacted(definition, owner),
    );
  }
}

function retire({ client, monitor, sources }: Instance): void {
  sources.stop();
  monitor.stop();
  client.retire();
}

const isSameTarget = (a: Target, b: Target): boolean =>
  a.owner.role === b.owner.role &&
  isSameConnection(a.definition, b.definition) &&
  hidesTheSame(a.definition, b.definition);

function whyNotContacted(definition: Definition, { role }: User): Problem | undefined {
  const [name] = definition.unsetVariables ?? [];
  if (driverOf(definition).runsProgram && role !== 'admin') return new Problem('program_forbidden');
  return name ? new Problem('variable_missing', { name }) : undefined;
}
