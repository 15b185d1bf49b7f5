import { groupBy, uniq } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { sql } from './sql.js';

/**
 * What a transaction has written: by table, the ids of the records. A binding or a credential counts as its node or
 * profile, and a token by its user's id. The migrations say this for each table, with `CALL announce(…)`.
 */
export type Changes = Partial<Record<string, string[]>>;

/** A table and some of its ids. */
export type Note = [table: string, ids: string[]];

/** Gives the notes that the triggers have made in this transaction. */
export const NOTES = sql`
  SELECT current_setting('switchboard.note_' || number)::json AS note
  FROM generate_series(1, nullif(current_setting('switchboard.notes', true), '')::int) AS number`;

export function changesIn(notes: Note[]): Changes {
  const byTable = groupBy(notes, ([table]) => table);
  return mapValues(byTable, (own) => uniq(own.flatMap(([, ids]) => ids)));
}
