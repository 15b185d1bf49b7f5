import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { uniq, uniqBy } from 'es-toolkit/array';
import { rank } from '../../../engine/search/rank.js';
import { termsOf, weighQuery } from '../../../engine/search/terms.js';
import { Database } from '../../../platform/database/database.js';
import { type Sql, sql } from '../../../platform/database/sql.js';
import { Problem } from '../../../platform/errors/problem.js';
import type { List, ListQuery } from '../../../platform/http/dto.js';
import { limits } from '../../../platform/settings/limits.js';
import { foldText } from '../fold.js';
import { containsWords } from './contains-words.js';
import { type Notebook, NotebookWriter, rowsOf } from './notebook.js';

/** A note with less than this share of the best score matches only by a common word. */
const LEAST_SHARE = 0.4;

export interface Note {
  id: number;
  text: string;
  savedAt: Date;
}

const COLUMNS = sql`id, text, "savedAt"`;

const keyOf = (text: string): string => hash('sha256', foldText(text), 'base64url').slice(0, 22);

/** Terms are stored with a space on each side, so that a search neither splits nor reads the notes that lack them. */
const termsIn = (text: string): string => ` ${uniq(termsOf(text)).join(' ')} `;

/** An id that is no small whole number finds nothing, where Postgres would refuse it. */
const withId = (notebook: Notebook, id: string): Sql =>
  sql`${rowsOf(notebook)} AND id = ${/^\d{1,9}$/.test(id) ? Number(id) : 0}`;

@Injectable()
export class NotesRepository {
  constructor(
    private readonly database: Database,
    private readonly writer: NotebookWriter,
  ) {}

  /** Newest first. */
  list(notebook: Notebook, { q, ...paging }: ListQuery): Promise<List<Note>> {
    return this.database.page(
      sql`SELECT ${COLUMNS} FROM notes WHERE ${rowsOf(notebook)} AND ${containsWords(sql`text`, q)} ORDER BY id DESC`,
      paging,
    );
  }

  /** Best first, and the newer of two equals, since it may correct the older. */
  async search(notebook: Notebook, query: string, count: number): Promise<Note[]> {
    const weights = weighQuery(query.slice(0, limits.queryCharacters));
    const terms = [...weights.keys()];
    if (terms.length === 0) return [];
    const marks = terms
      .map((term) => sql`sign(strpos(terms, ${` ${term} `}))::text`)
      .reduce((all, mark) => sql`${all} || ${mark}`);
    // The matches come as one text, since ten thousand rows would take longer to send than to find.
    const [{ found = '' } = {}] = await this.database.rows<{ found?: string }>(sql`
      SELECT coalesce(string_agg(marks || id, ' ' ORDER BY id DESC), '') AS found
      FROM (SELECT id, ${marks} AS marks FROM notes WHERE ${rowsOf(notebook)} OFFSET 0) AS marked
      WHERE strpos(marks, '1') > 0`);
    const places = new Map(terms.map((term, place) => [term, place]));
    const ranked = rank(found.match(/\d+/g) ?? [], weights, (match, term) =>
      Number(match[places.get(term) ?? 0]),
    );
    const ids = ranked
      .slice(0, count)
      .filter(({ score }) => score >= (ranked[0]?.score ?? 0) * LEAST_SHARE)
      .map(({ document }) => Number(document.slice(terms.length)));
    return this.database.rows(
      sql`SELECT ${COLUMNS} FROM notes WHERE id = ANY(${ids}::int[]) ORDER BY array_position(${ids}::int[], id)`,
    );
  }

  /** Gives those of the texts that are no notes yet. */
  async unknownAmong(notebook: Notebook, texts: string[]): Promise<string[]> {
    const rows = await this.database.rows<{ key: string }>(
      sql`SELECT key FROM notes WHERE ${rowsOf(notebook)}`,
    );
    const known = new Set(rows.map(({ key }) => key));
    return uniqBy(texts, keyOf).filter((text) => !known.has(keyOf(text)));
  }

  /** @returns the notes that are new */
  add(notebook: Notebook, texts: string[]): Promise<Note[]> {
    const { serviceId, ownerId, nodeId } = notebook;
    const distinct = uniqBy(texts, keyOf);
    const keys = distinct.map(keyOf);
    return this.writer.change(notebook, async (transaction) => {
      const notes = await transaction.$queryRaw<Note[]>`
        INSERT INTO notes ("serviceId", "ownerId", "nodeId", text, key, terms)
        SELECT ${serviceId}, ${ownerId}, ${nodeId}, *
        FROM unnest(${distinct}::text[], ${keys}::text[], ${distinct.map(termsIn)}::text[]) AS given (text, key, terms)
        WHERE key NOT IN (SELECT key FROM notes WHERE ${rowsOf(notebook)} AND key = ANY(${keys}))
        RETURNING ${COLUMNS}`;
      if (notes.length)
        await this.writer.assertRoom(transaction, notebook, sql`notes WHERE ${rowsOf(notebook)}`);
      return notes;
    });
  }

  /** @param expected the text that the person saw. @throws Problem */
  update(notebook: Notebook, id: string, text: string, expected?: string): Promise<Note> {
    return this.writer.change(notebook, async (transaction) => {
      const [stored] = await transaction.$queryRaw<
        Note[]
      >`SELECT ${COLUMNS} FROM notes WHERE ${withId(notebook, id)}`;
      if (!stored) throw new Problem('note_not_found');
      if (expected !== undefined && expected !== stored.text) throw new Problem('changed_meanwhile');
      const data = { text, key: keyOf(text), terms: termsIn(text), savedAt: new Date() };
      await transaction.note.update({ where: { id: stored.id }, data });
      if (text.length > stored.text.length)
        await this.writer.assertRoom(transaction, notebook, sql`notes WHERE false`);
      return { id: stored.id, text, savedAt: data.savedAt };
    });
  }

  /** Its equals go too, since two nodes may each have had the note before they shared. @throws Problem */
  delete(notebook: Notebook, id: string): Promise<Note> {
    return this.writer.change(notebook, async (transaction) => {
      const [note] = await transaction.$queryRaw<
        Note[]
      >`DELETE FROM notes WHERE ${rowsOf(notebook)} AND key = (SELECT key FROM notes WHERE ${withId(notebook, id)}) RETURNING ${COLUMNS}`;
      if (!note) throw new Problem('note_not_found');
      return note;
    });
  }
}
