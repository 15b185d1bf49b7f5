// Finds a text as it was said, in bodies that hold it with JSON's escapes. A result whose text is JSON has them twice.
import { formsOf } from '../../contracts/marks.js';
import { casesOf, patternOf, type Sql, sql } from '../../platform/database/sql.js';
import { storable } from '../../platform/text.js';

/** What a search reads of a logged call. A viewer searches only what they are shown. */
export const searchedText = (withBodies: boolean): Sql =>
  sql`concat_ws(chr(10), tool, "nodeName", "serviceName", ${
    withBodies ? sql`cause, arguments, "sentArguments", result` : sql`CASE WHEN "isOurCause" THEN cause END`
  })`;

/** For the log. Postgres matches a pattern without backtracking, so no text makes it slow. */
export const mentions = (text: Sql, q: string): Sql =>
  storable(q) === q
    ? sql`${text} ~ ${formsOf(q.trim())
        .map((form) => Array.from(form, spellingsOf).join(''))
        .join('|')}`
    : sql`false`;

/** For the calls that are running. */
export const isMentionedIn = (text: string, q: string): boolean =>
  [text, unescaped(text), unescaped(unescaped(text))].some((each) =>
    formsOf(q.trim().toLowerCase()).some((form) => each.toLowerCase().includes(form)),
  );

/** A regular expression for one character in any of its cases, as it is or escaped. `signature.ts` must allow for each. */
function spellingsOf(character: string): string {
  if (/[\w ]/.test(character)) return patternOf(character);
  const short = JSON.stringify(character === '/' ? '\\/' : character).slice(1, -1);
  const codes = casesOf(character).map((each) => each.split('').map(codeOf).join(''));
  const escapes = short.startsWith('\\') ? [`\\\\+${patternOf(short.slice(-1))}`] : [];
  return `(?:${[patternOf(character), ...escapes, ...codes].join('|')})`;
}

const codeOf = (unit: string): string =>
  `\\\\+u${Array.from(unit.charCodeAt(0).toString(16).padStart(4, '0'), patternOf).join('')}`;

const unescaped = (text: string): string =>
  text.replace(/\\(u[\da-fA-F]{4}|["\\/bfnrt])/g, (escape) => JSON.parse(`"${escape}"`) as string);
