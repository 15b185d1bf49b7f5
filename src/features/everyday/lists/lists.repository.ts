import { Injectable } from '@nestjs/common';
import { partition, uniqBy } from 'es-toolkit/array';
import { Database } from '../../../platform/database/database.js';
import { type Sql, sql } from '../../../platform/database/sql.js';
import type { List, ListQuery } from '../../../platform/http/dto.js';
import { foldText } from '../fold.js';
import { containsWords } from './contains-words.js';
import { listKeyOf, listMeantBy } from './entries.js';
import type { ItemDto, ListSummaryDto } from './lists.dto.js';
import { type Notebook, NotebookWriter, rowsOf } from './notebook.js';

/** So many ticked items stay in a notebook, so that a slip of the finger or of the ear can be undone. */
const KEPT_TICKED = 100;

const onList = (notebook: Notebook, list: string): Sql =>
  sql`${rowsOf(notebook)} AND "listKey" = ${listKeyOf(list)}`;

/** Items are found by their folded text, and never by an id. Two nodes may each have had one before they shared a list. */
@Injectable()
export class ListsRepository {
  constructor(
    private readonly database: Database,
    private readonly writer: NotebookWriter,
  ) {}

  /** Oldest first. The shopping list has an empty name. */
  lists(notebook: Notebook): Promise<ListSummaryDto[]> {
    const counted = notebook.isCommon ? sql`DISTINCT key COLLATE "C"` : sql`*`;
    return this.database.rows(sql`
      SELECT min(list COLLATE "C") AS name, count(${counted}) FILTER (WHERE "tickedAt" IS NULL)::int AS count
      FROM list_items WHERE ${rowsOf(notebook)} GROUP BY "listKey" ORDER BY min(id)`);
  }

  async meantBy(notebook: Notebook, name: string, { mayBeNew = false } = {}): Promise<string> {
    if (!listKeyOf(name)) return name;
    return listMeantBy(
      name,
      (await this.lists(notebook)).map((each) => each.name),
      mayBeNew,
    );
  }

  /** The open items in the order of their adding, and then the ticked ones, the latest first. */
  items(notebook: Notebook, list: string, { q, ...paging }: ListQuery): Promise<List<ItemDto>> {
    return this.database.page(
      sql`SELECT min(text) AS text, bool_and("tickedAt" IS NOT NULL) AS "isTicked"
        FROM list_items WHERE ${onList(notebook, list)} AND ${containsWords(sql`text`, q)}
        GROUP BY key ORDER BY 2, CASE WHEN bool_and("tickedAt" IS NOT NULL) THEN max("tickedAt") END DESC, min(id)`,
      paging,
    );
  }

  /** Gives the keys of a list's open items. They come as one text, which takes a tenth of the time of as many rows. */
  async openKeys(notebook: Notebook, list: string): Promise<string[]> {
    const [row] = await this.database.rows<{ keys: string | null }>(
      sql`SELECT string_agg(key, chr(10)) AS keys FROM list_items WHERE ${onList(notebook, list)} AND "tickedAt" IS NULL`,
    );
    return row?.keys?.split('\n') ?? [];
  }

  /** Finds open items on any list. */
  withKeys(notebook: Notebook, keys: string[]): Promise<Record<'list' | 'text' | 'key', string>[]> {
    return this.database.rows(
      sql`SELECT list, text, key FROM list_items WHERE ${rowsOf(notebook)} AND key = ANY(${keys}) AND "tickedAt" IS NULL`,
    );
  }

  /** Gives at most so many, and fewer if nodes had the same ones before they shared the list. */
  async firstOpen(notebook: Notebook, list: string, count: number): Promise<string[]> {
    const rows = await this.database.rows<{ text: string; key: string }>(
      sql`SELECT text, key FROM list_items WHERE ${onList(notebook, list)} AND "tickedAt" IS NULL ORDER BY id LIMIT ${4 * count}`,
    );
    return uniqBy(rows, ({ key }) => key)
      .slice(0, count)
      .map(({ text }) => text);
  }

  /** A ticked item comes back in its old place. */
  add(notebook: Notebook, list: string, texts: string[]): Promise<Record<'added' | 'present', string[]>> {
    const { serviceId, ownerId, nodeId } = notebook;
    const listKey = listKeyOf(list);
    const items = uniqBy(texts, foldText).map((text) => ({ text, key: foldText(text) }));
    const given = sql`${onList(notebook, list)} AND key = ANY(${items.map(({ key }) => key)})`;
    return this.writer.change(notebook, async (transaction) => {
      const known = await transaction.$queryRaw<{ key: string; isOpen: boolean }[]>`
        SELECT key, bool_or("tickedAt" IS NULL) AS "isOpen" FROM list_items WHERE ${given} GROUP BY key`;
      const isOpen = new Map(known.map((row) => [row.key, row.isOpen]));
      const [present, added] = partition(items, ({ key }) => isOpen.get(key) === true);
      const fresh = added.filter(({ key }) => !isOpen.has(key));
      if (fresh.length < added.length)
        await transaction.$executeRaw`UPDATE list_items SET "tickedAt" = NULL WHERE ${given}`;
      if (fresh.length)
        await transaction.$executeRaw`
          INSERT INTO list_items ("serviceId", "ownerId", "nodeId", list, "listKey", text, key)
          SELECT ${serviceId}, ${ownerId}, ${nodeId},
            coalesce((SELECT list FROM list_items WHERE ${onList(notebook, list)} LIMIT 1), ${listKey && list}), ${listKey}, *
          FROM unnest(${fresh.map(({ text }) => text)}::text[], ${fresh.map(({ key }) => key)}::text[])`;
      if (added.length)
        await this.writer.assertRoom(
          transaction,
          notebook,
          sql`list_items WHERE ${rowsOf(notebook)} AND "tickedAt" IS NULL`,
        );
      return { added: added.map(({ text }) => text), present: present.map(({ text }) => text) };
    });
  }

  tick(notebook: Notebook, list: string, texts: string[]): Promise<Record<'ticked' | 'missing', string[]>> {
    return this.writer.change(notebook, async (transaction) => {
      const rows = await transaction.$queryRaw<{ key: string }[]>`
        UPDATE list_items SET "tickedAt" = now()
        WHERE ${onList(notebook, list)} AND key = ANY(${texts.map(foldText)}) AND "tickedAt" IS NULL RETURNING key`;
      if (rows.length)
        await transaction.$executeRaw`
          DELETE FROM list_items WHERE id = ANY(ARRAY(
            SELECT id FROM list_items WHERE ${rowsOf(notebook)} AND "tickedAt" IS NOT NULL
            ORDER BY "tickedAt" DESC OFFSET ${KEPT_TICKED}))`;
      const keys = new Set(rows.map(({ key }) => key));
      const [ticked, missing] = partition(uniqBy(texts, foldText), (text) => keys.has(foldText(text)));
      return { ticked, missing };
    });
  }

  async clearTicked(notebook: Notebook, list: string): Promise<void> {
    await this.writer.change(
      notebook,
      (transaction) =>
        transaction.$executeRaw`DELETE FROM list_items WHERE ${onList(notebook, list)} AND "tickedAt" IS NOT NULL`,
    );
  }
}
