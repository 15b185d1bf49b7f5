import { callRecordSchema } from '../../engine/state/call-record.js';
import { sql } from '../../platform/database/sql.js';

const COLUMNS = Object.keys(callRecordSchema.shape).map((column) => `"${column}"`);
const COUNTED = `at, "nodeId", "ownerId", "serviceName", tool, outcome, "durationMs"`;
const FAILURES = `coalesce(sum(n) FILTER (WHERE outcome NOT IN ('ok', 'held')), 0)`;

export const NEW_IDS = `SELECT nextval('calls_id_seq')::text AS id FROM generate_series(1, $1)`;

/**
 * Logs records and adds them to the roll-up, in one statement so that the two always agree. A record whose id is there
 * already is skipped, so a batch can be sent again when the answer to its commit was lost. Only `interrupted` gives way,
 * since a replica that was taken for dead may come back with the true outcome.
 */
export const INSERT = `
  WITH ended AS (
    DELETE FROM running_calls WHERE id = ANY($2)
  ), logged AS (
    INSERT INTO calls AS old (id, ${COLUMNS.join()})
    SELECT ($2::bigint[])[ordinality], ${COLUMNS.join()} FROM json_populate_recordset(NULL::calls, $1) WITH ORDINALITY
    ON CONFLICT (id) DO UPDATE SET ${COLUMNS.map((column) => `${column} = excluded.${column}`).join()}
    WHERE old.outcome = 'interrupted' AND excluded.outcome <> 'interrupted'
    RETURNING id, ${COUNTED}
  ), counted AS (
    SELECT 1 AS n, ${COUNTED} FROM logged
    UNION ALL SELECT -1, ${COUNTED} FROM calls WHERE id = ANY(array(SELECT id FROM logged))
  ), by_node AS (
    INSERT INTO node_hours AS old (hour, "nodeId", "ownerId", calls, failures)
    SELECT date_trunc('hour', at, 'UTC'), "nodeId", "ownerId", sum(n), ${FAILURES}
    FROM counted GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (hour, "nodeId", "ownerId") DO UPDATE SET calls = old.calls + excluded.calls, failures = old.failures + excluded.failures
  )
  INSERT INTO call_hours AS old (hour, "ownerId", "serviceName", tool, calls, failures, "totalMs", "maxMs")
  SELECT date_trunc('hour', at, 'UTC'), "ownerId", coalesce("serviceName", ''), CASE WHEN "serviceName" IS NULL THEN '' ELSE tool END,
    sum(n), ${FAILURES}, sum(n * "durationMs"), max("durationMs")
  FROM counted GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
  ON CONFLICT (hour, "ownerId", "serviceName", tool) DO UPDATE
  SET calls = old.calls + excluded.calls, failures = old.failures + excluded.failures,
    "totalMs" = old."totalMs" + excluded."totalMs", "maxMs" = greatest(old."maxMs", excluded."maxMs")`;

const HAS_SERVICES_WORDS = sql`cause IS NOT NULL AND NOT "isOurCause" AND outcome NOT IN ('ok', 'held')`;

/** It ends with a condition, so that more can be added. */
export const ERASE_BODIES = sql`
  UPDATE calls SET arguments = NULL, result = NULL, "sentArguments" = NULL, reply = NULL,
    cause = CASE WHEN ${HAS_SERVICES_WORDS} THEN NULL ELSE cause END
  WHERE (coalesce(arguments, result, "sentArguments", reply) IS NOT NULL OR ${HAS_SERVICES_WORDS})`;

export const ERASE_RUNNING_BODIES = `UPDATE running_calls SET record = record || '{"arguments": null, "sentArguments": null}'`;
