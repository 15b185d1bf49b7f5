import { Prisma } from './generated/client.js';

/** A piece of a query. What is put into it travels as a parameter, unless it is such a piece itself. */
export const sql = Prisma.sql;
export type Sql = Prisma.Sql;

export interface Paging {
  limit: number;
  offset: number;
}

/** Whether a text holds `q`, in any case. `lower` and ILIKE would fold only ASCII in a database with the C locale. */
export function contains(text: Sql, q: string): Sql {
  const wanted = q.trim().toLowerCase();
  if (!wanted) return sql`true`;
  const letters = Array.from(wanted).filter((letter) => Array.from(letter.toUpperCase()).length === 1);
  const capitals = letters.map((letter) => letter.toUpperCase()).join('');
  return sql`strpos(translate(${text}, ${capitals}, ${letters.join('')}), ${wanted}) > 0`;
}
