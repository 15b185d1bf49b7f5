// Up to 0.2, a tool's name lost the letters that ASCII lacks, so that `bật_đèn` became `bat_en`. Prompts may hold such a
// name, so a node from then keeps it. An override would not do: it would also rename the tool for MCP hosts.
import { chunk, uniq } from 'es-toolkit/array';
import { identity, memoize } from 'es-toolkit/function';
import type { Transaction } from '../../platform/database/database.js';
import { storable } from '../../platform/text.js';
import { legalize } from '../toolset/names.js';
import { readBoundNodes, readServices } from './bound-nodes.js';

const BATCH_SIZE = 500;

/** Belongs to the migration `0024_kept_spellings`, and serves backups too. */
export async function keepSpellings(transaction: Transaction): Promise<void> {
  const old = await transaction.$queryRaw<
    { id: string }[]
  >`SELECT id FROM nodes WHERE "keptSpellings" IS NULL`;
  if (old.length === 0) return;
  const nodeIds = old.map(({ id }) => id);
  const services = await readServices(transaction, nodeIds);
  const spellingOf = memoize(oldSpellingOf);
  for (const ids of chunk(nodeIds, BATCH_SIZE)) {
    const rows = [...(await readBoundNodes(transaction, ids, services)).values()].map(({ id, bindings }) => {
      const names = bindings.flatMap(({ binding: { serviceId, overrides } }) => {
        const service = services.get(serviceId);
        const named = service ? [service, ...service.catalog.tools, ...Object.values(overrides)] : [];
        return named.flatMap(({ name }) => name ?? []);
      });
      return { id, keptSpellings: uniq(names).flatMap(spellingOf) };
    });
    await transaction.$executeRaw`
      UPDATE nodes SET "keptSpellings" = given."keptSpellings"
      FROM json_populate_recordset(NULL::nodes, ${JSON.stringify(rows)}::json) AS given
      WHERE given.id = nodes.id AND nodes."keptSpellings" IS NULL`;
  }
}

/** Gives nothing for a name that is written as it was, or that Postgres cannot hold. */
function oldSpellingOf(name: string): [name: string, spelling: string][] {
  // Chinese is written as it was, and its dictionary is too large to load for a comparison.
  const rest = name.replace(/\p{Script=Han}/gu, ' ');
  const isChanged = legalize(rest) !== legalize(rest, identity);
  return isChanged && storable(name) === name ? [[name, legalize(name, identity)]] : [];
}
