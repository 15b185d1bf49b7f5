import { groupBy, uniq } from 'es-toolkit/array';
import { range } from 'es-toolkit/math';
import { withoutMarks } from '../../../contracts/marks.js';
import { withUsualTone } from '../../../engine/search/vietnamese.js';
import { contains, patternOf, type Sql, sql } from '../../../platform/database/sql.js';
import { storable } from '../../../platform/text.js';
import { withToneLast } from '../fold.js';

/** The Latin letters, by the small letter that each is without its marks. */
const FORMS = groupBy(
  [...range(0x41, 0x250), ...range(0x1e00, 0x1f00)].map((code) => String.fromCodePoint(code)),
  (letter) => withoutMarks(letter).toLowerCase(),
);

const withAnyMarks = (character: string): string =>
  /[a-z]/i.test(character)
    ? `[${FORMS[character.toLowerCase()]?.join('')}][\u0300-\u036f]*`
    : patternOf(character);

/** As `contains`, composed or not. A search without marks finds any, and one with marks finds only those. */
export function containsWords(text: Sql, given: string): Sql {
  const q = given.normalize('NFC').trim();
  if (q && q === withoutMarks(storable(q))) return sql`(${text}) ~ ${Array.from(q, withAnyMarks).join('')}`;
  const spellings = [q, q.replace(/\S+/g, withUsualTone), withToneLast(q)].flatMap((each) => [
    each.normalize(),
    each.normalize('NFD'),
  ]);
  return sql`(${uniq(spellings)
    .map((each) => contains(text, each))
    .reduce((some, another) => sql`${some} OR ${another}`)})`;
}
