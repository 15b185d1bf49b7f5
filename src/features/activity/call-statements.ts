import { callRecordSchema } from '../../engine/state/call-record.js';
import { sql } from '../../platform/database/sql.js';

const COLUMNS = Object.keys(callRecordSchema.shape).map((column) => `"${column}"`);
const COUNTED = `at, "nodeId", "ownerId", "serviceName", tool, outcome, "durationMs"`;
const FAILURES = `coalesce(sum(n) FILTER (WHERE outcome <> 'ok'), 0)`;
/** `date_trunc` would look up the time zone for each row. */
const HOUR = `date_bin('1 hour', at, 'epoch')`;
const HAS_ENDED = `outcome NOT IN ('held', 'continued')`;
const GIVEN = `SELECT ($2::bigint[])[ordinality] AS id, ${COLUMNS.join()} FROM json_populate_recordset(NULL::calls, $1) WITH ORDINALITY`;

/** Ends a statement, and adds each row of its `counted` to the roll-up `n` times. */
const ROLL_UP = `
  by_node AS (
    INSERT INTO node_hours AS old (hour, "nodeId", "ownerId", calls, failures)
    SELECT ${HOUR}, "nodeId", "ownerId", sum(n), ${FAILURES}
    FROM counted GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (hour, "nodeId", "ownerId") DO UPDATE SET calls = old.calls + excluded.calls, failures = old.failures + excluded.failures
  )
  INSERT INTO call_hours AS old (hour, "ownerId", "serviceName", tool, calls, failures, "totalMs", "maxMs")
  SELECT ${HOUR}, "ownerId", coalesce("serviceName", ''), CASE WHEN "serviceName" IS NULL THEN '' ELSE tool END,
    sum(n), ${FAILURES}, sum(n * "durationMs"), max("durationMs")
  FROM counted GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
  ON CONFLICT (hour, "ownerId", "serviceName", tool) DO UPDATE
  SET calls = old.calls + excluded.calls, failures = old.failures + excluded.failures,
    "totalMs" = old."totalMs" + excluded."totalMs", "maxMs" = greatest(old."maxMs", excluded."maxMs")`;

/** Of the records of one request, the one that says most about its end ranks highest, and then the newest. */
const rankOf = (row: string): string =>
  `(${row}.outcome <> 'held', ${row}.outcome <> 'interrupted', ${row}.id)`;

export const NEW_IDS = `SELECT array(SELECT nextval('calls_id_seq') FROM generate_series(1, $1)) AS ids`;

/** Two replicas may each hold a record of one request, and must not both find the log without the other's. */
export const LOCK_REQUESTS = `SELECT pg_advisory_xact_lock(hashtext('held requests'))`;

/**
 * Logs records and adds them to the roll-up, in one statement so that the two always agree. A record whose id is there
 * already is skipped, so a batch can be sent again when the answer to its commit was lost. Only `interrupted` gives way,
 * since a replica that was taken for dead may come back with the true outcome. A request that was held keeps one record,
 * in whichever order its records arrive, and the roll-up counts it when it has ended.
 */
export const INSERT = `
  WITH ended AS (
    DELETE FROM running_calls WHERE id = ANY($2)
  ), given AS (
    ${GIVEN}
  ), rivals AS MATERIALIZED (
    SELECT id, "requestId", outcome FROM given WHERE "requestId" IS NOT NULL
    UNION ALL SELECT id, "requestId", outcome FROM calls WHERE "requestId" = ANY($3)
  ), logged AS (
    INSERT INTO calls AS old (id, ${COLUMNS.join()})
    SELECT * FROM given WHERE NOT EXISTS (
      SELECT FROM rivals WHERE rivals."requestId" = given."requestId" AND ${rankOf('rivals')} > ${rankOf('given')})
    ON CONFLICT (id) DO UPDATE SET ${COLUMNS.map((column) => `${column} = excluded.${column}`).join()}
    WHERE old.outcome = 'interrupted' AND excluded.outcome <> 'interrupted'
    RETURNING id, "requestId", ${COUNTED}
  ), replaced AS (
    DELETE FROM calls WHERE "requestId" = ANY($3) AND "requestId" IN (SELECT "requestId" FROM logged)
      AND id NOT IN (SELECT id FROM logged)
    RETURNING ${COUNTED}
  ), counted AS (
    SELECT * FROM (
      SELECT 1 AS n, ${COUNTED} FROM logged
      UNION ALL SELECT -1, ${COUNTED} FROM calls WHERE id = ANY(array(SELECT id FROM logged))
      UNION ALL SELECT -1, ${COUNTED} FROM replaced
    ) AS changed WHERE ${HAS_ENDED}
  ), ${ROLL_UP}`;

/** Does the same at less cost, for records whose ids are new and which no rule has held. */
export const INSERT_NEW = `
  WITH logged AS (
    INSERT INTO calls (id, ${COLUMNS.join()}) ${GIVEN} RETURNING 1 AS n, ${COUNTED}
  ), counted AS (
    SELECT * FROM logged WHERE ${HAS_ENDED}
  ), ${ROLL_UP}`;

const HAS_SERVICES_WORDS = sql`cause IS NOT NULL AND NOT "isOurCause" AND outcome NOT IN ('ok', 'held', 'continued')`;

/** It ends with a condition, so that more can be added. */
export const ERASE_BODIES = sql`
  UPDATE calls SET arguments = NULL, result = NULL, "sentArguments" = NULL, reply = NULL,
    cause = CASE WHEN ${HAS_SERVICES_WORDS} THEN NULL ELSE cause END
  WHERE (coalesce(arguments, result, "sentArguments", reply) IS NOT NULL OR ${HAS_SERVICES_WORDS})`;

export const ERASE_RUNNING_BODIES = `UPDATE running_calls SET record = record || '{"arguments": null, "sentArguments": null}'`;
