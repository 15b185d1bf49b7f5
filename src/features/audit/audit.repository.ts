import { Injectable } from '@nestjs/common';
import { SUBJECT_KINDS } from '../../platform/database/audit/entry.js';
import { Database } from '../../platform/database/database.js';
import { contains, type Paging, type Sql, sql } from '../../platform/database/sql.js';
import type { List } from '../../platform/http/dto.js';
import { ownerScope, type Principal } from '../../platform/http/principal.js';
import { type AuditEntryDto, type AuditQuery, NAMED_SUBJECTS } from './audit.dto.js';

type Row = Omit<AuditEntryDto, 'id' | 'at'> & { id: string; at: Date };

const isAbout = (condition: Sql): Sql =>
  sql`e.id IN (SELECT "entryId" FROM audit_subjects s WHERE ${condition})`;

/** Newest first. */
@Injectable()
export class AuditRepository {
  constructor(private readonly database: Database) {}

  list({ q, action, userId, subjectId, from, to, ...paging }: AuditQuery): Promise<List<AuditEntryDto>> {
    const all = sql`true`;
    return this.page(
      sql`${action ? sql`action = ${action}` : all} AND ${userId ? sql`"userId" = ${userId}` : all}
        AND ${from ? sql`at >= ${from}` : all} AND ${to ? sql`at <= ${to}` : all}
        AND ${subjectId ? isAbout(sql`s.id = ${subjectId}`) : all}
        AND (${contains(sql`concat_ws(chr(10), "userName", "keyName", address)`, q)} OR ${isAbout(contains(sql`s.name`, q))})`,
      all,
      paging,
    );
  }

  /** A member gets those from the time in which the node was theirs, with only what they can see among the subjects. */
  ofNode(principal: Principal, nodeId: string, paging: Paging): Promise<List<AuditEntryDto>> {
    return this.page(
      isAbout(sql`s.id = ${nodeId} AND ${ownerScope(principal)}`),
      sql`(${ownerScope(principal)} OR id IN (SELECT id FROM services WHERE "isShared" UNION ALL SELECT id FROM profiles WHERE "isShared"))`,
      paging,
    );
  }

  private async page(condition: Sql, isShown: Sql, paging: Paging): Promise<List<AuditEntryDto>> {
    const found = await this.database.page<{ id: string }>(
      sql`SELECT e.id FROM audit_entries e WHERE ${condition} ORDER BY e.id DESC`,
      paging,
    );
    const subjects = sql`audit_subjects WHERE "entryId" = e.id AND ${isShown}`;
    const rows = await this.database.rows<Row>(sql`
      SELECT e.*, (SELECT count(*)::int FROM ${subjects}) AS "subjectCount",
        array(SELECT json_build_object('kind', kind, 'id', id, 'name', name) FROM ${subjects}
              ORDER BY array_position(${SUBJECT_KINDS}::text[], kind), name LIMIT ${NAMED_SUBJECTS}) AS subjects
      FROM audit_entries e WHERE e.id = ANY(${found.items.map(({ id }) => id)}::bigint[]) ORDER BY e.id DESC`);
    return { ...found, items: rows.map((row) => ({ ...row, id: Number(row.id), at: row.at.toISOString() })) };
  }
}
