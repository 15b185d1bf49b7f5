import type { Transaction } from '../database/database.js';
import type { Sealer } from '../database/sealer.js';
import { bindAll } from '../store/binding-store.js';
import type { Change } from '../store/registry.js';
import type { DeclaredService } from './config.js';

/** Makes the file's rows follow the file. A service is bound to the declared nodes that it has not met before. */
export async function applyServices(
  transaction: Transaction,
  sealer: Sealer,
  declared: DeclaredService[],
): Promise<Required<Change>> {
  const source = 'file';
  const rows = new Map(
    (await transaction.service.findMany({ where: { source } })).map((row) => [row.name, row]),
  );
  const serviceIds: string[] = [];
  const nodeIds = new Set<string>();

  for (const { name, description, definition } of declared) {
    const row = rows.get(name);
    rows.delete(name);
    const json = JSON.stringify(definition);
    if (row && !row.missingSince && row.description === description && sealer.open(row.definition) === json)
      continue;

    const data = { description, definition: sealer.seal(json), missingSince: null };
    const { id } = await transaction.service.upsert({
      where: { source_name: { source, name } },
      create: { source, name, ...data },
      update: data,
    });
    serviceIds.push(id);
    if (row && !row.missingSince) continue;

    const unmet = await transaction.node.findMany({
      select: { id: true },
      where: { declarations: { some: {} }, createdAt: { gte: row?.missingSince ?? undefined } },
    });
    await bindAll(
      transaction,
      unmet.map((node) => node.id),
      [id],
    );
    for (const node of unmet) nodeIds.add(node.id);
  }

  const vanishedIds = [...rows.values()].filter((row) => !row.missingSince).map((row) => row.id);
  await transaction.service.updateMany({
    where: { id: { in: vanishedIds } },
    data: { missingSince: new Date() },
  });
  return { serviceIds: [...serviceIds, ...vanishedIds], nodeIds: [...nodeIds] };
}
