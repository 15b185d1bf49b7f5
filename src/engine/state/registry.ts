import { hash } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import { areTrusted, mayUse } from '../../contracts/sharing.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Database } from '../../platform/database/database.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { type Fault, Problem } from '../../platform/errors/problem.js';
import { canSeeNode, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { combined, type SourcedBinding, sourcedBindings } from './effective-bindings.js';
import { EventBus } from './event-bus.js';
import { Mirror } from './mirror.js';
import { causeFor } from './node-values.js';
import {
  type BindingRecord,
  isOffered,
  type NodeRecord,
  type ProfileRecord,
  type ServiceRecord,
} from './records.js';
import {
  NODE_COLUMNS,
  type NodeRow,
  openNode,
  openService,
  parseCatalog,
  PROFILE_COLUMNS,
  SERVICE_COLUMNS,
  type ServiceRow,
  withOverrides,
} from './rows.js';
import { steeringPlaceholder } from './sharing.js';

export interface Change {
  nodeIds?: string[];
  serviceIds?: string[];
  profileIds?: string[];
}

export interface ServedBinding extends Pick<SourcedBinding, 'binding' | 'layers' | 'place'> {
  service: ServiceRecord;
}

/** The database's nodes, profiles and services, held in memory in order of creation, so that no call waits on Postgres. */
@Injectable()
export class Registry implements OnModuleInit {
  readonly nodes = new Mirror<NodeRecord>();
  readonly services = new Mirror<ServiceRecord>();
  readonly profiles = new Mirror<ProfileRecord>();
  /** Loads run one at a time, so that an older read never overwrites a newer one. */
  private readonly serially = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly peers: Peers,
    private readonly bus: EventBus,
  ) {
    peers.subscribe('services', (ids) => this.reloadServices(ids));
    peers.subscribe('profiles', (ids) => this.reloadProfiles(ids));
    peers.subscribe('nodes', (ids) => this.reloadNodes(ids));
  }

  async onModuleInit(): Promise<void> {
    await this.reloadServices();
    await this.reloadProfiles();
    await this.reloadNodes();
  }

  node(id: string): NodeRecord {
    const node = this.nodes.get(id);
    if (!node) throw new Problem('node_not_found');
    return node;
  }

  /** For a front, which serves a request from memory. */
  visibleNode(principal: Principal, id: string): NodeRecord {
    const node = this.node(id);
    if (!canSeeNode(principal, node)) throw new Problem('node_not_found');
    return node;
  }

  service(id: string): ServiceRecord {
    const service = this.services.get(id);
    if (!service) throw new Problem('service_not_found');
    return service;
  }

  /** The service that serves in this one's place, which is mostly itself. */
  readonly servingId = (id: string): string => this.services.get(id)?.overriddenBy ?? id;

  /** The profile that it follows, unless that is no longer shared. */
  profileOf({ profileId, owner }: Pick<NodeRecord, 'profileId' | 'owner'>): ProfileRecord | undefined {
    const profile = this.profiles.get(profileId ?? '');
    return profile && mayUse(owner, profile) ? profile : undefined;
  }

  /** While its profile is not known here, nothing serves, since its rules are not known. */
  sourcedBindings(node: NodeRecord): SourcedBinding[] {
    if (node.profileId && !this.profiles.has(node.profileId)) return [];
    return sourcedBindings(node, this.profileOf(node), this.servingId);
  }

  /** Those that serve it. */
  bindingsOf(node: NodeRecord): BindingRecord[] {
    return node.profileId ? this.sourcedBindings(node).map(({ binding }) => binding) : node.bindings;
  }

  /** Whether the node has this service from its profile, customised or not. */
  isBoundByProfile(node: Pick<NodeRecord, 'profileId' | 'owner'>, serviceId: string): boolean {
    const { bindings = [] } = this.profileOf(node) ?? {};
    return bindings.some((each) => this.servingId(each.serviceId) === this.servingId(serviceId));
  }

  /** Why the service is down for this node, if it is. */
  causeFor(node: NodeRecord, service: ServiceRecord): Fault | null {
    return causeFor(node, service, (key) => this.sealer.hash(key));
  }

  /** Each binding with the service that serves it: its own, or the system service that overrides that. */
  servedBindings(node: NodeRecord): ServedBinding[] {
    const served = new Map<ServiceRecord, ServedBinding>();
    for (const sourced of this.sourcedBindings(node)) {
      const { binding, layers, place } = sourced;
      const service = this.services.get(this.servingId(binding.serviceId));
      if (!service || this.isWithheld(node, sourced)) continue;
      // Where a node binds a service and also the one that overrides it, both bindings apply.
      const first = served.get(service);
      served.set(service, {
        service,
        place: first?.place ?? place,
        binding: first ? combined(binding)(first.binding).binding : binding,
        layers: first ? [...first.layers, ...layers] : layers,
      });
    }
    return [...served.values()];
  }

  /** Whether its service is not shared, or has become one that the node's owner could steer. The binding stays. */
  isWithheld(node: NodeRecord, { binding, layers }: SourcedBinding): boolean {
    const bound = this.services.get(binding.serviceId);
    if (!bound || !layers.some(({ author }) => mayUse(author, bound))) return true;
    const { owner, definition } = this.services.get(bound.overriddenBy ?? '') ?? bound;
    return !areTrusted(node.owner, owner) && steeringPlaceholder(definition) !== undefined;
  }

  /** The services whose tools a node offers. */
  activeServices(node: NodeRecord): ServiceRecord[] {
    return this.servedBindings(node).flatMap(({ binding, service }) =>
      isOffered(binding, service) ? service : [],
    );
  }

  /** Through a binding of their own, or of their profile. */
  nodesBoundTo(serviceIds: string[]): NodeRecord[] {
    const profileIds = new Set<string | null>(this.profilesBoundTo(serviceIds).map(({ id }) => id));
    return [...this.nodes.values()].filter(
      (node) => profileIds.has(node.profileId) || bindsAny(node, serviceIds),
    );
  }

  profilesBoundTo(serviceIds: string[]): ProfileRecord[] {
    return [...this.profiles.values()].filter((profile) => bindsAny(profile, serviceIds));
  }

  nodesFollowing(profileIds: (string | null)[]): NodeRecord[] {
    return [...this.nodes.values()].filter(({ profileId }) => profileIds.includes(profileId));
  }

  /** Call this after every write. When it resolves, memory is current, and the bus and the peers have been told. */
  announce({ nodeIds = [], serviceIds = [], profileIds = [] }: Change): Promise<void> {
    this.bus.emit('stored');
    return this.peers.propagate(async () => {
      if (serviceIds.length)
        await Promise.all([this.peers.publish('services', serviceIds), this.reloadServices(serviceIds)]);
      if (profileIds.length)
        await Promise.all([this.peers.publish('profiles', profileIds), this.reloadProfiles(profileIds)]);
      if (nodeIds.length)
        await Promise.all([this.peers.publish('nodes', nodeIds), this.reloadNodes(nodeIds)]);
    });
  }

  private reloadServices(ids?: string[]): Promise<void> {
    return this.serially(async () => {
      const loaded = await this.loadServices(ids);
      const others = ids ? [...this.services.values()].filter(({ id }) => !ids.includes(id)) : [];
      const before = this.services.pick(ids);
      const changedIds = this.services.update(withOverrides([...others, ...loaded]));
      // What an overridden service offers changes with the one that serves in its place.
      const overridden = [...this.services.values()].filter(({ overriddenBy = '' }) =>
        changedIds.includes(overriddenBy),
      );
      if (changedIds.length)
        this.bus.emit('services', [...new Set([...changedIds, ...overridden.map(({ id }) => id)])], before);
    });
  }

  private reloadProfiles(ids?: string[]): Promise<void> {
    return this.serially(() => this.updateProfiles(ids));
  }

  private async updateProfiles(ids?: string[]): Promise<void> {
    const rows = await this.database.rows<ProfileRecord>(
      sql`SELECT ${PROFILE_COLUMNS} FROM profiles WHERE ${theseOrAll(ids)} ORDER BY position`,
    );
    const before = this.profiles.pick(ids);
    const changedIds = this.profiles.update(rows, ids);
    if (changedIds.length) this.bus.emit('profiles', changedIds, before);
  }

  private reloadNodes(ids?: string[]): Promise<void> {
    return this.serially(async () => {
      const nodes = await this.loadNodes(ids);
      // A node's notification can arrive before that of its new profile.
      if (nodes.some(({ profileId }) => profileId && !this.profiles.has(profileId)))
        await this.updateProfiles();
      const before = this.nodes.pick(ids);
      const changedIds = this.nodes.update(nodes, ids);
      if (changedIds.length) this.bus.emit('nodes', changedIds, before);
    });
  }

  private async loadNodes(ids?: string[]): Promise<NodeRecord[]> {
    const rows = await this.database.rows<NodeRow>(
      sql`SELECT ${NODE_COLUMNS} FROM nodes WHERE ${theseOrAll(ids)} ORDER BY position`,
    );
    return rows.map((row) => openNode(row, this.sealer));
  }

  private async loadServices(ids?: string[]): Promise<ServiceRecord[]> {
    const rows = await this.database.rows<ServiceRow>(
      sql`SELECT ${SERVICE_COLUMNS}, catalog FROM services WHERE ${theseOrAll(ids)} ORDER BY position`,
    );
    return rows.map((row) => {
      const catalogHash = hash('sha256', row.catalog ?? '');
      // What is derived from a tool is cached by its identity, which a change of health must not end.
      const known = this.services.get(row.id);
      const catalog = known?.catalogHash === catalogHash ? known.catalog : parseCatalog(row.catalog);
      return { ...openService(row, this.sealer), catalog, catalogHash };
    });
  }
}

const theseOrAll = (ids?: string[]): Sql => (ids ? sql`id = ANY(${ids})` : sql`true`);

const bindsAny = ({ bindings }: { bindings: BindingRecord[] }, serviceIds: string[]): boolean =>
  bindings.some(({ serviceId }) => serviceIds.includes(serviceId));
