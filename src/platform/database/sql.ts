import { groupBy } from 'es-toolkit/array';
import { once } from 'es-toolkit/function';
import { range } from 'es-toolkit/math';
import pg from 'pg';
import { parseExactly } from '../../contracts/exact-json.js';
import { formsOf, withoutMarks } from '../../contracts/marks.js';
import { storable } from '../text.js';
import { Prisma } from './generated/client.js';

for (const type of [pg.types.builtins.JSON, pg.types.builtins.JSONB])
  pg.types.setTypeParser(type, (text) => parseExactly(text));

/** A piece of a query. What is put into it travels as a parameter, unless it is such a piece itself. */
export const sql = Prisma.sql;
export type Sql = Prisma.Sql;

export interface Paging {
  limit: number;
  offset: number;
}

/**
 * Whether a text holds `q`, in any case, and with any marks if `q` has none. `lower` and ILIKE would fold only ASCII in a
 * database with the C locale.
 */
export function contains(text: Sql, q: string): Sql {
  if (storable(q) !== q) return sql`false`;
  if (!q.trim()) return sql`true`;
  const letterOf = withoutMarks(q) === q.normalize() ? withAnyMarks : patternOf;
  const patterns = formsOf(q.trim()).map((form) => Array.from(form, letterOf).join(''));
  return sql`(${text}) ~ ${patterns.join('|')}`;
}

/** The Latin letters, by the small letter that each is without its marks. */
const latinLetters = once(() =>
  groupBy(
    [...range(0x41, 0x250), ...range(0x1e00, 0x1f00)].map((code) => String.fromCharCode(code)),
    (letter) => withoutMarks(letter).toLowerCase(),
  ),
);

const withAnyMarks = (character: string): string =>
  /[a-z]/i.test(character)
    ? `[${latinLetters()[character.toLowerCase()]?.join('')}][\u0300-\u036f]*`
    : patternOf(character);

export function casesOf(character: string): string[] {
  const [lower, upper] = [character.toLowerCase(), character.toUpperCase()];
  const cases = new Set([character, lower, upper, lower.toUpperCase(), upper.toLowerCase()]);
  return [...cases].filter((each) => Array.from(each).length === 1);
}

/** A regular expression for one character, in any of its cases. */
export const patternOf = (character: string): string =>
  /[^\w\P{ASCII}]/u.test(character) ? `\\${character}` : `[${casesOf(character).join('')}]`;

/** Characters that Postgres cannot hold are replaced, so that an id with one is unknown and not an error. */
export async function rowsFrom<Row>(client: Pick<pg.Pool, 'query'>, { text, values }: Sql): Promise<Row[]> {
  return (await client.query(text, values.map(clean))).rows as Row[];
}

/** For rows whose JSON may hold a long number, which Prisma would round. */
export async function exactRows<Row>(transaction: Prisma.TransactionClient, query: Sql): Promise<Row[]> {
  const rows = await transaction.$queryRaw<{ json: string }[]>`
    SELECT row_to_json(found)::text AS json FROM (${query}) AS found`;
  return rows.map(({ json }) => parseExactly(json) as Row);
}

const clean = (value: unknown): unknown =>
  typeof value === 'string' ? storable(value) : Array.isArray(value) ? value.map(clean) : value;
