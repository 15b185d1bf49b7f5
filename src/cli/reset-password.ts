import { FIRST_ADMIN_ID } from '../contracts/first-admin.js';
import { newToken } from '../features/accounts/tokens.repository.js';
import { withAudit } from '../platform/database/audit/context.js';
import { urlOf } from '../platform/http/addresses.js';
import { Settings } from '../platform/settings/settings.js';
import { assertHasData, publish, withStorage } from './with-storage.js';

/** Forgets the first admin's password and identity, and ends their logins, as before set-up. API keys and other users stay. */
export async function resetPassword(): Promise<void> {
  const settings = new Settings(process.env);
  assertHasData(settings);
  const { secret, data } = newToken('setup');
  await withStorage(settings, async (storage) => {
    await withAudit({ action: 'password.reset', via: 'command' }, () =>
      storage.database.change(async ({ user, token }, record) => {
        await record({ userIds: [FIRST_ADMIN_ID] });
        await user.update({
          where: { id: FIRST_ADMIN_ID },
          data: { passwordHash: null, oidcIssuer: null, oidcSubject: null },
        });
        await token.deleteMany({ where: { userId: FIRST_ADMIN_ID, kind: { not: 'key' } } });
        await token.create({ data: { ...data, userId: FIRST_ADMIN_ID } });
      }),
    );
    await publish(settings, storage);
  });
  const base = settings.publicUrl ?? urlOf(settings.host, settings.port);
  console.log(
    `The first admin's password is cleared. With the gateway running, set a new one at ${base}/setup#code=${secret}`,
  );
}
