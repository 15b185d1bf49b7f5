// How a service that is to be added stands to those that exist.
import { isDeepStrictEqual } from 'node:util';
import { pick } from 'es-toolkit/object';
import { isRecord, type JsonObject } from '../../contracts/json.js';
import type { Definition, ServiceFields } from '../../engine/state/records.js';
import {
  type DefinitionInput,
  DEFAULT_TIMEOUT_MS,
  reviseDefinition,
  UNSET_URL,
} from '../../engine/upstream/definition.js';
import { driverOf } from '../../engine/upstream/drivers/index.js';
import { needsOf } from '../../engine/upstream/needs/needs.js';
import type { StoredService } from './services.repository.js';

/** A pasted program names no folder, and stays in the one that it had. Its defaults stay too, unless the paste has some. */
export function replacing(stored: Definition, pasted: Definition): Definition {
  const { fields = [], trustFields = [] } = driverOf(stored).localFiles ?? {};
  const isSame = driverOf(stored).targetOf(stored) === driverOf(pasted).targetOf(pasted);
  const kept = pick(stored as DefinitionInput, ['defaults', ...fields, ...(isSame ? trustFields : [])]);
  return reviseDefinition({ ...kept, ...pasted });
}

const NOT_SETTINGS = new Set(['transport', 'unsetVariables', 'inputs', 'plainNames', 'inheritsEnv']);

/** The settings of a service that its replacement lacks or changes, as `auth` or `headers.X-Key`. */
export function lossesOf(stored: ServiceFields, pasted: ServiceFields): string[] {
  const before: JsonObject = { description: stored.description, ...stored.definition };
  const after: JsonObject = {
    description: pasted.description,
    ...replacing(stored.definition, pasted.definition),
  };
  return Object.entries(before).flatMap(([field, value]) => {
    const other = after[field];
    const isUnset = [[], {}, '', DEFAULT_TIMEOUT_MS].some((blank) => isDeepStrictEqual(value, blank));
    if (NOT_SETTINGS.has(field) || isUnset || isDeepStrictEqual(value, other)) return [];
    if (!isRecord(value) || !['headers', 'env'].includes(field)) return field;
    return Object.keys(value).flatMap((name) =>
      isRecord(other) && other[name] === value[name] ? [] : `${field}.${name}`,
    );
  });
}

/** The service with the same URL or command. While the pasted one needs a value, its query does not count. */
export function sameAs(pasted: Definition, services: StoredService[]): StoredService | undefined {
  const ignored = needsOf(pasted).length ? /\/*(\?.*)?$/ : /\/+(?=\?|$)/;
  const targetOf = (definition: Definition): string =>
    driverOf(definition).targetOf(definition).replace(ignored, '');
  if (driverOf(pasted).targetOf(pasted).startsWith(UNSET_URL)) return undefined;
  const target = targetOf(pasted);
  const identityOf = (definition: Definition): unknown => driverOf(definition).identityOf?.(definition);
  return services.find(
    ({ definition, missingSince }) =>
      !missingSince &&
      driverOf(definition) === driverOf(pasted) &&
      targetOf(definition) === target &&
      isDeepStrictEqual(identityOf(definition), identityOf(pasted)),
  );
}
