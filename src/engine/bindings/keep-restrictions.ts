// A node keeps what restricted it when a profile's binding stops applying to it.
import { isDeepStrictEqual } from 'node:util';
import { mayUse } from '../../contracts/sharing.js';
import type { Transaction } from '../../platform/database/database.js';
import { sql } from '../../platform/database/sql.js';
import { restrictionsLacking } from '../state/differences.js';
import { type Follower, shownTo, type SourcedBinding, sourcedBindings } from '../state/effective-bindings.js';
import { hasRestrictions, NO_CHOICES, type NodeRecord, type ProfileRecord } from '../state/records.js';
import {
  bindingsWhere,
  OWNER,
  PROFILE_COLUMNS,
  SERVICE_COLUMNS,
  type ServiceRow,
  withOverrides,
} from '../state/rows.js';
import { insertBindings, type NewBinding, type StoredBinding, updateBindings } from './binding-rows.js';

type Service = ServiceRow & { servingId: string };

interface Standing extends Pick<NodeRecord, 'id' | 'owner' | 'places'> {
  bindings: SourcedBinding[];
}

interface Writes {
  added: NewBinding[];
  rewritten: StoredBinding[];
  removedIds: string[];
}

/**
 * Makes a change by which these nodes may gain or lose a profile or one of its bindings. Where a node still has a
 * service afterwards, what restricted it goes into a binding of its own, and its tools keep their names. The caller
 * announces the nodes.
 */
export async function keepingRestrictions<T>(
  transaction: Transaction,
  nodeIds: string[],
  change: () => Promise<T>,
): Promise<T> {
  if (nodeIds.length === 0) return change();
  await transaction.$executeRaw`SELECT FROM nodes WHERE id = ANY(${nodeIds}) ORDER BY id FOR NO KEY UPDATE`;
  const services = await readServices(transaction);
  const before = await readStandings(transaction, nodeIds, services);
  const result = await change();
  const after = await readStandings(transaction, nodeIds, services);

  const writes: Writes = { added: [], rewritten: [], removedIds: [] };
  const moved = [];
  for (const [id, standing] of after) {
    const had = before.get(id)?.bindings ?? [];
    planRestrictions(writes, had, standing, services);
    const places = placesOf(had, standing.bindings);
    if (!isDeepStrictEqual(places, standing.places)) moved.push({ id, places });
  }
  await insertBindings(transaction, writes.added);
  await updateBindings(transaction, writes.rewritten);
  await transaction.$executeRaw`DELETE FROM bindings WHERE id = ANY(${writes.removedIds})`;
  await transaction.$executeRaw`
    UPDATE nodes SET places = moved.places
    FROM json_populate_recordset(NULL::nodes, ${JSON.stringify(moved)}::json) AS moved WHERE moved.id = nodes.id`;
  return result;
}

function planRestrictions(
  writes: Writes,
  before: SourcedBinding[],
  { id: nodeId, owner, bindings }: Standing,
  services: Map<string, Service>,
): void {
  for (const had of before) {
    const service = services.get(had.binding.serviceId);
    const has = bindings.find(
      ({ binding }) => services.get(binding.serviceId)?.servingId === service?.servingId,
    );
    if (!had.shared || !has || !service || has.shared?.id === had.shared.id) continue;

    const kept = { ...shownTo(owner, had), nodeId, position: Math.floor(had.place) };
    if (!has.own) {
      const lacking = restrictionsLacking(has.binding, kept);
      const reviews = lacking && hasRestrictions(lacking) ? kept.reviews : null;
      const { serviceId } = has.binding;
      if (lacking)
        writes.added.push({ ...NO_CHOICES, ...lacking, reviews, nodeId, serviceId, isCustomised: true });
    } else if (has.shared) writes.rewritten.push({ ...kept, isCustomised: has.own.isCustomised });
    // A member who had the service only through the profile does not get it by leaving.
    else if (has.own.isCustomised && !mayUse(owner, service)) writes.removedIds.push(has.own.id);
    else writes.rewritten.push({ ...kept, isCustomised: false });
  }
}

/** The profile's services that the node had keep their places, and those that are new to it come after all others. */
function placesOf(before: SourcedBinding[], after: SourcedBinding[]): Follower['places'] {
  const had = new Map(before.map(({ binding, place }) => [binding.serviceId, place]));
  const last = Math.max(0, ...had.values());
  const places = after.flatMap(({ shared, binding }, index) => {
    if (!shared) return [];
    const { serviceId, position } = shared;
    const place = had.get(binding.serviceId) ?? (position > last ? position : last + (index + 1) / 10_000);
    return place === binding.position ? [] : [[serviceId, place]];
  });
  return Object.fromEntries(places) as Follower['places'];
}

export async function setProfile(
  transaction: Transaction,
  nodeIds: string[],
  profileId: string | null,
): Promise<void> {
  await keepingRestrictions(
    transaction,
    nodeIds,
    () => transaction.$executeRaw`UPDATE nodes SET "profileId" = ${profileId} WHERE id = ANY(${nodeIds})`,
  );
}

export async function followersOf(transaction: Transaction, profileIds: string[]): Promise<string[]> {
  const rows = await transaction.$queryRaw<
    { id: string }[]
  >`SELECT id FROM nodes WHERE "profileId" = ANY(${profileIds})`;
  return rows.map(({ id }) => id);
}

async function readServices(transaction: Transaction): Promise<Map<string, Service>> {
  const rows = await transaction.$queryRaw<(ServiceRow & { overriddenBy?: string })[]>`
    SELECT ${SERVICE_COLUMNS} FROM services WHERE id IN (SELECT "serviceId" FROM bindings) OR source = 'system'`;
  return new Map(
    withOverrides(rows).map((row) => [row.id, { ...row, servingId: row.overriddenBy ?? row.id }]),
  );
}

async function readStandings(
  transaction: Transaction,
  nodeIds: string[],
  services: Map<string, Service>,
): Promise<Map<string, Standing>> {
  const nodes = await transaction.$queryRaw<(Follower & { id: string; profileId: string | null })[]>`
    SELECT id, "profileId", "offServiceIds", places, ${OWNER}, ${bindingsWhere(sql`b."nodeId" = nodes.id`)}
    FROM nodes WHERE id = ANY(${nodeIds})`;
  const profiles = await transaction.$queryRaw<ProfileRecord[]>`
    SELECT ${PROFILE_COLUMNS} FROM profiles WHERE id IN (SELECT "profileId" FROM nodes WHERE id = ANY(${nodeIds}))`;
  return new Map(
    nodes.map((node) => {
      const profile = profiles.find((each) => each.id === node.profileId && mayUse(node.owner, each));
      const bindings = sourcedBindings(node, profile, (id) => services.get(id)?.servingId ?? id);
      return [node.id, { ...node, bindings }];
    }),
  );
}
