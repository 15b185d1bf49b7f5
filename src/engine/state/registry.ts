import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { union } from 'es-toolkit/array';
import pLimit from 'p-limit';
import { areTrusted, mayUse } from '../../contracts/sharing.js';
import { Announcer } from '../../platform/cluster/announcer.js';
import type { Changes } from '../../platform/database/changes.js';
import { Database } from '../../platform/database/database.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { type Fault, Problem } from '../../platform/errors/problem.js';
import { canSeeNode, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { combined, type SourcedBinding, sourcedBindings } from './effective-bindings.js';
import { EventBus } from './event-bus.js';
import { Mirror, type Update } from './mirror.js';
import { isPerNode, takesOwnValues, trialOf } from './node-values.js';
import {
  type BindingRecord,
  type CredentialRecord,
  isOffered,
  type NodeRecord,
  type Owner,
  type ProfileRecord,
  type ServiceRecord,
} from './records.js';
import {
  NODE_COLUMNS,
  type NodeRow,
  openNode,
  openService,
  OWNER,
  parseCatalog,
  parsePhrases,
  PROFILE_COLUMNS,
  SERVICE_COLUMNS,
  type ServiceRow,
  withOverrides,
} from './rows.js';
import { steeringPlaceholder } from './sharing.js';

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
    private readonly bus: EventBus,
    announcer: Announcer,
  ) {
    announcer.on((changes) => this.reload(changes));
  }

  onModuleInit(): Promise<void> {
    return this.reload();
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

  /** A node whose profile is not loaded yet has no bindings, since the profile's rules are unknown. */
  sourcedBindings(node: NodeRecord): SourcedBinding[] {
    if (node.profileId && !this.profiles.has(node.profileId)) return [];
    return sourcedBindings(node, this.profileOf(node), this.servingId);
  }

  /** The bindings that apply to the node: its own, and those of its profile. */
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
    const { cause } = service.health;
    if (!isPerNode(service.definition)) return cause;
    return this.trialOf(node, service)?.cause ?? (cause?.code === 'no_node_with_values' ? null : cause);
  }

  /** Whether the node has values of its own for the service, which have neither worked nor failed. */
  isUntried(node: NodeRecord, service: ServiceRecord): boolean {
    return takesOwnValues(service.definition) && !this.trialOf(node, service);
  }

  trialOf(node: NodeRecord, service: Pick<ServiceRecord, 'id' | 'definition'>): CredentialRecord['trial'] {
    return trialOf(node, service, (key) => this.sealer.hash(key));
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

  /** The nodes that bind one of these services, themselves or through their profile. */
  nodesBoundTo(serviceIds: string[]): NodeRecord[] {
    const profileIds = new Set<string | null>(this.profilesBoundTo(serviceIds).map(({ id }) => id));
    return [...this.nodes.values()].filter(
      (node) => profileIds.has(node.profileId) || bindsAny(node, serviceIds),
    );
  }

  commonServiceIds(): string[] {
    return [...this.services.values()].flatMap(({ id, definition }) => (definition.isCommon ? id : []));
  }

  profilesBoundTo(serviceIds: string[]): ProfileRecord[] {
    return [...this.profiles.values()].filter((profile) => bindsAny(profile, serviceIds));
  }

  nodesFollowing(profileIds: (string | null)[]): NodeRecord[] {
    return [...this.nodes.values()].filter(({ profileId }) => profileIds.includes(profileId));
  }

  /** Reads what has changed, or everything. The nodes, profiles and services of one change take effect together. */
  private async reload(changes?: Changes): Promise<void> {
    if (changes && !changes.services && !changes.profiles && !changes.nodes && !changes.users) return;
    await this.serially(async () => {
      const ids = changes && (await this.staleIds(changes));
      const nodes = await this.loadNodes(ids?.nodes);
      // A node may by now follow a profile that has not been announced yet.
      const unknownIds = nodes.flatMap(({ profileId: id }) => (id && !this.profiles.has(id) ? id : []));
      const profileIds = ids && union(ids.profiles, unknownIds);
      const profiles = await this.load<ProfileRecord>(sql`${PROFILE_COLUMNS} FROM profiles`, profileIds);
      const services = await this.loadServices(ids?.services);

      const service = this.updateServices(services, ids?.services);
      const profile = this.profiles.update(profiles, profileIds);
      const node = this.nodes.update(nodes, ids?.nodes);
      if (service.ids.length) this.bus.emit('services', service.ids, service.before);
      if (profile.ids.length) this.bus.emit('profiles', profile.ids, profile.before);
      if (node.ids.length) this.bus.emit('nodes', node.ids, node.before);
      const handedOver = node.before.filter(
        ({ id, owner }) => (this.nodes.get(id)?.owner ?? owner).id !== owner.id,
      );
      if (handedOver.length)
        this.bus.emit(
          'access',
          handedOver.map(({ owner }) => owner.id),
        );
    });
  }

  /** Each record holds its owner, so it is also stale when that user has changed. */
  private async staleIds(changes: Changes): Promise<Record<'services' | 'profiles' | 'nodes', string[]>> {
    const rows = changes.users
      ? await this.database.rows<{ id: string; owner: Owner | null }>(
          sql`SELECT "ownerId" AS id, ${OWNER} FROM unnest(${changes.users}::text[]) AS "ownerId"`,
        )
      : [];
    const staleIn = (table: 'services' | 'profiles' | 'nodes'): string[] => {
      const ofChangedOwners = rows.flatMap((user) =>
        [...this[table].values()].filter(
          ({ owner }) => owner.id === user.id && !isDeepStrictEqual(owner, user.owner),
        ),
      );
      return union(
        changes[table] ?? [],
        ofChangedOwners.map(({ id }) => id),
      );
    };
    return { services: staleIn('services'), profiles: staleIn('profiles'), nodes: staleIn('nodes') };
  }

  /** A change of one service can begin or end the overriding of another, and changes what that other one offers. */
  private updateServices(loaded: ServiceRecord[], ids?: string[]): Update<ServiceRecord> {
    if (ids?.length === 0) return { ids, before: [] };
    const others = ids ? [...this.services.values()].filter(({ id }) => !ids.includes(id)) : [];
    const update = this.services.update(withOverrides([...others, ...loaded]));
    const overridden = [...this.services.values()].filter(({ overriddenBy = '' }) =>
      update.ids.includes(overriddenBy),
    );
    return {
      ...update,
      ids: union(
        update.ids,
        overridden.map(({ id }) => id),
      ),
    };
  }

  /** @param ids without them, all rows */
  private async load<Row>(columnsFrom: Sql, ids?: string[]): Promise<Row[]> {
    if (ids?.length === 0) return [];
    return this.database.rows<Row>(
      sql`SELECT ${columnsFrom} WHERE ${ids ? sql`id = ANY(${ids})` : sql`true`} ORDER BY position`,
    );
  }

  private async loadNodes(ids?: string[]): Promise<NodeRecord[]> {
    const rows = await this.load<NodeRow>(sql`${NODE_COLUMNS} FROM nodes`, ids);
    return rows.map((row) => openNode(row, this.sealer));
  }

  private async loadServices(ids?: string[]): Promise<ServiceRecord[]> {
    const rows = await this.load<ServiceRow & { phrases: string | null }>(
      sql`${SERVICE_COLUMNS}, catalog, phrases FROM services`,
      ids,
    );
    return rows.map((row) => {
      const catalogHash = hash('sha256', row.catalog ?? '');
      // An unchanged catalog keeps its object, since the caches of its tools are keyed by identity.
      const known = this.services.get(row.id);
      const catalog = known?.catalogHash === catalogHash ? known.catalog : parseCatalog(row.catalog);
      return { ...openService(row, this.sealer), catalog, catalogHash, phrases: parsePhrases(row.phrases) };
    });
  }
}

const bindsAny = ({ bindings }: { bindings: BindingRecord[] }, serviceIds: string[]): boolean =>
  bindings.some(({ serviceId }) => serviceIds.includes(serviceId));
