import { PreferenceStore } from '../../../build/engine/state/preference-store.js';
import { PropertyStore } from '../../../build/engine/state/property-store.js';
import { upgradeData } from '../../../build/engine/upgrade.js';
import { Sealer } from '../../../build/platform/secrets/sealer.js';
import { startEngine } from '../../support/engine.js';

test("the first admin's choices of 0.2 become theirs, and a later start leaves them alone", async () => {
  const { get, database } = await startEngine();
  const [sealer, properties, preferences] = [Sealer, PropertyStore, PreferenceStore].map(get);
  const admins = { language: 'zh', timeZone: 'Asia/Shanghai', webhook: { url: 'http://hook.test' } };
  await properties.set('undelivered-alert', 'why');
  await properties.set(
    'preferences',
    sealer.sealJson({ ...admins, tokenBudget: 500, personal: { ann: { language: 'en' } } }),
  );

  await upgradeData({ database, sealer } as any);
  expect(preferences.of('admin')).toMatchObject(admins);
  expect(preferences.of('ann')).toMatchObject({ language: 'en', timeZone: 'Asia/Shanghai', webhook: null });
  expect(preferences.current.tokenBudget).toBe(500);
  expect(await properties.get('undelivered-alert admin')).toBe('why');

  await preferences.updatePersonal('admin', { language: 'en' });
  await upgradeData({ database, sealer } as any);
  expect(preferences.of('admin').language).toBe('en');
});

test("the first admin's language, which is everyone's default, does not follow a browser's", async () => {
  const preferences = (await startEngine()).get(PreferenceStore);
  for (const userId of ['admin', 'ann']) await preferences.suggestLanguage(userId, 'zh');
  expect(['admin', 'ann', 'bob'].map((id) => preferences.of(id).language)).toEqual(['en', 'zh', 'en']);
});
