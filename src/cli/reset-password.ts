import { newToken } from '../features/accounts/tokens.repository.js';
import { urlOf } from '../platform/http/addresses.js';
import { Settings } from '../platform/settings/settings.js';
import { assertHasData, publish, withStorage } from './with-storage.js';

/** Forgets the password and ends every login, which leaves the gateway as it was before set-up. API keys stay. */
export async function resetPassword(): Promise<void> {
  const settings = new Settings(process.env);
  assertHasData(settings);
  const { secret, data } = newToken('setup');
  await withStorage(settings, async (storage) => {
    const { database } = storage;
    await database.$transaction([
      database.property.deleteMany({ where: { key: 'password' } }),
      database.token.deleteMany({ where: { kind: { not: 'key' } } }),
      database.token.create({ data }),
    ]);
    await publish(settings, storage);
  });
  const base = settings.publicUrl ?? urlOf(settings.host, settings.port);
  console.log(
    `The password is cleared. With the gateway running, set a new one at ${base}/setup#code=${secret}`,
  );
}
