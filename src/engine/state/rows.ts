// How rows become records, for the mirror and for the queries of features alike.
import { parseExactly } from '../../contracts/exact-json.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import {
  type Catalog,
  CHOICE_FIELDS,
  type CredentialRecord,
  type Definition,
  type Health,
  isInUse,
  type NodeRecord,
  type Phrases,
  type ServiceRecord,
} from './records.js';

const BINDING_COLUMNS = Prisma.raw(
  ['id', 'position', 'serviceId', 'isCustomised', 'waivers', ...CHOICE_FIELDS]
    .map((name) => `"${name}"`)
    .join(),
);

export const bindingsWhere = (condition: Sql): Sql => sql`
  (SELECT coalesce(json_agg(b ORDER BY position), '[]')
   FROM (SELECT ${BINDING_COLUMNS} FROM bindings b WHERE ${condition}) b) AS bindings`;

/** Selects the row's owner, in a query of one table that has an `ownerId`. */
export const OWNER = sql`
  (SELECT json_build_object('id', u.id, 'name', u.name, 'role', role, 'isSuspended', "isSuspended",
     'limit', CASE WHEN role <> 'admin' THEN "limit" END) FROM users u WHERE u.id = "ownerId") AS owner`;

/** The bindings come in the same statement, so that they are of the same moment as their node. */
export const NODE_COLUMNS = sql`
  id, position, name, description, address, "trustedCertificate", "isEnabled", dialect, "maxReplyBytes", "deadlineMs",
  listing, language, restarts, "profileId", "offServiceIds", places, "keptNames", "keptSpellings", variables, "channelIds", ${OWNER}, ${bindingsWhere(sql`b."nodeId" = nodes.id`)},
  (SELECT coalesce(json_agg(c ORDER BY c."serviceId"), '[]') FROM credentials c WHERE c."nodeId" = nodes.id) AS credentials`;

export const PLAIN_PROFILE_COLUMNS = sql`id, position, name, description, "isDefault", "isShared", ${OWNER}`;

export const PROFILE_COLUMNS = sql`${PLAIN_PROFILE_COLUMNS}, ${bindingsWhere(sql`b."profileId" = profiles.id`)}`;

/** These columns leave out the catalog, which is large. */
export const SERVICE_COLUMNS = sql`
  id, position, source, name, description, definition, "isEnabled", "isShared", "missingSince", "syncedAt", health, "catalogNodeId", "tokenHash", ${OWNER}`;

export type NodeRow = Omit<NodeRecord, 'credentials'> & {
  credentials: (Pick<CredentialRecord, 'serviceId'> & { failure: CredentialRecord['trial'] } & Record<
      'values' | 'grant',
      string | null
    >)[];
};

export const openNode = (row: NodeRow, sealer: Sealer): NodeRecord => ({
  ...row,
  address: row.address && sealer.open(row.address),
  credentials: row.credentials.map(({ serviceId, values, grant, failure }) => ({
    serviceId,
    values: values ? (sealer.openJson(values) as CredentialRecord['values']) : {},
    signInId: grant ? (sealer.openJson(grant) as { signedIn?: { id: string } }).signedIn?.id : undefined,
    trial: failure,
  })),
});

export const openService = <Row extends { definition: string; health: unknown }>(
  row: Row,
  sealer: Sealer,
): Omit<Row, 'definition' | 'health'> & Pick<ServiceRecord, 'definition' | 'health'> => ({
  ...row,
  definition: sealer.openJson(row.definition) as Definition,
  health: (row.health as Health | null) ?? { state: 'unknown', since: null, cause: null },
});

export type ServiceRow = Omit<ServiceRecord, 'definition' | 'catalog' | 'catalogHash' | 'phrases'> & {
  definition: string;
  catalog: string | null;
};

export const parseCatalog = (json: string | null): Catalog => ({
  tools: [],
  prompts: [],
  resources: [],
  resourceTemplates: [],
  problems: [],
  ...(parseExactly(json ?? '{}') as Partial<Catalog>),
});

export const parsePhrases = (json: string | null): Phrases | undefined =>
  json ? new Map(JSON.parse(json) as [string, string[]][]) : undefined;

/** Sets `overriddenBy` on each service that an enabled system service of the same name replaces. */
export function withOverrides<Service extends Omit<ServiceRow, 'definition' | 'catalog'>>(
  services: Service[],
): Service[] {
  const winners = services.filter((service) => service.source === 'system' && isInUse(service));
  return services.map((service) => ({
    ...service,
    overriddenBy: winners.find(
      ({ id, name }) => name === service.name && id !== service.id && service.owner.role === 'admin',
    )?.id,
  }));
}
