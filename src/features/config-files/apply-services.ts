import { isDeepStrictEqual } from 'node:util';
import { auditDefaults } from '../../engine/bindings/audit-rules.js';
import { bind } from '../../engine/bindings/new-bindings.js';
import { type Definition, isSameConnection } from '../../engine/state/records.js';
import { openService, parseCatalog } from '../../engine/state/rows.js';
import { UNSYNCED } from '../../engine/upstream/service-store.js';
import type { Transaction } from '../../platform/database/database.js';
import type { Service } from '../../platform/database/generated/client.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import type { DeclaredService } from './entry.js';

export interface Declaration {
  source: 'system' | 'file';
  services: DeclaredService[];
  /** Whether an undeclared row stays as it is, because its entry, or its whole file, could not be read. */
  isUnreadable: (name: string) => boolean;
}

/** Makes a file's rows follow the file. A service of the user's file that is new, or back, is bound to the declared nodes that were added while it was absent. */
export async function applyServices(
  transaction: Transaction,
  sealer: Sealer,
  { source, services, isUnreadable }: Declaration,
): Promise<Record<'serviceIds' | 'nodeIds', string[]>> {
  const rows = await transaction.service.findMany({ where: { source } });
  // A restore on a machine without the file leaves its services in the database, until the file names them again.
  const restored =
    source === 'file'
      ? await transaction.service.findMany({ where: { source: 'database', declaredOn: { not: null } } })
      : [];
  const names = new Set(services.map(({ name }) => name));
  const vanished = new Set(
    rows.filter(({ name, missingSince }) => !names.has(name) && !missingSince && !isUnreadable(name)),
  );
  const definitionOf = (row: Service): Definition => openService(row, sealer).definition;
  const serviceIds: string[] = [];
  const nodeIds = new Set<string>();

  for (const { name, description, definition, isEnabled } of services) {
    const isSame = (row: Service): boolean => isDeepStrictEqual(definitionOf(row), definition);
    // An entry that vanishes while an equal one appears was renamed.
    const row = [...rows, ...restored].find((each) => each.name === name) ?? [...vanished].find(isSame);
    const isNew = !row || row.missingSince;
    if (row) vanished.delete(row);
    if (
      !isNew &&
      row.source === source &&
      row.name === name &&
      row.description === description &&
      row.declaredOn === isEnabled &&
      isSame(row)
    )
      continue;

    const data = {
      source,
      name,
      description,
      definition: sealer.sealJson(definition),
      missingSince: null,
      declaredOn: isEnabled,
      ...(row?.declaredOn !== isEnabled && { isEnabled }),
      ...(row && !isSameConnection(definitionOf(row), definition) && UNSYNCED),
    };
    const { id } = await (row
      ? transaction.service.update({ where: { id: row.id }, data })
      : transaction.service.create({ data }));
    serviceIds.push(id);
    if (row)
      auditDefaults(
        transaction,
        { ...openService(row, sealer), catalog: parseCatalog(row.catalog) },
        definition,
      );
    if (!isNew || source === 'system') continue;

    const unbound = await transaction.$queryRaw<{ id: string }[]>`
      SELECT id FROM nodes WHERE id IN (SELECT "nodeId" FROM declared_addresses)
        AND "createdAt" >= ${row?.missingSince ?? new Date(0)} ORDER BY position`;
    await bind(
      transaction,
      sealer,
      unbound.map((node) => ({ nodeId: node.id })),
      [id],
    );
    for (const node of unbound) nodeIds.add(node.id);
  }

  const vanishedIds = [...vanished].map((row) => row.id);
  await transaction.service.updateMany({
    where: { id: { in: vanishedIds } },
    data: { missingSince: new Date() },
  });
  return { serviceIds: [...serviceIds, ...vanishedIds], nodeIds: [...nodeIds] };
}
