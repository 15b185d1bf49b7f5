import { Injectable } from '@nestjs/common';
import { omit } from 'es-toolkit/object';
import pTimeout from 'p-timeout';
import type { JsonObject } from '../../contracts/json.js';
import { areTrusted } from '../../contracts/sharing.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Problem } from '../../platform/errors/problem.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { Settings } from '../../platform/settings/settings.js';
import { systemClock } from '../../platform/time.js';
import { defaultsOf } from '../bindings/defaults.js';
import { EventBus } from '../state/event-bus.js';
import { credentialOf, isPerNode, placeholdersOfService, signsInPerNode } from '../state/node-values.js';
import {
  type Catalog,
  type ConnectionConfig,
  connectionOf,
  type Defaults,
  type Definition,
  isInUse,
  isSameConnection,
  type NodeRecord,
} from '../state/records.js';
import { Registry } from '../state/registry.js';
import { concealed, reachOf, type User } from '../state/sharing.js';
import { fillDefinition } from './definition.js';
import type { ClientContext, RequestOptions, ServiceCaller, ServiceClient } from './driver.js';
import { authorizationServerOf, driverOf } from './drivers/index.js';
import { ServiceFailure, throwCause } from './failure.js';
import { AccessTokens } from './http/oauth/access-tokens.js';
import { usesOAuth } from './http/oauth/authorization-server.js';
import { grantIdOf, GrantStore, holderOf } from './http/oauth/grant-store.js';
import { ConnectionPool } from './per-node/connection-pool.js';
import { PerNodeClient, readersOf } from './per-node/per-node-client.js';
import { ServiceMonitor } from './service-monitor.js';
import { ServiceStore } from './service-store.js';

const FIRST_CATALOG_WAIT_MS = 3000;

interface LiveService {
  client: ServiceClient;
  monitor: ServiceMonitor;
  tokens?: AccessTokens;
  output?: () => string[];
}

/** A service, saved or not. */
interface Target {
  id: string;
  definition: Definition;
  owner: User;
}

