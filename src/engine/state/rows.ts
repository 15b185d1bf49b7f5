// How rows become records, for the mirror and for the queries of features alike.
import { sql } from '../../platform/database/sql.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import type { Definition, Health, NodeRecord, ServiceRecord } from './records.js';

/** The bindings come in the same statement, so that they are of the same moment as their node. */
export const NODE_COLUMNS = sql`
  id, position, name, description, address, "trustedCertificate", "isEnabled", dialect, "maxReplyBytes", "deadlineMs",
  listing, restarts,
  (SELECT coalesce(json_agg(to_jsonb(b) - 'nodeId' - 'position' ORDER BY b.position), '[]')
   FROM bindings b WHERE b."nodeId" = nodes.id) AS bindings`;

export const openNode = <Row extends NodeRecord>(row: Row, sealer: Sealer): Row => ({
  ...row,
  address: row.address && sealer.open(row.address),
});

export const openService = <Row extends { definition: string; health: unknown }>(
  row: Row,
  sealer: Sealer,
): Omit<Row, 'definition' | 'health'> & Pick<ServiceRecord, 'definition' | 'health'> => ({
  ...row,
  definition: JSON.parse(sealer.open(row.definition)) as Definition,
  health: (row.health as Health | null) ?? { state: 'unknown', since: null, cause: null },
});
