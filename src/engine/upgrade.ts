// The conversions of stored data that SQL cannot make. They follow the migrations, at each start and after a restore.
import { mapValues, omit } from 'es-toolkit/object';
import { FIRST_ADMIN_ID } from '../contracts/first-admin.js';
import type { Storage, Transaction } from '../platform/database/database.js';
import type { Sealer } from '../platform/secrets/sealer.js';
import { keepSpellings } from './bindings/keep-spellings.js';
import { upgradeBindings } from './bindings/upgrade.js';
import type { Personal, Preferences } from './state/preference-store.js';
import type { Definition } from './state/records.js';
import { withGuessedSecrets } from './upstream/marks.js';

export const upgradeData = ({ database, sealer }: Pick<Storage, 'database' | 'sealer'>): Promise<void> =>
  database.change(async (transaction) => {
    await upgradeBindings(transaction, sealer);
    await keepSpellings(transaction);
    await upgradePreferences(transaction, sealer);
    await upgradeServices(transaction, sealer);
  });

/** Up to 0.2, a service's secrets had no marks, and were guessed at each connection. */
async function upgradeServices(transaction: Transaction, sealer: Sealer): Promise<void> {
  for (const row of await transaction.service.findMany({ select: { id: true, definition: true } })) {
    const definition = sealer.openJson(row.definition) as Definition;
    if (definition.secretNames) continue;
    await transaction.service.updateMany({
      where: row,
      data: { definition: sealer.sealJson(withGuessedSecrets(definition)) },
    });
  }
}

interface OldPersonal extends Partial<Personal> {
  webhook?: { format: string; url: string; secret?: string; afterSeconds: number } | null;
}

/** Up to 0.2, the first admin's choices stood among the gateway's own, and a user's webhook among their choices. */
async function upgradePreferences(transaction: Transaction, sealer: Sealer): Promise<void> {
  const row = await transaction.property.findUnique({ where: { key: 'preferences' } });
  if (!row) return;
  const { language, timeZone, webhook, ...common } = sealer.openJson(row.value) as Partial<Preferences> &
    OldPersonal;
  const old: Record<string, OldPersonal> = {
    ...common.personal,
    ...(language && { [FIRST_ADMIN_ID]: { language, timeZone, webhook } }),
  };
  if (!Object.values(old).some((own) => 'webhook' in own)) return;
  const personal = mapValues(old, (own) => omit(own, ['webhook']));
  // The old value is part of the condition, since another replica may have converted and changed it meanwhile.
  const { count } = await transaction.property.updateMany({
    where: row,
    data: { value: sealer.sealJson({ ...common, personal }) },
  });
  if (count === 0) return;
  for (const [userId, own] of Object.entries(old)) await addChannel(transaction, sealer, userId, own);
  await transaction.property.deleteMany({ where: { key: { startsWith: 'undelivered-alert' } } });
}

async function addChannel(
  transaction: Transaction,
  sealer: Sealer,
  userId: string,
  { webhook }: OldPersonal,
): Promise<void> {
  if (!webhook) return;
  const { format, url, secret, afterSeconds } = webhook;
  const failureKey = userId === FIRST_ADMIN_ID ? 'undelivered-alert' : `undelivered-alert ${userId}`;
  await transaction.$executeRaw`
    INSERT INTO channels (id, "ownerId", name, kind, settings, "alertAfterSeconds", undelivered)
    SELECT 'webhook-' || id, id, 'Webhook', ${format}, ${sealer.sealJson({ url, secret })}, ${afterSeconds}::int,
      (SELECT nullif(value, '')::jsonb FROM properties WHERE key = ${failureKey})
    FROM users WHERE id = ${userId}`;
}