interface TestOptions extends Pick<ClientContext, 'onOutput'> {
  /** Whose reach and whose nodes it has. */
  owner: User;
  /** Lends its sign-in. */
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
  ) {
    this.pool = new ConnectionPool(settings, systemClock);
    peers.subscribe('grants', (ids = []) => ids.forEach((id) => this.forgetTokens(id)));
  }

  start(): void {
    this.bus.on('services', this.onChange);
    this.bus.on('nodes', (ids) => this.onNodesChanged(ids));
    this.bus.on('profiles', () => this.onNodesChanged([]));
    this.onChange(this.registry.services.keys());
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const { monitor } of this.live.values()) monitor.stop();
    await Promise.all([this.pool.closeAll(), ...[...this.live.values()].map(({ client }) => client.close())]);
  }

  /** Without a node, it has the values of the one that the catalog is read with. */
  client(serviceId: string, node?: NodeRecord): ServiceCaller {
    const { client, monitor } = this.find(serviceId);
    const caller = node && client instanceof PerNodeClient ? client.of(node) : client;
    return node && !areTrusted(node.owner, monitor.service.owner) ? concealing(caller) : caller;
  }

  /** A request other than a call, so it does not matter whether a failed one was delivered. @throws Problem */
  async ask(
    { serviceId, node }: { serviceId: string; node?: NodeRecord },
    method: string,
    params: JsonObject,
    options: Partial<RequestOptions>,
  ): Promise<JsonObject> {
    const { timeoutMs } = this.registry.service(serviceId).definition;
    return this.client(serviceId, node)
      .request(method, params, { timeoutMs, ...options })
      .catch(throwCause);
  }

  sync(serviceId: string): Promise<void> {
    return this.find(serviceId).monitor.sync();
  }

  /** The last lines that its program has printed on this replica. */
  outputOf(serviceId: string): string[] {
    return this.live.get(serviceId)?.output?.() ?? [];
  }

  /** Call this when its stored sign-in has changed. */
  announceSignIn(grantId: string): Promise<void> {
    this.forgetTokens(grantId);
    return this.peers.publish('grants', [grantId]);
  }

  /** Reads the catalog of a definition that is not saved, and keeps nothing. */
  test(definition: Definition, options: TestOptions): Promise<Catalog & { defaults: Defaults }> {
    return this.withOwnClient(definition, options, async (client) => {
      const catalog = await client.readCatalog();
      return { ...omit(catalog, ['notes', 'defaultTools']), defaults: defaultsOf({ definition, catalog }) };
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

  /** The node whose values stand in a definition while nobody calls. @throws Problem */
  readerOf(target: Target): NodeRecord | undefined {
    const { definition } = target;
    const [node] = readersOf(target, this.registry);
    if (!node && (placeholdersOfService(definition).length || signsInPerNode(definition)))
      throw new Problem('no_node_with_values');
    return node;
  }

  /** A config as it is used: with the reach of its owner. */
  withReach<Config extends ConnectionConfig>(config: Config, owner: User): Config {
    return { ...config, reach: reachOf(owner, this.settings) };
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

  /** A node's own sign-in is part of its connection's key, so a new one gets a new connection. */
  private forgetTokens(grantId: string): void {
    this.live.get(grantId)?.tokens?.forget();
  }

  /** A service that had no node to read its catalog with may have one now. */
  private onNodesChanged(ids: string[]): void {
    for (const { client, monitor } of this.live.values()) {
      if (!(client instanceof PerNodeClient)) continue;
      client.review(ids);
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

  /** A change to what is offered keeps the connection, and with it a program's state. */
  private reconcile(id: string): void {
    const service = this.registry.services.get(id);
    const wanted = service && isInUse(service) ? service : undefined;
    const live = this.live.get(id);
    if (wanted && live && isSameTarget(live.monitor.service, wanted)) {
      if (live.monitor.service.catalogNodeId !== wanted.catalogNodeId) live.client.emit('catalogStale');
      live.monitor.service = wanted;
      return;
    }
    live?.monitor.stop();
    live?.client.retire();
    this.live.delete(id);
    if (!wanted) return;
    const { name, definition, owner } = wanted;
    const target = { id, name, definition, owner };
    const { pool, registry, store, sealer } = this;
    const tokens = this.sharedTokens(target);
    const createClient = (node?: NodeRecord): ServiceClient =>
      this.createClient(target, { node, tokens, onOutput: (lines) => (started.output = lines) });
    const client = isPerNode(definition)
      ? new PerNodeClient(target, { pool, registry, store, sealer, createClient })
      : createClient();
    const monitor = new ServiceMonitor(wanted, client, this.store, this.settings, systemClock);
    const started: LiveService = { client, monitor, tokens };
    this.live.set(id, started);
  }

  /** Those of a sign-in that all nodes use. */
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
          authorizationServerOf(config, this.notesOf(holderOf(grantId).serviceId)),
        )
      : undefined;
  }

  /** @throws Problem where the node lacks a value, or has one that does not fit */
  private createClient(
    { id, definition, owner }: Target,
    { node, tokens, onOutput }: Pick<ClientContext, 'tokens' | 'onOutput'> & { node?: NodeRecord },
  ): ServiceClient {
    const config = node ? fillDefinition(definition, node, id) : connectionOf(definition);
    // A sign-in is stored for the service as it is written, and a client's secret is used as it is filled in.
    const ownTokens = (): AccessTokens | undefined =>
      this.createTokens(
        grantIdOf(id, node?.id),
        this.withReach(signsInPerNode(definition) ? definition : config, owner),
      );
    return driverOf(definition).createClient(this.withReach(config, owner), {
      connectTimeoutMs: this.settings.connectTimeoutMs,
      tokens: tokens ?? ownTokens(),
      nodeSecrets: node && Object.values(credentialOf(node, id)?.values ?? {}),
      storedNotes: () => this.notesOf(id),
      refusal: whyNotContacted(definition, owner),
      onOutput,
    });
  }
}

const isSameTarget = (a: Target, b: Target): boolean =>
  a.owner.role === b.owner.role && isSameConnection(a.definition, b.definition);

function whyNotContacted(definition: Definition, { role }: User): Problem | undefined {
  const [name] = definition.unsetVariables ?? [];
  if (driverOf(definition).runsProgram && role !== 'admin') return new Problem('program_forbidden');
  return name ? new Problem('variable_missing', { name }) : undefined;
}

/** For the node of someone who only uses the service. */
function concealing(caller: ServiceCaller): ServiceCaller {
  const conceal = (error: unknown): never => {
    throw error instanceof ServiceFailure
      ? new ServiceFailure(concealed(error.problem), error.delivery)
      : error;
  };
  return {
    redact: caller.redact,
    callTool: (...args) => caller.callTool(...args).catch(conceal),
    request: (...args) => caller.request(...args).catch(conceal),
  };
}
