import { type DeviceKind, namesOfKinds } from '../../../contracts/devices.js';
import { intentOf } from '../../../contracts/home-assistant.js';
import { type JsonObject, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { clip } from '../../../platform/text.js';
import type { ServiceCall } from '../call.js';
import { isIntent, kindsReached, namesDevice } from './targets.js';

/**
 * What a call to Home Assistant would do, such as "Unlock Front door", since `HassTurnOff` does not say.
 * @param args as a person may see them
 */
export function summaryOf(prepared: ServiceCall, args: JsonObject, t: Translate): string | undefined {
  if (!isIntent(prepared.tool) || prepared.tool.kinds.length < 2) return undefined;
  const kinds = kindsReached(prepared);
  const said = (value: unknown): string => clip(textOf(value).replace(/\s+/g, ' ').trim(), 100);
  const devices = namesDevice(args) ? said(args.name) : t('all {kinds}', { kinds: namesOfKinds(kinds, t) });
  const place = said(args.area ?? args.floor ?? '');
  const target = place ? t('{devices} in {place}', { devices, place }) : devices;
  const reaches = (...some: DeviceKind[]): boolean => some.some((kind) => kinds.includes(kind));
  // If a call reaches several kinds of device, the verb is that of the kind which opens the home.
  switch (intentOf(prepared.tool.original)?.name) {
    case 'HassTurnOn':
      if (reaches('cover', 'valve')) return t('Open {target}', { target });
      return reaches('lock') ? t('Lock {target}', { target }) : t('Turn on {target}', { target });
    case 'HassTurnOff':
      if (reaches('lock')) return t('Unlock {target}', { target });
      return reaches('cover', 'valve') ? t('Close {target}', { target }) : t('Turn off {target}', { target });
    case 'HassSetPosition':
      return t('Move {target} to {position}% open', { target, position: said(args.position) });
    default:
      return t('Stop {target}', { target });
  }
}
