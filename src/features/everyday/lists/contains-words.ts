import { uniq } from 'es-toolkit/array';
import { withUsualTone } from '../../../engine/search/vietnamese.js';
import { contains, type Sql, sql } from '../../../platform/database/sql.js';
import { withToneLast } from '../fold.js';

/** As `contains`, and with the tone on either vowel, as in "hóa" and "hoá". */
export function containsWords(text: Sql, given: string): Sql {
  const q = given.normalize().trim();
  const spellings = uniq([q, q.replace(/\S+/g, withUsualTone), withToneLast(q).normalize()]);
  return sql`(${spellings.map((each) => contains(text, each)).reduce((some, another) => sql`${some} OR ${another}`)})`;
}
