import { type DeviceKind, isDomain } from '../../../contracts/devices.js';
import { listIn, parseJson, recordIn, textOf } from '../../../contracts/json.js';
import { parseYaml } from '../../../platform/yaml.js';

export interface Device {
  /** Its name, and its aliases after commas. */
  names: string;
  kind: DeviceKind;
  area: string;
}

/** `GetLiveContext` gives JSON whose `result` is a heading and then YAML. This runs in the sandbox. */
export function devicesIn(answer: string): Device[] {
  const yaml = textOf(recordIn(parseJson(answer)).result).replace(/^.*\n/, '');
  return listIn(parseYaml(yaml, 'failsafe')).flatMap((entity) => {
    const { names, domain, areas = '' } = recordIn(entity);
    return isDomain(domain) ? { names: textOf(names), kind: domain, area: textOf(areas) } : [];
  });
}
