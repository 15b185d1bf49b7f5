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
  const devices = namesDevice(args)
    ? said(args.name)
    : t(`all ${namesOfKinds(kinds, t)}`, `所有${namesOfKinds(kinds, t)}`);
  const place = said(args.area ?? args.floor ?? '');
  const target = place ? t(`${devices} in ${place}`, `${place} 的 ${devices}`) : devices;
  const reaches = (...some: DeviceKind[]): boolean => some.some((kind) => kinds.includes(kind));
  // Of several kinds, the verb is that which opens the home.
  switch (intentOf(prepared.tool.original)?.name) {
    case 'HassTurnOn':
      if (reaches('cover', 'valve')) return t(`Open ${target}`, `打开 ${target}`);
      return reaches('lock')
        ? t(`Lock ${target}`, `锁上 ${target}`)
        : t(`Turn on ${target}`, `开启 ${target}`);
    case 'HassTurnOff':
      if (reaches('lock')) return t(`Unlock ${target}`, `解锁 ${target}`);
      return reaches('cover', 'valve')
        ? t(`Close ${target}`, `关上 ${target}`)
        : t(`Turn off ${target}`, `关闭 ${target}`);
    case 'HassSetPosition':
      return t(`Move ${target} to ${said(args.position)}% open`, `把 ${target} 开到 ${said(args.position)}%`);
    default:
      return t(`Stop ${target}`, `停止 ${target}`);
  }
}
